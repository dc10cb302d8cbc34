"""The nodes that a limit of the module, as explain names it, keeps from the job, and no others."""

import re


def in_use(case, flagged):
    """An array's first tasks put nodes in use for the rest."""
    return case.load.nodes_in_use.union(flagged.nodes if case.job.width > 1 else ())


def own_partition(case, flagged, _strength):
    sets = (set(case.site.partitions[name].nodes) for name in flagged.partitions)
    return case.site.nodes.keys() - set.intersection(*sets)


def own_alternative(case, flagged, _strength):
    nodes = case.site.nodes
    barred = set()
    for names in flagged.allocations:
        chosen = next(
            feature
            for feature in re.findall(r"\w+", case.job.options["constraint"])
            if all(feature in nodes[name].features for name in names)
        )
        barred.update(name for name, node in nodes.items() if chosen not in node.features)
    return barred


def cores_in_use(case, flagged, strength):
    def when_idle(name):
        node = case.site.nodes[name]
        return node.sockets * node.cores_per_socket, strength.rows[name]["weight"]

    if case.job.width > 1:  # a rival's tasks would share a node
        return set(case.site.nodes)
    smallest = min(map(when_idle, flagged.nodes))
    return in_use(case, flagged) | {name for name in case.site.nodes if when_idle(name) <= smallest}


def unlike_gpus(case, flagged, _strength):
    unlike = {name for name, node in case.site.nodes.items() if len(node.gpus) > 1}
    may_spread = case.job.has("gpus", "gpus-per-task") and case.job.options.get("nodes") != 1
    unknown = unlike if may_spread or case.job.width > 1 else unlike & in_use(case, flagged)
    return set(case.site.nodes) if unknown.intersection(flagged.nodes) else unknown


LIMITS = {
    "own-partition": own_partition,
    "own-alternative": own_alternative,
    "cores-in-use": cores_in_use,
    "unlike-gpus": unlike_gpus,
}


def told(flagged):
    return re.findall(r"prefer-power: order limit: .* \[([\w-]+)\]", flagged.messages)
