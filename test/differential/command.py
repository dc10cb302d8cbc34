"""Runs cases on several clusters side by side, and reports."""

import argparse
import collections
import concurrent.futures
import contextlib
import itertools
import os
import signal
import subprocess
import sys
import textwrap

from sandbox import SandboxError

from . import rig, users
from .case import CASES_PER_SITE, Case, Verdict

# Only a collapse fails a run: a short one is too small a sample to hold to more.
LEAST_BEST_SHARE = 0.85
HEADINGS = {
    "best": "got the best nodes",
    "miss": "missed the best nodes",
    "late": "started one pass later",
    "untouched": "left alone for their kind of request",
    "limited": "kept from better nodes by a limit of the module",
    "waits": "had to wait or preempt without the flag",
    "rejected": "rejected without the flag",
    "broken": "NOT JUDGED",
    "harm": "HARMED",
}
FAILURES = ("harm", "broken")
ERRORS = (SandboxError, subprocess.TimeoutExpired)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description="Submits random jobs to real daemons without and with --prefer-power."
    )
    option = parser.add_argument
    option("seeds", nargs="*", type=int, help="replay these cases, in full detail")
    option("--cases", type=int, default=200, help="how many to run (200)")
    option("--first", type=int, default=0, help="the first one's seed (0)")
    option("--clusters", type=int, default=20, help="how many at a time (20)")
    option(
        "--per-cluster",
        type=int,
        choices=range(1, CASES_PER_SITE + 1),
        default=CASES_PER_SITE,
        metavar="N",
        help=f"only the first N of each cluster's {CASES_PER_SITE} seeds, for a short run",
    )
    option("--always-queue", action="store_true", help="give every case a queue, not two in three")
    option("--module", action="store_true", help="give the controllers the dispatch module")
    return parser.parse_args()


class Run:
    def __init__(self, arguments):
        self.arguments = arguments
        self.results = []  # of (case, verdict)

    def batches(self):
        """Cases that share a cluster."""
        arguments = self.arguments
        drawn = (
            seed
            for seed in itertools.count(arguments.first)
            if seed % CASES_PER_SITE < arguments.per_cluster
        )
        seeds = sorted(arguments.seeds) or itertools.islice(drawn, arguments.cases)
        for _, group in itertools.groupby(seeds, lambda seed: seed // CASES_PER_SITE):
            yield [Case(seed, 1 if arguments.always_queue else 2 / 3) for seed in group]

    def record(self, case, verdict):
        if rig.STOP.is_set():  # the signal may have reached the case's own commands
            raise rig.Stopped
        self.results.append((case, verdict))
        details = f"{case.command()}\n{verdict.evidence}"
        if self.arguments.seeds:
            details += case.describe()
        elif verdict.kind in (*FAILURES, "late", "miss"):
            option = " --always-queue" * self.arguments.always_queue
            option += " --module" * self.arguments.module
            details += f"replay: {sys.argv[0]}{option} {case.seed}"
        else:
            return
        heading = f"seed {case.seed}: {verdict.kind}: {verdict.reason}"
        print(f"{heading}\n{textwrap.indent(details, '    ')}\n", end="", flush=True)

    def run_batch(self, cases):
        """After a failure the next case gets a new cluster."""
        while cases:
            with contextlib.ExitStack() as stack:
                try:
                    running = stack.enter_context(rig.start(cases[0].site, self.arguments.module))
                except ERRORS as error:
                    self.record(cases.pop(0), Verdict("broken", str(error)))
                    continue
                while cases:
                    verdict = try_case(cases[0], running)
                    self.record(cases.pop(0), verdict)
                    if verdict.kind in FAILURES:
                        break

    def run(self):
        with concurrent.futures.ThreadPoolExecutor(self.arguments.clusters) as pool:
            runs = [pool.submit(self.run_batch, cases) for cases in self.batches()]
            try:
                for run in concurrent.futures.as_completed(runs):
                    run.result()
            except rig.Stopped:
                print("interrupted")
                return False
            finally:
                rig.STOP.set()
        return True


def try_case(case, running):
    try:
        verdict = case.run(running)
    except ERRORS as error:
        verdict = Verdict("broken", str(error))
    if not running.cluster.pid("controller"):
        return Verdict("harm", "slurmctld died", verdict.evidence)
    return verdict


def print_counts(names):
    for name, count in collections.Counter(names).most_common():
        print(f"{count:11} {name}")


def report(results):
    """Prints the figures, and returns whether they pass."""
    verdicts = [verdict for _, verdict in results]
    print(f"{len(verdicts):5} cases, by {'three users' if users.SEVERAL else 'one user'}, with")
    print_counts(trait for case, _ in results for trait in case.traits())
    kinds = collections.Counter(verdict.kind for verdict in verdicts)
    for kind, heading in HEADINGS.items():
        print(f"{kinds[kind]:5} {heading}")
        print_counts(v.reason for v in verdicts if v.kind == kind and v.reason)
    print("against the plain job, the flagged one had")
    print_counts(note for verdict in verdicts for note in verdict.notes)
    judged = kinds["best"] + kinds["miss"] + kinds["late"]
    if judged:
        started = judged + kinds["untouched"] + kinds["limited"]
        print(f"best nodes: {kinds['best'] / judged:.1%} of the {judged} under no rule")
        print(f"one pass later: {kinds['late'] / started:.1%} of the {started} that started")
    if failed := sorted(case.seed for case, verdict in results if verdict.kind in FAILURES):
        print("failed seeds:", *failed)
    return not failed and kinds["best"] >= LEAST_BEST_SHARE * judged


def main():
    run = Run(parse_arguments())
    os.umask(0o022)  # each sandbox sets and restores it, which is not safe among threads
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: rig.STOP.set())
    try:
        finished = run.run()
    finally:
        passed = report(run.results)
    return 0 if finished and passed else 1
