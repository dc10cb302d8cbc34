"""The hardware and the jobs that the gain benchmarks replay."""

import csv
import dataclasses
import random
import statistics

from common import DATA, MissingData

GPUS = ("k80", "p100", "v100")  # oldest first
# Peak FP64 GFLOP/s and memory GB/s of one core: Xeon Platinum 8358 and EPYC 7402.
CORE_SPEEDS = {
    "cpu": {"icelake": 2.6 * 32, "zen2": 2.8 * 16},
    "memory": {"icelake": 204.8 / 32, "zen2": 204.8 / 24},
}
CORES_PER_SOCKET = {"icelake": 32, "zen2": 24}
JOB_CORES = 8
GPU_OPTIONS = ("--gres=gpu:1",)
TRACE_SPEED_UP = 15_000
# Sped up, a burst would come faster than sbatch can submit it.
TRACE_LEAST_GAP = 0.08


@dataclasses.dataclass(frozen=True)
class Node:
    kind: str
    gpus: int = 0

    def hardware(self):
        if self.gpus:
            # Six cores are too few for a CPU job.
            return f"CPUs={max(self.gpus, 6)} Model=broadwell Gres=gpu:{self.kind}:{self.gpus}"
        return f"Sockets=2 CoresPerSocket={CORES_PER_SOCKET[self.kind]} Model={self.kind}"

    def slots(self):
        return self.gpus or 2 * CORES_PER_SOCKET[self.kind] // JOB_CORES


@dataclasses.dataclass(frozen=True)
class Job:
    arrival: float
    seconds: dict  # by the kind of node
    options: tuple = GPU_OPTIONS
    profile: str = "auto"


def read_rows(name):
    if not (DATA / name).exists():
        raise MissingData(f"{DATA / name} is missing")
    with (DATA / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def gpu_speeds():
    """Steps per second, by job type and GPU."""
    rows = read_rows("gavel-throughputs.tsv")
    return {row["job_type"]: {gpu: float(row[gpu]) for gpu in GPUS} for row in rows}


def gpu_nodes(gpus_each, per_generation=2):
    return [Node(gpu, gpus_each) for gpu in GPUS for _ in range(per_generation)]


def mixed_nodes():
    return [Node("icelake"), Node("zen2"), *gpu_nodes(2, per_generation=1)]


def gpu_types():
    """Each as (options, profile, run time by kind of node, where a V100 takes 1)."""
    return [
        (GPU_OPTIONS, "auto", {gpu: speeds["v100"] / speeds[gpu] for gpu in GPUS})
        for speeds in gpu_speeds().values()
    ]


def cpu_types():
    """Likewise, where the kind that suits the job takes 1."""
    options = (f"--cpus-per-task={JOB_CORES}",)
    return [
        (options, profile, {kind: max(speeds.values()) / speeds[kind] for kind in speeds})
        for profile, speeds in CORE_SPEEDS.items()
    ]


def poisson_jobs(nodes, types, load, seed, span, mean_seconds):
    """Arrivals at `load` of what the nodes finish when all are busy with a random mix of types.

    Their number is fixed and the types come in turn, so that each seed offers the same load.
    """
    capacity = sum(
        node.slots() / (mean_seconds * statistics.mean(times[node.kind] for _, _, times in types))
        for node in nodes
        if node.kind in types[0][2]
    )
    dice = random.Random(f"{seed} {load} {len(types)}")
    types = dice.sample(types, len(types))
    jobs = []
    for number in range(max(2, round(load * capacity * span))):
        options, profile, times = types[number % len(types)]
        size = dice.uniform(0.5, 1.5) * mean_seconds
        seconds = {kind: size * time for kind, time in times.items()}
        jobs.append(Job(dice.uniform(0, span), seconds, options, profile))
    return jobs


def trace_jobs(speed_up=TRACE_SPEED_UP):
    speeds, jobs, arrival = gpu_speeds(), [], 0
    for row in (row for row in read_rows("gavel-trace.tsv") if row["gpus"] == "1"):
        arrival = max(float(row["arrival_s"]) / speed_up, arrival + TRACE_LEAST_GAP)
        steps = int(row["steps"]) / speed_up
        jobs.append(Job(arrival, {gpu: steps / speeds[row["job_type"]][gpu] for gpu in GPUS}))
    return jobs
