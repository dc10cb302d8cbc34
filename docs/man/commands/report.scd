## report

*prefer-power report* [*--since* _WHEN_] [*--user* _USER_] [*--threshold* _PERCENT_] [*--json* | *--csv*]

Reads Slurm's accounting. It lists the jobs with a low CPU efficiency, which is
TotalCPU over allocated CPU time, in order of the power that they wasted. It
then shows the use of each kind of node, and how much work ran on weak nodes
while stronger ones were idle. Running and resized jobs are listed as unknown.
It exits with 1 on a cluster without slurmdbd.

*--since* _WHEN_
	The start of the period: an age such as *90m*, *36h*, *7d*, *2w* or
	*now-7days*; *today* or *yesterday*; or a local time such as *2025-03-01* or
	*2025-03-01T08:30*. The default is *7d*.

*--user* _USER_
	Count only this user's jobs, given by name or number. Other users' jobs still
	decide which nodes were idle.

*--threshold* _PERCENT_
	List the jobs under this CPU efficiency, a whole number. The default is 30.

*--json*
	Print one JSON object. _report.md_ in the manual has its keys, and the meaning
	of each column.

*--csv*
	Print the list of jobs as CSV. Text that a spreadsheet would run as a
	formula gets an apostrophe in front.

Example:

```
prefer-power report --since 30d --threshold 50 --csv > waste.csv
```
