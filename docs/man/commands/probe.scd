## probe

*prefer-power probe* [*--input* _FILE_ | *--measure* [*--force*]] [*--json*]

Shows a machine's cores, memory, GPUs and interconnect, with its peak FP64 rate,
peak memory bandwidth and weight. Each figure is marked as read, looked up,
measured or assumed. It needs neither root nor a running Slurm. The weight
follows the site's settings where there is a slurm.conf, and counts all that
hwloc finds, which may be more than Slurm can allocate.

*--input* _FILE_
	Probe a topology saved by *lstopo --disallowed* _FILE_.xml, and none of this
	machine's hardware. *HWLOC_XMLFILE* in the environment does the same.

*--measure*
	Also run an FMA kernel and a memory triad on every core, for about three
	seconds. It exits with 1 when Slurm has jobs on this node, or when the
	controller cannot say.

*--force*
	Measure without asking the controller.

*--json*
	Print one JSON object, with the keys *cores*, *gpus*, *cpu_gflops* and
	*weight* among others.

Example:

```
prefer-power probe --input node.xml --json
```
