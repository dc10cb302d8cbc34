"""One case: a cluster, a load and a job that all follow from its seed, and its verdict."""

import dataclasses
import random
import re

from . import harm, limits, oracle
from .jobs import draw_job
from .loads import draw_load
from .schedule import PASS_SECONDS
from .sites import draw_site

CASES_PER_SITE = 10
CASES_PER_LOAD = 5
# Enough to see a job start that was released only at the end of the default grace period.
MOST_PASSES = 7
# On a busy machine a job can arrive so late that backfill sees it before the main scheduler.
MOST_TRIES = 3
# Kinds of request that the manual says are left alone. Under any other rule the oracle decides.
UNTOUCHED = (
    *("own-nodes", "node-range", "node-count", "complex-request", "related-nodes"),
    *("partition-list", "partition-list-queued", "first-partition-full", "unlike-partitions"),
    *("uneven-tasks", "order-uneven-tasks", "array-spans-nodes"),
    *("step-may-hang", "step-may-fail"),
)
PIN_FIELDS = {"nodelist": "ReqNodeList", "pool": "ExcNodeList"}


@dataclasses.dataclass
class Verdict:
    kind: str  # a key of command.HEADINGS
    reason: str = ""
    evidence: str = ""
    notes: list = dataclasses.field(default_factory=list)  # counted apart from the kind


def told(trial, topic):
    found = re.search(rf"prefer-power: {topic} +(.*)", trial.messages)
    return found[1] if found else ""


def outcome(trial):
    """How the plugin says that it placed the job, and for an untouched one the rule's id."""
    line = told(trial, "(?:outcome:|job left)") or "unchanged: the plugin said nothing"
    line = re.sub(r"^partitions \S+; (otherwise )?", "", line)
    rule = re.fullmatch(r"untouched: .* \[([\w-]+)\]", line)
    return re.match(r"\w+", line)[0], rule[1] if rule else ""


class Case:
    def __init__(self, seed, queue_share):
        self.seed = seed
        self.site = draw_site(seed // CASES_PER_SITE)
        self.load = draw_load(seed // CASES_PER_LOAD, self.site, queue_share)
        self.job = draw_job(seed, self.site, self.load)
        self.unseen = bool(self.load.queue) and random.Random(f"unseen {seed}").random() < 0.25

    @property
    def partitions(self):
        return self.job.names("partition") or ["main"]

    def traits(self):
        traits = {
            "a queue": self.load.queue,
            "a waiting job that backfill had not seen": self.unseen,
            "accounting limits": self.site.limits,
            "preemption": "PreemptMode=CANCEL" in self.site.settings,
            "topology/tree": self.site.switches,
            "priority/multifactor": "PriorityType=priority/multifactor" in self.site.settings,
        }
        return [name for name, present in traits.items() if present]

    def command(self):
        job = self.job
        return " ".join([job.client, f"--prefer-power={job.profile}", *job.arguments()])

    def describe(self):
        site, load = self.site, self.load
        lines = site.conf() + (site.topology() if site.switches else [])
        if site.limits:
            lines.append(f"the job's QOS: {' '.join(site.limits.qos)}")
            lines.append(f"the job's account: {' '.join(site.limits.account)}")
        lines += [f"running: {' '.join(options)}" for options in load.jobs]
        lines += [f"waiting: {' '.join(options)}" for options in load.queue]
        lines += ["backfill has not seen the last waiting job"] * self.unseen
        lines += [f"drained: {name}" for name in load.drained]
        lines += [f"reserved from {load.reservation_start}: {name}" for name in load.reserved]
        return "\n".join(lines)

    def run(self, rig):
        rig.set_load(self.load)
        rig.await_pass()
        plain = rig.submit(self.job)
        # A job that does not start shows little, so most get one more draw.
        if not plain.accepted or (not plain.ran and self.seed % 3):
            self.job = draw_job(f"{self.seed} again", self.site, self.load)
            rig.await_pass()
            plain = rig.submit(self.job)
        flag = f"--prefer-power={self.job.profile},explain"
        for _ in range(MOST_TRIES):
            # Only the plugin goes by what backfill has planned. Slurm plans anew in each pass.
            rig.await_plan(self.unseen)
            plans = rig.plans()
            flagged = rig.submit(self.job, flag, passes=MOST_PASSES if plain.records else 1)
            if not flagged.passes_after(plain) or rig.schedule.latest.delay < PASS_SECONDS / 2:
                break
        # A waiting job can stand aside for a moment (misc_policy_job_runnable_state).
        lucky = False
        if flagged.accepted and flagged.is_behind(plain):
            rig.await_plan(self.unseen)
            second = rig.submit(self.job, passes=MOST_PASSES)
            if lucky := not flagged.is_behind(second):
                plain = second
        verdict = self.judge(rig, plain, flagged, plans | flagged.plans if rig.module else {})
        verdict.notes += ["a later start, which a second plain job had too"] * lucky
        verdict.evidence = plain.describe("plain") + flagged.describe("flagged") + verdict.evidence
        return verdict

    def judge(self, rig, plain, flagged, plans):
        if harms := list(harm.find(self, plain, flagged)):
            return Verdict("harm", "; ".join(harms))
        if not plain.ran or plain.preempted:
            return Verdict("waits" if plain.accepted else "rejected")
        profile = told(flagged, "profile:").partition(" ")[0]  # what `auto` stood for
        if not profile:
            return Verdict("miss", "the plugin named no profile")
        strength = oracle.Strength(rig, self, profile, flagged)
        before, after = (strength.of(trial)[-1] for trial in (plain, flagged))
        if after < before:
            return Verdict("harm", "its slowest node is weaker")
        reserved = harm.reserved_nodes(flagged, plans)
        if rig.module and (harms := list(harm.of_move(plain, flagged, strength, reserved))):
            return Verdict("harm", "; ".join(harms))
        verdict = self.judge_gain(rig, plain, flagged, strength, reserved)
        verdict.notes += harm.drawbacks(self, plain, flagged)
        if after > before:
            verdict.notes.append("a stronger slowest node")
        elif outcome(flagged)[0] in PIN_FIELDS:
            verdict.notes.append("a pin that gained nothing")
        if flagged.partitions != plain.partitions:
            verdict.notes.append("another of its partitions")
        return verdict

    def judge_gain(self, rig, plain, flagged, strength, reserved):
        method, rule = outcome(flagged)
        reason = f"{method} [{rule}]" if rule else method
        pin = PIN_FIELDS.get(method)
        if pin and any(record[pin] == "(null)" for record in flagged.records):
            reason += ", released"
        if flagged.passes_after(plain):
            return Verdict("late", reason)
        # The module keeps this rule also where only Slurm's choice shows that the tasks span nodes.
        if method == "order" and self.job.width > 1 and plain.node_count > 1:
            rule = "array-spans-nodes"
        if rule in UNTOUCHED:
            return Verdict("untouched", rule)
        # A job may keep a reserved node that Slurm gave it, but not one of another task's.
        reserved -= set.intersection(*map(set, plain.allocations))
        job, barred = self.job, reserved | oracle.less_gpu_memory(self, plain)
        better = oracle.find_better(rig, self, job, plain, flagged, strength, barred)
        if not better:
            return Verdict("best", reason)
        # A limit excuses only the nodes that it speaks of, so Slurm is asked again without them.
        for limit in limits.told(flagged):
            if limit == "own-partition":
                job = job.changed(partition=",".join(flagged.partitions))
            barred |= limits.LIMITS[limit](self, plain, flagged, strength)
            better = oracle.find_better(rig, self, job, plain, flagged, strength, barred)
            if not better:
                return Verdict("limited", limit)
        return Verdict("miss", reason, better.describe("better"))
