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
	Print one object with _cpu_, _packages_, _threads_, _cores_, _cpu_gflops_,
	_numa_nodes_, _memory_gib_, _bandwidth_gbs_, _gpus_, _link_gbps_ and _weight_;
	the lists _core_kinds_ and _gpu_kinds_; and, after *--measure*, _measured_. In
	each object, _origins_ says where its figures are from.

Example:

```
prefer-power probe --input node.xml --json
```
