## release

*prefer-power release* [*--dry-run*] [*--json*]

Gives stuck batch jobs their original request back, and prints a line for each.
A job is stuck when it waits on the plugin's node list or pool past the grace
period, as after a requeue, or with BadConstraints on the plugin's ladder. Root
and SlurmUser release everyone's jobs, and other users their own. A list that a
user set is never changed, and nor is a waiting srun or salloc.

*--dry-run*
	List the jobs and change nothing.

*--json*
	Print an array with one object for each job: _job_, _user_ (a uid), the _field_
	that is cleared, its _value_, and whether it was _released_.

*--helper*
	How the plugin runs it after sbatch has pinned a job. It watches that user's
	pins, releases those that fall due, and exits when none is left. If the
	controller does not answer, it keeps trying for 15 minutes.

Example:

```
sudo prefer-power release --dry-run
```
