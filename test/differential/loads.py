"""Random states of a cluster: running jobs, drained nodes and reservations."""

import dataclasses
import random

from .sites import BACKGROUND, gpu_gres

RESERVATION = "held"


@dataclasses.dataclass
class Load:
    jobs: list  # salloc's options for each
    drained: list
    reserved: list
    reservation_start: str


def draw_job(rng, site, node):
    homes = [name for name, partition in site.partitions.items() if node.name in partition.nodes]
    partition = rng.choice(homes + [BACKGROUND] * 3)
    options = [f"--partition={partition}", f"--nodelist={node.name}", "--nodes=1"]
    if rng.random() < 0.2:
        return [*options, "--exclusive"]
    options.append(f"--ntasks={rng.randint(1, max(1, node.cpus * 3 // 4))}")
    options.append(f"--mem={node.megabytes * rng.choice((1, 1, 2, 5, 8)) // 10}")
    if node.gpus and rng.random() < 0.6:
        kind, count = rng.choice(node.gpus)
        options.append(f"--gres={gpu_gres(kind, rng.randint(1, count))}")
    return options


def draw_load(seed, site):
    rng = random.Random(f"load {seed}")
    busy = rng.choice((0, 0.3, 0.5, 0.8))
    names = list(site.nodes)
    return Load(
        jobs=[draw_job(rng, site, node) for node in site.nodes.values() if rng.random() < busy],
        drained=[name for name in names if rng.random() < 0.06],
        reserved=sorted(rng.sample(names, rng.randint(1, 3))) if rng.random() < 0.3 else [],
        reservation_start=rng.choice(("now", "now", "now+60minutes")),
    )
