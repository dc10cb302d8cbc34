## config

*prefer-power config* [*--weights* [*--profile* _NAME_]] [*--json*]

Prints the NodeName lines of slurm.conf and of the files that it includes, with
one *pp\_* feature for each set of nodes that rank alike in every profile. With
these features, batch jobs can take a ladder. It changes nothing: put the lines
in place of the old ones, and restart or reconfigure Slurm.

Other parameters and features, and the order of the nodes, are kept. A line of
unlike nodes is split, with its addresses, host names and ports. Run it when all
nodes have published, and again after hardware or settings change. A *pp\_*
feature that is in use stays with most of its nodes, unless it is named after
hardware that they no longer have. Retired features, nodes without a record and
dynamic nodes, which have no line, are named on standard error.

*--weights*
	Also set Slurm's own Weight, lowest for the strongest nodes. That gives one
	order for every job, with or without the flag.

*--profile* _NAME_
	Order the Weights by this profile. The default, *weight*, makes CPU jobs
	fill GPU nodes first where they share a partition; *cpu* puts those last.

*--json*
	Print an array with one object for each new line: the _file_ and _line_ that
	it replaces, its _nodes_, _feature_, _slurm_weight_ and _text_.

Example:

```
prefer-power config --weights --profile cpu > nodes.conf.new
```
