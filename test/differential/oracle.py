"""Whether a job could have had better nodes. Slurm answers, by starting it on them or not."""

import dataclasses
import json
import re


def strengths(rig, job, profile, partition):
    """A key for each node of the partition that sorts the weakest first."""
    whole = job.has("exclusive") or "OverSubscribe=EXCLUSIVE" in partition.settings
    by_gpu = profile.startswith("gpu") and job.gpu_request
    if by_gpu and len(job.gpu_request) == 2:
        return dict.fromkeys(partition.nodes, 0)  # a GPU of the named type is the same anywhere
    command = ["prefer-power", "nodes", "--json", f"--profile={profile}"]
    table = json.loads(rig.cluster.run(*command, *["--exclusive"] * (whole and not by_gpu)).stdout)
    spares_gpus = profile == "cpu" and not job.gpu_request
    return {
        node["name"]: (not (spares_gpus and node["gpus"]), node["score"])
        for node in table
        if node["name"] in partition.nodes
    }


def confined(case, job, names):
    """The job kept to those nodes: under a topology, to those of each leaf switch in turn."""
    site, load = case.site, case.load
    for group in site.switches or [site.nodes]:
        allowed = set(names).intersection(group).difference(job.names("exclude"), load.drained)
        if allowed:
            excluded = ",".join(sorted(site.nodes.keys() - allowed))
            yield job.changed(exclude=excluded) if excluded else job


def rivals(case, flagged, strength):
    """Variants of the job that, if they start, have better nodes than the flagged one got."""
    job = case.job.changed(partition=flagged.partitions[0])
    slowest = min(strength[name] for name in flagged.nodes)
    stronger = [name for name in strength if strength[name] > slowest]
    if job.has("array"):
        yield from confined(case, job, stronger)
        return
    if not job.has("nodes") and (case.site.switches or not job.has("ntasks")):
        if flagged.node_count > 1:
            for count in range(1, flagged.node_count):
                yield from confined(case, job.changed(nodes=count), strength)
        job = job.changed(nodes=flagged.node_count)
    yield from confined(case, job, stronger)


def first_to_start(rig, flagged, jobs):
    for rival in jobs:
        if rival.client == "sbatch" and not rival.has("array"):
            rival = dataclasses.replace(rival, client="salloc")  # need not wait for the scheduler
        trial = rig.submit(rival, *["--immediate"] * (rival.client != "sbatch"))
        # srun lowers a node count that its tasks cannot fill, and a step may fail to start.
        if trial.ran and not trial.preempted and trial.tasks >= min(flagged.tasks, 1):
            return trial
    return None


def find_better(rig, case, flagged):
    """The trial of a better placement, or None."""
    profile = re.search(r"profile: +(\S+)", flagged.messages)[1]  # what `auto` stood for
    strength = strengths(rig, case.job, profile, case.site.partitions[flagged.partitions[0]])
    return first_to_start(rig, flagged, rivals(case, flagged, strength))


def fits_one_switch(rig, case, flagged):
    return bool(first_to_start(rig, flagged, confined(case, case.job, case.site.nodes)))
