"""Holds a real cluster in one state, and tries jobs on it one at a time."""

import contextlib
import dataclasses
import itertools
import re
import subprocess
import tempfile
import time
from pathlib import Path

from sandbox import Cluster, SandboxError, Spec
from sandbox.config import user_name, write_lines
from sandbox.nodes import expand

from .loads import RESERVATION

GRACE_SECONDS = 5
# After a release the scheduler must still come round, on a machine that may be overloaded.
SLACK_SECONDS = 10
PATIENCE_SECONDS = 60
STEP_SECONDS = 45
COMMANDS = {
    "sbatch": ["--output=/dev/null", "--wrap=true"],
    "salloc": ["--no-shell"],
    "srun": ["printenv", "SLURM_PROCID"],
}
# An array's tasks must stay, or later ones would start in their place.
ARRAY_COMMAND = ["--output=/dev/null", "--wrap=exec sleep 600"]


@dataclasses.dataclass
class Trial:
    """What became of one submission."""

    records: list  # from scontrol, one for each allocation that started
    accepted: bool
    ran: bool  # at once, and for an array as many tasks as may
    preempted: int
    tasks: int  # that srun's step ran
    messages: str

    @property
    def allocations(self):
        return [expand(record["NodeList"]) for record in self.records]

    @property
    def nodes(self):
        return sorted(set(itertools.chain(*self.allocations)))

    @property
    def node_count(self):
        return max(map(len, self.allocations))

    @property
    def partitions(self):
        return sorted({record["Partition"] for record in self.records})


def looks(what, progress):
    """Paces a polling loop, and yields the seconds since it began.

    A look costs a process, so it is put off for a while unless progress() changes.
    """
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < PATIENCE_SECONDS:
        seen = progress()
        yield elapsed
        due = time.monotonic() + min(0.1 + elapsed, 1)
        while time.monotonic() < due and progress() == seen:
            time.sleep(0.03)
    raise SandboxError(f"gave up waiting for {what}")


def has_started(record):
    return record["JobState"] != "PENDING" and record.get("NodeList", "") not in ("", "(null)")


@contextlib.contextmanager
def start(site):
    with tempfile.TemporaryDirectory() as folder:
        topology = Path(folder, "topology.conf")
        write_lines(topology, site.topology())
        files = [topology] if site.switches else []
        spec = Spec(conf=site.conf(), files=files, plugin_args=f"grace={GRACE_SECONDS}")
        with Cluster.start(spec) as cluster:
            yield Rig(cluster)


class Rig:
    def __init__(self, cluster):
        self.cluster = cluster
        self.names = (f"trial{number}" for number in itertools.count())
        self.load = None
        self.background = {}  # job id to options
        self.state = self.idle = self.node_state()

    def show(self, kind):
        lines = self.cluster.run("scontrol", "--oneliner", "show", kind).stdout.splitlines()
        return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if "=" in line]

    def log_size(self):
        return (self.cluster.root / "log/slurmctld.log").stat().st_size

    def node_state(self):
        """Without RESERVED, which Slurm shows only some seconds after a reservation begins."""
        return [
            (node["State"].replace("+RESERVED", ""), node["CPUAlloc"], node["AllocMem"])
            for node in self.show("nodes")
        ]

    def await_state(self, state):
        for _ in looks("the nodes to return to their state", self.log_size):
            if self.node_state() == state:
                return

    def occupy(self, options):
        """A partition's limits may refuse the job, which only makes the load lighter."""
        result = self.cluster.run("salloc", "--no-shell", "--immediate", *options, check=False)
        if result.returncode == 0:
            self.background[re.search(r"allocation (\d+)", result.stderr)[1]] = options

    def update_nodes(self, names, *settings):
        if names:
            self.cluster.run("scontrol", "update", f"NodeName={','.join(names)}", *settings)

    def unload(self):
        if self.background:
            self.cluster.run("scancel", *self.background)
        if self.load.reserved:
            self.cluster.run("scontrol", "delete", f"ReservationName={RESERVATION}")
        self.update_nodes(self.load.drained, "State=UNDRAIN")
        self.background = {}
        self.await_state(self.idle)

    def set_load(self, load):
        if load == self.load:
            return
        if self.load:
            self.unload()
        self.load = load
        for options in load.jobs:
            self.occupy(options)
        self.update_nodes(load.drained, "State=DRAIN", "Reason=test")
        if load.reserved:
            self.cluster.run(
                *("scontrol", "create", "reservation", f"ReservationName={RESERVATION}"),
                *(f"Nodes={','.join(load.reserved)}", f"StartTime={load.reservation_start}"),
                *("Duration=infinite", f"Users={user_name()}", "Flags=IGNORE_JOBS"),
            )
        self.state = self.node_state()

    def watch(self, job, name, client, patience):
        """Returns the job's records once its fate is known, and how many jobs it preempted."""
        for elapsed in looks(job.client, lambda: (self.log_size(), client.poll())):
            ended = client.poll() is not None
            everything = self.show("jobs")
            records = [record for record in everything if record["JobName"] == name]
            preempted = sum(
                record["JobId"] in self.background and record["JobState"] != "RUNNING"
                for record in everything
            )
            pending = [record for record in records if record["JobState"] == "PENDING"]
            if sum(map(has_started, records)) >= job.width or not pending:
                # While a job is completing, Slurm lists only the nodes that it still holds.
                if ended and all(record["JobState"] != "COMPLETING" for record in records):
                    return records, preempted
                # Slurm can grant a job in which srun's step never starts, with or without the flag.
                if job.client == "srun" and records and not ended and elapsed >= STEP_SECONDS:
                    return records, preempted
            elif elapsed >= max(patience, SLACK_SECONDS if preempted else 0) and all(
                record["Reason"] != "None" for record in pending
            ):
                return records, preempted

    def submit(self, job, *flags, patience=0):
        """Submits the job, sees whether it starts, and puts the cluster back as it was."""
        name = next(self.names)
        command = ARRAY_COMMAND if job.has("array") else COMMANDS[job.client]
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            client = subprocess.Popen(
                [job.client, f"--job-name={name}", *flags, *job.arguments(), *command],
                env=self.cluster.env,
                cwd=self.cluster.root / "work",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    client.wait(0.3)
                records, preempted = self.watch(job, name, client, patience)
            finally:
                client.kill()
                client.wait()
            output.seek(0)
            errors.seek(0)
            tasks = len(output.readlines()) if job.client == "srun" else 0
            messages = errors.read()
        started = list(filter(has_started, records))
        accepted = bool(started) or any(record["JobState"] == "PENDING" for record in records)
        if accepted or preempted:
            self.restore(name, records, preempted)
        return Trial(started, accepted, len(started) >= job.width, preempted, tasks, messages)

    def restore(self, name, records, preempted):
        # A job that ends by itself frees its nodes sooner than one that is killed as it starts.
        if any(
            record["JobState"] == "PENDING"
            or (
                record["JobState"] == "RUNNING"
                and (record["BatchFlag"] == "0" or "ArrayJobId" in record)
            )
            for record in records
        ):
            self.cluster.run("scancel", f"--name={name}", check=False)
        if preempted:
            load = self.load
            self.unload()
            self.load = None
            self.set_load(load)
        else:
            self.await_state(self.state)
