## metrics

*prefer-power metrics* [*--output* _FILE_ | *--json*]

Prints, in Prometheus's text format, the weight and link rate of each kind of
node, how much of that weight is free and in use, the nodes without a record or
below their peers, and the number of stuck pins. Run it from a timer on one
host.

*--output* _FILE_
	Replace _FILE_ atomically, with mode 644, for the textfile collector of
	node_exporter. After a failure the old file stays.

*--json*
	Print an array with the *name*, *labels* and *value* of each sample.

Example:

```
prefer-power metrics --output /var/lib/prometheus/node-exporter/power.prom
```
