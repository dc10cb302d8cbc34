"""One case: a cluster, a load and a job that all follow from its seed, and its verdict."""

import dataclasses
import re

from . import harm, oracle
from .jobs import draw_job
from .loads import draw_load
from .rig import GRACE_SECONDS, SLACK_SECONDS
from .sites import draw_site

CASES_PER_SITE = 10
CASES_PER_LOAD = 5
# The manual's "Untouched" list, by a phrase of each reason. Any other reason is a miss.
UNTOUCHED = {
    "range of nodes": "a range of nodes",
    "several partitions": "several partitions",
    "its own --exclude": "an array with its own --exclude",
    "counts nodes by feature": "a constraint that counts nodes",
    "lay out tasks unevenly": "unlike nodes that Slurm would fill unevenly",
    "would split a core": "a step whose tasks would split cores",
    "belong together": "an array whose tasks each need related nodes",
}
PIN_FIELDS = {"nodelist": "ReqNodeList", "pool": "ExcNodeList"}


@dataclasses.dataclass
class Verdict:
    kind: str  # harm, miss, best, untouched, waits or rejected
    reason: str = ""
    evidence: str = ""


class Case:
    def __init__(self, seed):
        self.seed = seed
        self.site = draw_site(seed // CASES_PER_SITE)
        self.load = draw_load(seed // CASES_PER_LOAD, self.site)
        self.job = draw_job(seed, self.site, self.load)

    def command(self):
        job = self.job
        return " ".join([job.client, f"--prefer-power={job.profile}", *job.arguments()])

    def describe(self):
        load = self.load
        lines = self.site.conf() + (self.site.topology() if self.site.switches else [])
        lines += [f"running: {' '.join(options)}" for options in load.jobs]
        lines += [f"drained: {name}" for name in load.drained]
        lines += [f"reserved from {load.reservation_start}: {name}" for name in load.reserved]
        return "\n".join(lines)

    def run(self, rig):
        rig.set_load(self.load)
        plain = rig.submit(self.job)
        if not plain.accepted:  # such a job shows little, so it gets one more draw
            self.job = draw_job(f"{self.seed} again", self.site, self.load)
            plain = rig.submit(self.job)
        patience = GRACE_SECONDS + SLACK_SECONDS if plain.ran else 0
        flag = f"--prefer-power={self.job.profile},explain"
        flagged = rig.submit(self.job, flag, patience=patience)
        verdict = self.judge(rig, plain, flagged)
        verdict.evidence = summary("plain", plain) + summary("flagged", flagged) + verdict.evidence
        return verdict

    def judge(self, rig, plain, flagged):
        if harms := list(harm.find(self, plain, flagged)):
            return Verdict("harm", "; ".join(harms))
        if not flagged.ran or flagged.preempted:
            return Verdict("waits" if plain.accepted else "rejected")
        told = re.search(r"prefer-power: (?:outcome:|job left) +(.*)", flagged.messages)
        outcome = told[1] if told else "unchanged: the plugin said nothing"
        if outcome.startswith("untouched"):
            for phrase, reason in UNTOUCHED.items():
                if phrase in outcome:
                    return Verdict("untouched", reason)
            if "on one switch" in outcome and not oracle.fits_one_switch(rig, self, flagged):
                return Verdict("untouched", "a job that must span switches")
        if outcome.startswith(("untouched", "unchanged")) and "no weaker node" not in outcome:
            return Verdict("miss", re.sub(r"n\[[\d,-]+\]|n\d", "NODES", outcome))
        pin = PIN_FIELDS.get(re.match(r"\w+", outcome)[0])
        if pin and any(record[pin] == "(null)" for record in flagged.records):
            return Verdict("miss", "the pin held the job back until it was released")
        if better := oracle.find_better(rig, self, flagged):
            return Verdict("miss", "better nodes were free", summary("better", better))
        return Verdict("best", re.match(r"\w+", outcome)[0])


def summary(title, trial):
    places = [
        f"{record['NodeList']} ({record['NumCPUs']} CPUs, {record['Partition']})"
        for record in trial.records
    ]
    fate = ", ".join(places) or ("waits" if trial.accepted else "rejected")
    return "".join([f"{title}: {fate}\n", *(f"  {line}\n" for line in trial.messages.splitlines())])
