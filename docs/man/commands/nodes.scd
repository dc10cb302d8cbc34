## nodes

*prefer-power nodes* [*--profile* _NAME_] [*--partition* _NAMES_] [*--exclusive*] [*--json*]

Lists the nodes, strongest first. Nodes that are alike and in the same state
share a row, whose bar is its score as a part of the highest. The notes mark
nodes that are slower than their peers, have an unknown GPU, or have no usable
record. Colour is used only on a terminal, and not when *NO_COLOR* is set.

*--profile* _NAME_
	Rank by this built-in or named profile. The default is *weight*.

*--partition* _NAMES_
	List only the nodes of these partitions, a comma list.

*--exclusive*
	Rank whole nodes, as for a job with *--exclusive* that names no GPU count.
	Without it, *cpu* ranks one core and the GPU profiles one GPU.

*--json*
	Print an array with one object for each node, strongest first. Its keys are
	_name_, _weight_, _score_, _state_, _cores_, _cpu_, _gpus_, _link_gbps_;
	_core_gflops_ and _core_bandwidth_gbs_, each a _value_ and its _basis_
	(assumed, estimated or measured); _gpu_types_, a list of _type_, _count_,
	_model_ and _known_; _below_peers_, null or a comma list of cpu, memory and
	link; and _record_, one of valid, missing, foreign, corrupt and future.

Example:

```
prefer-power nodes --profile gpu-ai --partition gpu
```
