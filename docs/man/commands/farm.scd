## farm

*prefer-power farm* *--inputs* _FILE_ [_OPTIONS_] *--* _COMMAND_ [_ARGUMENT_...]++
*prefer-power farm* *--resume* [_OPTIONS_]

Runs _COMMAND_ once for each line of _FILE_, each as a batch job on the strongest free nodes. The
line replaces every *{}*, or goes last. It is never split, and no shell reads it. At the end the
farm prints the tasks and their mean time for each kind of node, and the failures.

After Ctrl-C, *kill -9* or a dropped login, the submitted jobs keep running and *--resume* goes on.
The nodes must see the state folder and this program under the same paths as the submit host.

*--inputs* _FILE_
	One input a line, or *-* for standard input. Empty lines are skipped. The limits are
	1,000,000 inputs, 32 KiB a line and 256 MiB in all.

*--retries* _N_
	Further attempts at an input that fails, from 0 to 100. Default 1. An attempt that is lost
	with its node is repeated apart from these, up to five times.

*--jobs* _N_
	The most jobs in Slurm at once, running or waiting, from 1 to 10,000. Default 1,000.

*--sbatch* _OPTIONS_
	Options for each job, as one string. Quotes join words, and nothing is expanded. A
	*--prefer-power*=_PROFILE_ among them chooses the ranking.

*--state* _FOLDER_
	Holds the state, and the log of each input as *logs/*_NUMBER_*.log*. Default: the name of
	_FILE_ with *.farm* added, or _stdin.farm_, in the current folder.

*--resume*
	Go on with the farm in the state folder, and run every input that has not succeeded.
	*--retries*, *--jobs* and *--sbatch* replace the stored values.

*--json*
	Print the summary and the result of every input as JSON. _farm.md_ in the manual has the keys.

*--task* _TICKET_
	Run one attempt. Only the farm's own jobs use this.

The exit status is 0 only if every input succeeded.

Example:

```
prefer-power farm --inputs samples.txt --sbatch='-c 8' -- ./align {}
```
