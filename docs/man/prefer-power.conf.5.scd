prefer-power.conf(5)

# NAME

prefer-power.conf - site settings for the prefer-power Slurm plugin

# DESCRIPTION

Settings come from two places, both optional: _key_=_value_ arguments on the
plugin's line in plugstack.conf, and an INI file. An argument wins over the
file. *prefer-power*(1) finds the same line and reads the same settings.

The file is _prefer-power.conf_ beside slurm.conf, unless *config* names
another. It is read at each submission, so a change takes effect at once. Every
user must be able to read it. Configless Slurm does not distribute it: put it
on a shared file system and name it with *config*.

A mistake is reported with its file, its line and the nearest valid key. Until it
is corrected, jobs go through untouched, and commands that rank nodes fail.
*prefer-power doctor* checks the settings.

# KEYS

These go on the plugin's line, or in the file before its first section.

*default* = _PROFILE_
	What a bare *--prefer-power* means: *auto* (the default), *weight*, *cpu*,
	*cores*, *memory*, *gpu-ai*, *gpu-fp32*, *gpu-fp64* or a named profile.

*always* = *yes*|*no*
	Act on every job that does not say *--prefer-power=off*. Default *no*.

*min_cpus* = _N_
	Keep jobs with no GPU and fewer than _N_ CPUs out of *always*. Default 0.

*partitions* = _NAME_,...
	Act only in these partitions. Default: all.

*method* = *auto*|*nodelist*|*ladder*|*off*
	With *auto*, the default, a batch job takes a ladder where one is safe, and
	other jobs are pinned to a node list. *ladder* never pins, so it never starts
	a helper. *off* accepts the flag and does nothing.

*features* = _NAME_,...
	Features that a ladder may use, beside those that start with *pp\_*. They
	must be written in slurm.conf.

*grace* = _SECONDS_
	How long a pin may hold a job back, up to 3600. Default 10.

*confirm* = *yes*|*no*
	Check each pin with will-run calls, each of which uses up a job id and passes
	through job_submit plugins. Default *yes*.

*config* = _PATH_
	The file, which then must exist. A relative path starts at the folder of
	slurm.conf. Only on the plugin's line.

*version* = *1*
	The file's format. Optional, and only in the file. After any other value the
	rest of the file is skipped.

# SECTIONS

## [weight]

A node's weight is *core* x cores + *gpu* x GPUs, where GPUs are counted in
V100s. The ranking follows a change at once. The *pp_weight* in a node's Extra
follows when the node next publishes.

*core* = _NUMBER_
	Default 1.

*gpu* = _NUMBER_
	Default 10.

## [gpu TYPE]

Says what a GRES type is. _TYPE_ may also be a model or family in the catalog, to
change its figures under every type that has no section of its own.

*model* = _NAME_
	A model that the catalog knows, such as A100-SXM4-80GB.

*fp64_tflops*, *fp32_tflops*, *fp16_tflops*, *bandwidth_gbs*, *memory_gb* = _NUMBER_
	Figures of one device: peak rates, of which FP16 is the dense tensor rate;
	memory bandwidth in GB/s; and memory in GB. Each replaces that of the model.

## [nodes HOSTS]

Replaces figures of the nodes in a host list, as in *[nodes n[1-4,7]]*. Where
sections overlap, the later wins key by key.

*weight* = _NUMBER_
	The node's weight.

*core_gflops* = _NUMBER_
	Peak FP64 GFLOP/s of one core.

*bandwidth_gbs* = _NUMBER_
	Memory bandwidth of the whole node, in GB/s.

*link_gbps* = _NUMBER_
	Rate of its interconnect, in Gb/s.

*gpu* = _NAME_
	What its GPUs are: a catalog model, or the _TYPE_ of a *[gpu]* section.

*factor* = _NUMBER_
	Multiplies the node's score in every profile.

## [profile NAME]

Adds a word for *--prefer-power*=_NAME_. A profile is either a blend or a list of
scores.

*weight*, *cpu*, *cores*, *memory*, *gpu-ai*, *gpu-fp32*, *gpu-fp64* = _NUMBER_
	That built-in profile's part in a blend. Only the proportions matter.

*nodes* _HOSTS_ = _SCORE_++
*gpu* _TYPE_ = _SCORE_
	Your own benchmark result for some nodes, or for a GRES type. Higher is
	stronger. A score for the host wins over one for its GPUs, a later line wins
	over an earlier one, and nodes with no score come last.

# SYNTAX

The file is UTF-8, with or without a byte order mark, and with any kind of line
end. Only comments may go beyond ASCII. Indentation, spaces around words and
quotes around a value are ignored. Letter case matters only in paths and in names
of partitions and features. A *#* or *;* at the start of a line or after a space
begins a comment. When a key is repeated, the last value counts.

Slurm reads plugstack.conf itself, and is stricter: it needs Unix line ends, no
byte order mark, *optional* in lower case, and no spaces within an argument.

*true*, *on* and *1* also mean *yes*, and *false*, *off* and *0* mean *no*. A
_NUMBER_ is written as 1234.5, with no unit and no thousands separator, and lies
from 0.000001 to 1e9. In *[weight]* and in a blend it may also be 0.

# LIMITS

[[ The file
:[ 256 KiB
|  A line, without its comment
:  190 bytes
|  Hosts, over all host lists
:  200,000, and 65,536 in one range
|  Names in a host list before their last range, of which r[1-2]n[1-9] has two
:  1,024
|  GPU types
:  256
|  Named profiles
:  16
|  A profile's name
:  20 letters, digits, - or \_

# EXAMPLE

```
default = cfd
partitions = batch, gpu

[gpu a100l]
model = A100-SXM4-80GB

[nodes gpu[01-04]]
factor = 0.8   # lower power limit

[profile cfd]
memory = 3
cpu = 1
```

_prefer-power.conf.example_ shows every key, with comments.

# SEE ALSO

*prefer-power*(1), *prefer_power*(8), *spank*(8), *slurm.conf*(5)
