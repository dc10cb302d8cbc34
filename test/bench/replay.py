"""Replays workloads on real clusters, side by side: one cluster for each workload and strategy."""

import dataclasses
import json
import os
import pickle
import select
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

from common import outcome_of
from sandbox import Cluster, SandboxError, Spec
from strategy import Strategy

HERE = Path(__file__).resolve().parent
# Jobs last seconds here in place of hours. This is the least that outlasts a scheduler cycle.
GRACE_SECONDS = 2
# A job sleeps for its run time on the node that it got.
SCRIPT = """#!/bin/bash
start=$EPOCHREALTIME
case $SLURMD_NODENAME in
{cases}
esac
echo {number} $SLURMD_NODENAME $start $EPOCHREALTIME >>ended
"""


@dataclasses.dataclass
class Run:
    labels: dict
    strategy: Strategy
    nodes: list
    jobs: list
    delay: float = 0

    def __post_init__(self):
        order = self.strategy.order(self.nodes, self.labels["seed"])
        self.named = {f"n{number}": node for number, node in enumerate(order, 1)}
        self.jobs = sorted(self.jobs, key=lambda job: job.arrival)

    def start_cluster(self):
        conf = [*self.strategy.conf(self.named), "MinJobAge=10", "DefMemPerCPU=10"]
        plugin = bool(self.strategy.method)
        return Cluster.start(Spec(conf=conf, plugin=plugin, plugin_args=f"grace={GRACE_SECONDS}"))

    def submit(self, cluster, number):
        job = self.jobs[number]
        cases = "\n".join(
            f"{name}) sleep {job.seconds[node.kind]:.3f} ;;"
            for name, node in self.named.items()
            if node.kind in job.seconds
        )
        options = [*job.options, *self.strategy.options(cluster, job), "--output=/dev/null"]
        (cluster.root / "work/job").write_text(SCRIPT.format(cases=cases, number=number))
        said = cluster.run("sbatch", *options, "job")
        return {"outcome": outcome_of(said.stderr) if self.strategy.method else ""}

    def replay(self, cluster):
        """A record for each job."""
        records, start = [], time.time() + self.delay
        for number, job in enumerate(self.jobs):
            if abandoned(start + job.arrival - time.time()):
                sys.exit(1)
            records.append(self.submit(cluster, number))
        ended = cluster.root / "work/ended"
        ended.touch()
        deadline = time.monotonic() + 120 + sum(max(job.seconds.values()) for job in self.jobs)
        while len(lines := ended.read_text().splitlines()) < len(records):
            if abandoned(1) or time.monotonic() > deadline:
                raise SandboxError(f"jobs of '{self.strategy.name}' did not end")
        for number, name, began, end in map(str.split, lines):
            record, arrival = records[int(number)], start + self.jobs[int(number)].arrival
            record["kind"] = self.named[name].kind
            record["wait"] = round(float(began) - arrival, 3)
            record["turnaround"] = round(float(end) - arrival, 3)
        if self.strategy.method not in (record["outcome"] for record in records):
            raise SandboxError(f"no job of '{self.strategy.name}' got a {self.strategy.method}")
        return records


def abandoned(seconds):
    """Sleeps, and says whether the parent has closed our input meanwhile."""
    return bool(select.select([sys.stdin], [], [], max(seconds, 0))[0])


def work():
    run = pickle.load(sys.stdin.buffer)
    with run.start_cluster() as cluster:
        print("started", flush=True)
        result = run.labels | {"strategy": run.strategy.name, "jobs": run.replay(cluster)}
    print(json.dumps(result))


def replay_all(runs):
    # Slurm reads all of /proc after each job. With every cluster's daemons in it, that would be
    # most of the benchmark's work. Only root can hide them.
    apart = ["unshare", "--pid", "--fork", "--mount-proc"] if os.geteuid() == 0 else []
    command = [*apart, sys.executable, "-c", "import replay; replay.work()"]
    env = os.environ | {"PYTHONPATH": f"{HERE}:{HERE.parent}"}
    workers = []
    try:
        for run in runs:
            workers.append(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=env))
            workers[-1].stdin.write(pickle.dumps(run))
            workers[-1].stdin.flush()
            read_answer(workers[-1], run)
        return [json.loads(read_answer(worker, run)) for worker, run in zip(workers, runs)]
    finally:
        for worker in workers:
            worker.communicate()


def read_answer(worker, run):
    if line := worker.stdout.readline():
        return line
    raise SandboxError(f"the run of '{run.strategy.name}' failed: {run.labels}")
