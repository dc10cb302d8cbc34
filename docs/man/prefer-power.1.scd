prefer-power(1) "prefer-power @PROJECT_VERSION@"

# NAME

prefer-power - rank a Slurm cluster's nodes and put the strongest to work

# SYNOPSIS

*prefer-power* _COMMAND_ [_OPTIONS_]

# DESCRIPTION

The plugin *prefer_power*(8) adds *--prefer-power* to *srun*, *sbatch* and
*salloc*, which runs a job on the most powerful nodes that are free for it. This
command holds the tools around that flag. It reads the same settings as the
plugin, described in *prefer-power.conf*(5).

# OPTIONS

*--help*
	List the commands. After a command, show its options and examples.

*--version*
	Show the version, and the Slurm that it was built for.

# COMMANDS

@COMMANDS@
# EXIT STATUS

Unless a command says otherwise: 0 on success, 1 on failure, and 2 for a mistake
in the arguments. Errors go to standard error.

# LIMITS

A host list may name up to 200,000 hosts. A larger one is refused at once.

# ENVIRONMENT

*SLURM_CONF*
	The cluster's slurm.conf, as for Slurm's own commands.

# FILES

_prefer-power.conf_
	The optional settings file, by default beside slurm.conf.

_share/prefer-power/plugstack.conf_
	Under the install prefix: the plugin's line, for plugstack.conf to include.

_prefer-power-release.timer_
	A systemd timer that runs *prefer-power release* as root every minute. It is
	installed disabled. Enable it on one host of the cluster.

# SEE ALSO

*prefer_power*(8), *prefer-power.conf*(5), *srun*(1), *sbatch*(1), *salloc*(1)
