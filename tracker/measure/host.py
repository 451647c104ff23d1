"""This host, as one of several that may take turns as a testbed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tracker.domain.hosts import MEASURED_ON, HostSpeed
from tracker.domain.results import Case, Result
from tracker.measure.machine import Machine


@dataclass(frozen=True)
class Host:
    name: str = ""  # It is empty under Slurm, where each trial may get another node.
    speeds: dict[Case, HostSpeed] = field(default_factory=dict)  # They are added as they become known.

    @classmethod
    def of(cls, machine: Machine) -> "Host":
        """A container may have one name on any machine, so the cards are a part of it."""
        cards = sorted(gpu.uuid[:12] for gpu in machine.gpus)
        return cls("" if machine.is_remote else " ".join([machine.name, *cards[:1]]))

    def knows(self, case: Case) -> bool:
        return any((each.planned_name, each.identity) == (case.name, case.identity) for each in self.speeds)

    def signed(self, results: Sequence[Result]) -> list[Result]:
        """Each result says where it was measured, and is rid of this host's own speed."""
        if not self.name:
            return list(results)
        named = (replace(each, details={**each.details, MEASURED_ON: self.name}) for each in results)
        return [self.speeds.get(each.case, HostSpeed()).taken_out_of(each) for each in named]
