"""The net change between two dates or releases, and what became of the incidents between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tracker.domain.metrics import Better

Fate = Literal["lost", "accepted", "won_back", "gained"]

NOTABLE = 0.02  # A smaller net change is called neither worse nor better.


class NetChange(NamedTuple):
    """One metric of one suite or family of cases."""

    testbed: str
    family: str
    metric: str
    better: Better
    cases: int
    ratio: float  # of the second end to the first, as the geometric mean of the cases

    @property
    def worsening(self) -> float:
        """As a share. It is negative for a gain."""
        return self.ratio - 1 if self.better == "lower" else 1 - self.ratio


class CaseName(NamedTuple):
    testbed: str
    case: str


@dataclass(frozen=True)
class Net:
    changes: Sequence[NetChange]  # the worst first
    # These cases are in none of the means.
    came: Sequence[CaseName]
    went: Sequence[CaseName]
    unlike: Sequence[CaseName]  # Both ends have them, but on other hardware or with another definition.
    has_several_testbeds: bool
