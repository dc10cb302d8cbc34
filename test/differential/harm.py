"""The ways in which the flagged job could be worse off than the plain one."""

import re

# What scontrol shows of a request and does not rewrite to suit the allocation.
KEPT_FIELDS = (
    *("Reservation", "Comment", "OverSubscribe", "CPUs/Task", "NtasksPerN:B:S:C"),
    *("TresPerJob", "TresPerNode", "TresPerTask", "CpusPerTres", "MemPerTres", "MinMemoryCPU"),
)


def satisfies(constraint, nodes):
    """Whether an allocation meets one of the forms in jobs.CONSTRAINTS."""
    features = [set(node.features) for node in nodes]
    names = re.findall(r"[a-z]\w*", constraint)
    if "*" in constraint:
        return any(names[0] in has for has in features)
    if "[" in constraint:
        return any(all(name in has for has in features) for name in names)
    terms = [set(term.strip("()").split("|")) for term in constraint.split("&")]
    return all(term & has for term in terms for has in features)


def of_allocation(case, names, partition):
    site, load, job = case.site, case.load, case.job
    barred = {*load.drained, *job.names("exclude")}
    barred |= site.nodes.keys() - site.partitions[partition].nodes
    if job.has("reservation"):
        barred |= site.nodes.keys() - load.reserved
    elif load.reservation_start == "now":
        barred.update(load.reserved)
    if barred.intersection(names):
        yield f"it ran on {','.join(sorted(barred.intersection(names)))}, which it may not use"
    constraint = job.options.get("constraint")
    if constraint and not satisfies(constraint, [site.nodes[name] for name in names]):
        yield f"{','.join(names)} do not meet its constraint"


def of_size(case, plain, flagged):
    job = case.job
    if job.has("nodes") and flagged.node_count < plain.node_count:
        yield f"it got {flagged.node_count} nodes, not {plain.node_count}"
    # Without a task count, srun fills whatever nodes, or with -c whatever CPUs, Slurm gave it.
    per_node = job.has("ntasks-per-node") or not job.has("cpus-per-task")
    if job.has("ntasks") or (per_node and flagged.node_count >= plain.node_count):
        if flagged.tasks != plain.tasks and plain.tasks:
            yield f"its step ran {flagged.tasks} tasks, not {plain.tasks}"
    elif plain.tasks and not flagged.tasks:
        yield "its step did not run"
    spans = [max(map(case.site.switches_spanned, trial.allocations)) for trial in (plain, flagged)]
    if spans[1] > spans[0]:
        yield "it spans more switches"


def of_request(job, plain, flagged):
    fields = KEPT_FIELDS + ("NumTasks",) * job.has("ntasks") + ("ExcNodeList",) * job.has("exclude")
    before, after = plain.records[0], flagged.records[0]
    for field in fields:
        if before.get(field) != after.get(field):
            yield f"its {field} is {after.get(field)}, not {before.get(field)}"


def find(case, plain, flagged):
    if plain.accepted and not flagged.accepted:
        yield "it was rejected"
    elif len(flagged.records) < len(plain.records):
        yield "it waited past the grace period"
    if flagged.preempted > plain.preempted:
        yield "it preempted a job"
    for record, names in zip(flagged.records, flagged.allocations):
        yield from of_allocation(case, names, record["Partition"])
    if plain.ran and flagged.ran:
        if flagged.partitions != plain.partitions:
            yield f"it ran in {flagged.partitions}, not in {plain.partitions}"
        yield from of_request(case.job, plain, flagged)
        yield from of_size(case, plain, flagged)
