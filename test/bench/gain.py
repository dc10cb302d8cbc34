"""What the flag gains: the turnaround of the same jobs under each way of placing them."""

import itertools

import strategy
import workload
from replay import Run, replay_all

FULL = {
    "gpu": (0.1, 0.3, 0.6, 0.9),
    "mixed": (0.3, 0.6),
    "seeds": range(3),
    "span": 680,
    "mean_seconds": 24,
}
SMOKE = {"gpu": (0.3,), "mixed": (0.3,), "seeds": range(1), "span": 0.3, "mean_seconds": 0.2}


def poisson_runs(name, nodes, type_lists, strategies, scale):
    for load, seed in itertools.product(scale[name], scale["seeds"]):
        jobs = [
            job
            for types in type_lists
            for job in workload.poisson_jobs(
                nodes, types, load, seed, scale["span"], scale["mean_seconds"]
            )
        ]
        for each in strategies:
            yield Run({"workload": name, "load": load, "seed": seed}, each, nodes, jobs)


def trace_runs(smoke):
    """On 36 GPUs of each generation. The runs start well apart, since it has large bursts."""
    labels, nodes = {"workload": "trace", "load": None, "seed": 0}, workload.gpu_nodes(18)
    if smoke:
        return [Run(labels, strategy.NODELIST, nodes, workload.trace_jobs(1e7)[:4])]
    jobs = workload.trace_jobs()
    return [Run(labels, each, nodes, jobs, 45 * i) for i, each in enumerate(strategy.FOR_GPUS)]


def measure(smoke):
    scale = SMOKE if smoke else FULL
    gpu, cpu = workload.gpu_types(), workload.cpu_types()
    gpu_nodes = workload.gpu_nodes(2, per_generation=1 if smoke else 2)
    for_mixed = strategy.FOR_MIXED[2:] if smoke else strategy.FOR_MIXED
    runs = [
        *poisson_runs("gpu", gpu_nodes, [gpu], strategy.FOR_GPUS, scale),
        *poisson_runs("mixed", workload.mixed_nodes(), [gpu, cpu], for_mixed, scale),
    ]
    # Together they would keep two cores so busy that the trace's bursts were submitted late.
    return replay_all(runs) + replay_all(trace_runs(smoke))
