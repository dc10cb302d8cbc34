"""The ways of placing jobs that are compared: each is a slurm.conf and some sbatch options."""

import dataclasses
import random
import re

from workload import GPUS

NEWEST_FIRST = GPUS[::-1]


@dataclasses.dataclass(frozen=True)
class Strategy:
    name: str
    shuffled: bool = True
    weights: tuple = ()  # kinds of node, the first to be filled first
    tiers: bool = False
    script: bool = False
    method: str = ""  # what the flag should give a job that finds room

    def order(self, nodes, seed):
        """The nodes as they are named. Seeds rotate one shuffle, so that no kind is often first."""
        if not self.shuffled:
            return nodes
        kinds = list(dict.fromkeys(node.kind for node in nodes))
        places = random.Random(seed // len(kinds)).sample(nodes, len(nodes))
        by_kind = {node.kind: node for node in nodes}
        return [by_kind[kinds[(kinds.index(node.kind) + seed) % len(kinds)]] for node in places]

    def conf(self, named):
        lines = []
        for name, node in named.items():
            weight = f" Weight={self.weights.index(node.kind) + 1}" if self.weights else ""
            feature = f" Features=pp_{node.kind}" if self.method == "ladder" else ""
            lines.append(f"NodeName={name} {node.hardware()}{weight}{feature}")
        for tier, gpu in enumerate(GPUS if self.tiers else (), 1):
            members = ",".join(name for name, node in named.items() if node.kind == gpu)
            lines.append(f"PartitionName={gpu} Nodes={members} PriorityTier={tier}")
        return lines

    def options(self, cluster, job):
        if self.method:
            return ["-v", f"--prefer-power={job.profile}"]
        if self.script:
            return pin_best_free(cluster)
        return [f"--partition={','.join(NEWEST_FIRST)}"] if self.tiers else []


def pin_best_free(cluster):
    """The newest node that sinfo shows with a free GPU. With none, the job is not pinned."""
    shown = cluster.run("sinfo", "-N", "--noheader", "--Format=NodeList,Gres:40,GresUsed:60").stdout
    rows = re.findall(r"^(\w+) +gpu:(\w+):(\d+)\S* +gpu:\w+:(\d+)", shown, re.MULTILINE)
    free = [(NEWEST_FIRST.index(gpu), name) for name, gpu, has, used in rows if used != has]
    return [f"--nodelist={min(free)[1]}"] if free else []


OLDEST = Strategy("stock, oldest first", shuffled=False)
SHUFFLED = Strategy("stock, shuffled")
WEIGHT = Strategy("Weight", weights=NEWEST_FIRST)
TIERS = Strategy("PriorityTier", tiers=True)
SCRIPT = Strategy("sinfo script", script=True)
NODELIST = Strategy("prefer-power, nodelist", method="nodelist")
LADDER = Strategy("prefer-power, ladder", method="ladder")

FOR_GPUS = (OLDEST, SHUFFLED, WEIGHT, TIERS, SCRIPT, NODELIST, LADDER)
# CPU and GPU jobs share no node, so the order of the two CPUs is all that is open.
FOR_MIXED = (
    SHUFFLED,
    Strategy("Weight, Xeon first", weights=("icelake", "zen2", *NEWEST_FIRST)),
    Strategy("Weight, EPYC first", weights=("zen2", "icelake", *NEWEST_FIRST)),
    NODELIST,
    LADDER,
)
