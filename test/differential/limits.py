"""The nodes that a limit of the module, as explain names it, keeps from the job, and no others."""

import re


def own_partition(case, _plain, flagged, _strength):
    sets = (set(case.site.partitions[name].nodes) for name in flagged.partitions)
    return case.site.nodes.keys() - set.intersection(*sets)


def own_alternative(case, _plain, flagged, _strength):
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


def cores_in_use(case, _plain, flagged, strength):
    def when_idle(name):
        node = case.site.nodes[name]
        return node.sockets * node.cores_per_socket, strength.rows[name]["weight"]

    if case.job.width > 1:  # a rival's tasks would share a node
        return set(case.site.nodes)
    smallest = min(map(when_idle, flagged.nodes))
    smaller = {name for name in case.site.nodes if when_idle(name) <= smallest}
    return smaller | case.load.nodes_in_use


def unlike_gpus(case, plain, flagged, _strength):
    job = case.job
    unlike = {name for name, node in case.site.nodes.items() if len(node.gpus) > 1}
    several_tasks = job.has("gpus-per-task") and job.options["ntasks"] > 1
    several = several_tasks or (job.has("gpus") and job.gpu_request[-1] != "1")
    is_open = job.width > 1 or (several and job.options.get("nodes") != 1)
    unknown = unlike if is_open else unlike & case.load.nodes_in_use
    own = plain.nodes + flagged.nodes * (job.width > 1)
    return set(case.site.nodes) if unknown.intersection(own) else unknown


def array_limits(case, _plain, _flagged, _strength):
    settings = " ".join(case.site.limits.qos + case.site.limits.account)
    most_nodes = re.findall(r"(?:PerUser|GrpTRES)=node=(\d+)", settings)
    return set(case.site.nodes) if any(case.job.width > int(n) for n in most_nodes) else set()


# Those that can be drawn.
LIMITS = {
    "own-partition": own_partition,
    "own-alternative": own_alternative,
    "cores-in-use": cores_in_use,
    "unlike-gpus": unlike_gpus,
    "array-limits": array_limits,
}


def told(flagged):
    return re.findall(r"prefer-power: order limit: .* \[([\w-]+)\]", flagged.messages)
