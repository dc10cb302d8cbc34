"""The tables and the plot of the cost benchmark."""

import math

from common import table, target, targets_table
from plot import bar_chart

PATHS = {
    "plain": "no plugin",
    "no flag": "plugin, no flag",
    "ladder": "prefer-power, first ladder",
    "plain again": "no plugin, next job",
    "ladder again": "prefer-power, next ladder",
    "nodelist": "prefer-power, nodelist",
    "floor": "no plugin + bare RPCs",
    "sinfo": "sinfo -N, then sbatch",
}


def sizes_of(results):
    """By column heading, with the least that a nodelist could take."""
    sizes = {f"{int(nodes):,} nodes": size for nodes, size in results["sizes"].items()}
    for ms in (size["ms"] for size in sizes.values()):
        ms["floor"] = ms["plain"] + ms["partitions"] + ms["nodes"] + ms["will-run"]
    return sizes


def ratio(ms, path):
    """To the same submission with no plugin."""
    return ms[path] / ms["plain again" if path.endswith("again") else "plain"]


def by_size(title, sizes, key, cell, names=None):
    columns = [size[key] for size in sizes.values()]
    names = names or {name: name for name in columns[0]}
    rows = [(label, *(cell(column, name) for column in columns)) for name, label in names.items()]
    return table(title, ("", *sizes), rows)


def bursts_table(burst):
    plain = burst["variants"]["plain"]["seconds"]
    rows = [
        (name, f"{run['seconds']:.1f}", f"{run['seconds'] / plain:.2f}", rpc_list(run["rpcs"]))
        for name, run in burst["variants"].items()
    ]
    title = f"A burst of {burst['jobs']:,} sbatch calls, {burst['nodes']:,} nodes"
    return table(title, ("", "Seconds", "Ratio", "RPCs added per job"), rows)


def rpc_list(rpcs):
    return ", ".join([f"{sum(rpcs.values()):.3f}", *(f"{k} {n:g}" for k, n in rpcs.items())])


def planning_times(results):
    times = {}
    for row in results["planning"]:
        times.setdefault(row["request"], {})[row["nodes"]] = row["ms"]
    return times


def planning_table(times):
    header = [f"{nodes:,} nodes" for nodes in next(iter(times.values()))]
    rows = [(name, *(f"{ms:.2f}" for ms in row.values())) for name, row in times.items()]
    return table("Planning alone: median CPU time, ms", ("", *header), rows)


def targets(results, sizes):
    heading, largest = list(sizes.items())[-1]
    ms, mb, burst = largest["ms"], largest["mb"], results["burst"]["variants"]
    plans = planning_times(results).values()
    unflagged = max(ratio(size["ms"], "no flag") for size in sizes.values())

    def most_rpcs(*paths):
        return max(sum(size["rpcs"][path].values()) for size in sizes.values() for path in paths)

    pinned = max(
        most_rpcs("nodelist", "nodelist, released"), sum(burst["nodelist"]["rpcs"].values())
    )
    yield "no flag / no plugin, worst size", unflagged, "at most", 1.1
    yield "no flag: RPCs", most_rpcs("no flag"), "at most", 0
    yield f"first ladder / no plugin, {heading}", ratio(ms, "ladder"), "at most", 1.5
    yield f"next ladder / no plugin, {heading}", ratio(ms, "ladder again"), "at most", 1.5
    yield f"nodelist / bare RPCs, {heading}", ms["nodelist"] / ms["floor"], "at most", 1.15
    yield f"sinfo -N / nodelist, {heading}", ms["sinfo"] / ms["nodelist"], "at least", 10
    yield "RPCs per pinned job", pinned, "at most", 5
    yield (
        "burst: ladder / plain",
        burst["ladder"]["seconds"] / burst["plain"]["seconds"],
        "at most",
        2,
    )
    slowest = max(plan[10_000] for plan in plans)
    yield "slowest plan / node query, 10,000 nodes", slowest / ms["nodes"], "at most", 0.1
    growth = max(plan[100_000] / plan[10_000] for plan in plans)
    yield "plans: 100,000 / 10,000 nodes", growth, "at most", 10 * math.log(100_000, 10_000)
    yield f"MB added, {heading}", max(mb.values()) - mb["plain"], "at most", 20


def tables(results):
    sizes = sizes_of(results)
    yield by_size(
        "One sbatch: median ms (ratio to no plugin)",
        sizes,
        "ms",
        lambda ms, name: f"{ms[name]:.1f} ({ratio(ms, name):.2f})",
        PATHS | {"nodes": "the node query alone"},
    )
    yield by_size("RPCs added", sizes, "rpcs", lambda rpcs, name: f"{sum(rpcs[name].values()):g}")
    yield by_size("Peak memory of sbatch, MB", sizes, "mb", lambda mb, name: f"{mb[name]:.1f}")
    yield bursts_table(results["burst"])
    yield planning_table(planning_times(results))
    yield targets_table(target(*row) for row in targets(results, sizes))


def plot(results):
    columns = {
        heading: {label: size["ms"][name] for name, label in PATHS.items() if name != "sinfo"}
        for heading, size in sizes_of(results).items()
    }
    return bar_chart(
        "Time of one sbatch in milliseconds (shorter is better)",
        {"Medians, on an idle controller": columns},
        "The next ladder is that of a like job soon after the first, and comes from a cache.",
    )
