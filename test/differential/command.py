"""Runs cases on several clusters side by side, and reports."""

import argparse
import collections
import concurrent.futures
import itertools
import os
import sys
import textwrap

from sandbox import SandboxError

from . import rig
from .case import CASES_PER_SITE, Case, Verdict

# The aim is 99%. A run of 200 cases may fall short of that by chance, but not by this much.
LEAST_BEST_SHARE = 0.96
HEADINGS = {
    "best": "got the best nodes",
    "miss": "missed the best nodes",
    "untouched": "on the Untouched list",
    "waits": "had to wait or preempt, as without the flag",
    "rejected": "rejected, as without the flag",
    "harm": "HARMED",
}


def parse_arguments():
    parser = argparse.ArgumentParser(
        description="Submits random jobs to real daemons without and with --prefer-power."
    )
    parser.add_argument("seeds", nargs="*", type=int, help="replay these cases, in full detail")
    parser.add_argument("--cases", type=int, default=200, help="how many to run (200)")
    parser.add_argument("--first", type=int, default=0, help="the first one's seed (0)")
    parser.add_argument("--clusters", type=int, default=10, help="how many at a time (10)")
    return parser.parse_args()


def show(case, verdict, detailed):
    details = f"{case.command()}\n{verdict.evidence}"
    details += case.describe() if detailed else f"replay: {sys.argv[0]} {case.seed}"
    heading = f"seed {case.seed}: {verdict.kind}: {verdict.reason}"
    print(f"{heading}\n{textwrap.indent(details, '    ')}\n", end="", flush=True)


def run_site(cases, detailed):
    """A case that breaks the cluster is a harm, and the next one gets a new cluster."""
    verdicts = []
    while len(verdicts) < len(cases):
        with rig.start(cases[0].site) as running:
            for case in cases[len(verdicts) :]:
                try:
                    verdict = case.run(running)
                except SandboxError as error:
                    verdict = Verdict("harm", str(error))
                if not running.cluster.pid("controller"):
                    verdict = Verdict("harm", "slurmctld died", verdict.evidence)
                verdicts.append(verdict)
                if detailed or verdict.kind in ("harm", "miss"):
                    show(case, verdict, detailed)
                if verdict.kind == "harm":
                    break
    return verdicts


def report(verdicts):
    """Prints the figures, and returns whether they pass."""
    kinds = collections.Counter(verdict.kind for verdict in verdicts)
    print(f"{len(verdicts):5} cases")
    for kind, heading in HEADINGS.items():
        print(f"{kinds[kind]:5} {heading}")
        reasons = collections.Counter(v.reason for v in verdicts if v.kind == kind and v.reason)
        for reason, count in reasons.most_common():
            print(f"{count:11} {reason}")
    judged = kinds["best"] + kinds["miss"]
    if judged:
        started = judged + kinds["untouched"]
        print(f"best nodes: {kinds['best'] / judged:.1%} of the {judged} outside the list")
        print(f"Untouched list: {kinds['untouched'] / started:.1%} of the {started} that started")
    return not kinds["harm"] and kinds["best"] >= LEAST_BEST_SHARE * judged


def main():
    arguments = parse_arguments()
    os.umask(0o022)  # each sandbox sets and restores it, which is not safe among threads
    seeds = sorted(arguments.seeds) or range(arguments.first, arguments.first + arguments.cases)
    sites = itertools.groupby(map(Case, seeds), lambda case: case.seed // CASES_PER_SITE)
    pool = concurrent.futures.ThreadPoolExecutor(arguments.clusters)
    try:
        runs = [pool.submit(run_site, list(cases), bool(arguments.seeds)) for _, cases in sites]
        verdicts = [verdict for run in runs for verdict in run.result()]
    finally:
        pool.shutdown(cancel_futures=True)
    return 0 if report(verdicts) else 1
