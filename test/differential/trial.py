"""What became of one submission."""

import dataclasses
import itertools
import re

from sandbox.nodes import expand


@dataclasses.dataclass
class Trial:
    records: list  # from scontrol, one for each allocation that started
    starts: list  # when each did
    accepted: bool
    ran: bool  # for an array, as many tasks as may
    preempted: int
    tasks: int  # that srun's step ran
    status: int | None  # the client's; None if it had to be killed
    messages: str
    plans: dict  # that backfill made for others while it waited

    @property
    def allocations(self):
        return [expand(record["NodeList"]) for record in self.records]

    @property
    def nodes(self):
        return sorted(set(itertools.chain(*self.allocations)))

    @property
    def node_count(self):
        return max(map(len, self.allocations))

    @property
    def partitions(self):
        return sorted({record["Partition"] for record in self.records})

    @property
    def gpu_types(self):
        """Those that it was given, with "" for untyped ones."""
        given = ",".join(record.get("JOB_GRES", "") for record in self.records)
        return set(re.findall(r"gpu:(?:([a-z]\w*):)?[1-9]", given))

    def passes_after(self, other):
        """For arrays, of the task that is furthest behind its counterpart."""
        pairs = zip(self.starts, other.starts)
        return max((mine.passes_after(theirs) for mine, theirs in pairs), default=0)

    def is_behind(self, other):
        return len(self.records) < len(other.records) or self.passes_after(other) > 0

    def describe(self, title):
        places = [
            f"{record['NodeList']} ({record['NumCPUs']} CPUs, {record['Partition']}, "
            f"GRES {record.get('JOB_GRES')})"
            for record in self.records
        ]
        fate = "waits" if self.accepted else "rejected"
        if places:
            fate = f"{', '.join(places)}, {self.starts[-1]}"
        return "".join(
            [f"{title}: {fate}\n", *(f"  {line}\n" for line in self.messages.splitlines())]
        )
