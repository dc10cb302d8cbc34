"""What stays on slurmctld's heap once jobs have ended and been purged, with the module and a flag."""

import time
from multiprocessing.pool import ThreadPool

from common import PROGRAMS, table, target, targets_table
from replay import need_module
from sandbox import Cluster, SandboxError, Spec
from sandbox.process import wait_until

# The jobs of each round. The first fills the controller's caches and tables.
FULL, SMOKE = (1000, 10_000, 10_000), (2, 2)
VARIANTS = {"plain": [], "flagged": ["--prefer-power"]}
CONF = [
    "NodeName=old CPUs=64 Model=haswell",
    "NodeName=new CPUs=64 Model=zen4 Weight=2",
    *("MinJobAge=2", "MaxJobCount=30000"),
]


def heap_after(cluster, flags, jobs):
    """The least of some seconds, since the controller allocates and frees even while it is idle."""
    loop = 'for _ in $(seq "$0"); do "$@" || exit; done'
    cluster.run("sh", "-c", loop, jobs, "salloc", "--quiet", *flags, "true", timeout=3600)
    wait_until(lambda: not cluster.run("squeue", "-h", "--states=all").stdout, "the purge", 300)
    time.sleep(8)
    samples = (cluster.root / f"work/heap.{cluster.pid('controller')}").read_text().split()
    return min(map(int, samples[-5:]))


def run_rounds(flags, rounds):
    with Cluster.start(Spec(conf=CONF, module=True)) as cluster:
        cluster.down("controller")
        cluster.spawn(
            "foreground",
            ["slurmctld", "-D"],
            LD_PRELOAD=f"{cluster.env.get('LD_PRELOAD', '')} {PROGRAMS}/libbench_heap.so",
            HEAP_FILE=f"{cluster.root}/work/heap",
            # mallinfo2 counts what lies in a thread's cache as allocated.
            GLIBC_TUNABLES="glibc.malloc.tcache_count=0",
        )
        wait_until(lambda: "idle" in cluster.run("sinfo", "-nnew", check=False).stdout, "a node")
        heaps = [heap_after(cluster, flags, jobs) for jobs in rounds]
        moved = (cluster.root / "log/slurmctld.log").read_text().count("prefer-power: moved")
        # None is moved while the strong node is still completing the job before.
        if flags and moved < sum(rounds) / 2:
            raise SandboxError(f"{moved} of {sum(rounds)} jobs were moved")
        return {"heaps": heaps, "moved": moved}


def measure(smoke):
    need_module()
    rounds = SMOKE if smoke else FULL
    with ThreadPool(len(VARIANTS)) as pool:
        runs = pool.map(lambda flags: run_rounds(flags, rounds), VARIANTS.values())
    return {"rounds": rounds} | dict(zip(VARIANTS, runs))


def tables(results):
    rounds = results["rounds"]
    rows = [
        (f"after {sum(rounds[: i + 1])} jobs", *(results[name]["heaps"][i] for name in VARIANTS))
        for i in range(len(rounds))
    ]
    rows.append(("jobs moved", *(results[name]["moved"] for name in VARIANTS)))
    yield table("Bytes on slurmctld's heap", ("", *VARIANTS), rows)
    plain, flagged = (results[name]["heaps"][-1] - results[name]["heaps"][0] for name in VARIANTS)
    excess = (flagged - plain) / sum(rounds[1:])
    yield targets_table(
        [target("Bytes left by a flagged job, less a plain one's", excess, "at most", 0)]
    )
