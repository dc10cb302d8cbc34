"""The tables and the plot of the gain benchmark."""

import statistics

from common import percentile_95, table, target, targets_table
from plot import bar_chart
from strategy import LADDER, NODELIST, OLDEST, SHUFFLED, WEIGHT

OURS = (NODELIST.name, LADDER.name)


def columns_of(results, *workloads):
    """The jobs of all seeds, by column heading and strategy."""
    columns = {}
    for run in (run for name in workloads for run in results if run["workload"] == name):
        heading = f"{run['load']:.0%} load" if run["load"] else "trace"
        columns.setdefault(heading, {}).setdefault(run["strategy"], []).extend(run["jobs"])
    return columns


def summarize(columns, figure):
    return {
        heading: {name: figure(jobs) for name, jobs in rows.items()}
        for heading, rows in columns.items()
    }


def mean(jobs):
    return statistics.mean(job["turnaround"] for job in jobs)


def turnaround(jobs):
    return f"{mean(jobs):.1f} ({percentile_95([job['turnaround'] for job in jobs]):.0f})"


def wait(jobs):
    return f"{statistics.median(job['wait'] for job in jobs):.2f}"


def untouched(jobs):
    return f"{statistics.mean(job['outcome'] == 'untouched' for job in jobs):.0%}"


def by_strategy(title, columns, figure, names=None):
    cells = summarize(columns, figure)
    rows = [
        (name, *(column.get(name, "") for column in cells.values()))
        for name in names or next(iter(cells.values()))
    ]
    return table(title, ("", *cells), rows)


def targets(results, ours):
    gpu = summarize(columns_of(results, "gpu"), mean)
    mixed = summarize(columns_of(results, "mixed"), mean)
    trace = summarize(columns_of(results, "trace"), mean)
    light = gpu["30% load"]

    def worst(columns, *rivals):
        return max(row[ours] / min(row[name] for name in rivals) for row in columns.values())

    orders = [name for name in mixed["30% load"] if name.startswith(WEIGHT.name)]
    yield "shuffled / ours, 30% load", light[SHUFFLED.name] / light[ours], "at least", 1.4
    yield "oldest first / ours, 30% load", light[OLDEST.name] / light[ours], "at least", 2
    yield "ours / Weight, worst load", worst(gpu, WEIGHT.name), "at most", 1.05
    yield "ours / stock, worst load", worst(gpu, OLDEST.name, SHUFFLED.name), "at most", 1.03
    yield "ours / best Weight, mixed, worst load", worst(mixed, *orders), "at most", 1
    # A smoke run replays the trace for one strategy only.
    if WEIGHT.name in trace["trace"]:
        yield "ours / Weight, trace", worst(trace, WEIGHT.name), "at most", 1.05
        yield "ours / stock, trace", worst(trace, OLDEST.name, SHUFFLED.name), "at most", 1.03


def by_seed(results):
    """How much of a difference is chance."""
    seeds = sorted({run["seed"] for run in results})
    each = [
        summarize(columns_of([run for run in results if run["seed"] == seed], "gpu"), mean)
        for seed in seeds
    ]
    rows = [
        (
            f"{ours} / {rival}",
            *(" ".join(f"{m[load][ours] / m[load][rival]:.2f}" for m in each) for load in each[0]),
        )
        for ours in OURS
        for rival in (SHUFFLED.name, WEIGHT.name)
    ]
    return table("GPU jobs: ratio of mean turnarounds, seed by seed", ("", *each[0]), rows)


def tables(results):
    gpu, mixed = columns_of(results, "gpu", "trace"), columns_of(results, "mixed")
    yield by_strategy("GPU jobs: mean (95th percentile) turnaround, s", gpu, turnaround)
    yield by_strategy("Mixed jobs: mean (95th percentile) turnaround, s", mixed, turnaround)
    yield by_seed(results)
    yield by_strategy("GPU jobs: median time from arrival to start, s", gpu, wait)
    yield by_strategy("GPU jobs: left untouched", gpu, untouched, OURS)
    yield targets_table(
        target(f"{ours.split()[-1]}: {name}", *rest)
        for ours in OURS
        for name, *rest in targets(results, ours)
    )


def plot(results):
    blocks = {
        "Training jobs on K80, P100 and V100 nodes": "gpu",
        "CPU, memory-bound and GPU jobs, where no one order of nodes suits all": "mixed",
    }
    return bar_chart(
        "Mean turnaround in seconds (shorter is better)",
        {title: summarize(columns_of(results, name), mean) for title, name in blocks.items()},
        "Real Slurm daemons place the jobs. GPU speeds are replayed from measurements, "
        "and CPU speeds are modelled.",
    )
