## shrink

*prefer-power shrink* [*--watch*] [*--dry-run*] [*--keep* _HOSTLIST_] [*--json*] [_JOBID_]++
*prefer-power shrink* *--env* [*--json*]

Returns the nodes of a running job that no step has used for three seconds. It
keeps the batch host and every node with a step, and returns nothing while a
step waits for nodes. Inside a job, _JOBID_ defaults to that job. It exits with
0 also when no node is spare, and with 1, changing nothing, when it cannot see
all of the job's steps.

*--watch*
	Go on returning nodes as their steps end. A node is kept until a step has
	been seen on it. The watch ends with the job or, inside the job, once its
	steps have ended.

*--dry-run*
	Say what would be returned, and change nothing.

*--keep* _HOSTLIST_
	Keep these nodes too.

*--env*
	Return nothing, and print the shell commands that correct the job's node
	list and task count. A later *srun* fails without them.

*--json*
	Print one line of JSON for each change, with the keys *job*, *returned*,
	*kept* and *dry_run*. With *--env*, print the variables as one object.

Example, in a batch script:

```
for part in a b c d; do srun -N1 -n1 ./solve $part & done
prefer-power shrink --watch
wait
eval "$(prefer-power shrink --env)"
srun ./merge
```
