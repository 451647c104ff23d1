"""How two figures differ, and how two commits do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from tracker.domain import reasons
from tracker.domain.findings import Profiles
from tracker.domain.incidents import Incident
from tracker.domain.metrics import Metric
from tracker.domain.net import Fate, Net
from tracker.domain.outputs import Degree, Divergence, Output, Tolerance, Unrepeatable
from tracker.domain.packages import PackageChange
from tracker.domain.reasons import Reason
from tracker.domain.results import UNMEASURED, Revision, Status, Testbed

Word = Literal["worse", "same", "better"]
Verdict = Literal["slower", "faster", "same", "unsure"]  # of trials that were made in turns


@dataclass(frozen=True, slots=True)
class Difference:
    """A figure against its baseline, or against that of another commit. Either of the two may be absent."""

    before: float | None = None
    after: float | None = None
    verdict: Word | None = None  # None if too little is known to say whether it counts

    @property
    def change(self) -> float | None:
        """As a share of the figure before. A change from zero has none."""
        if not self.before or self.after is None:
            return None
        return (self.after - self.before) / abs(self.before)

    @property
    def has_moved(self) -> bool:
        return self.verdict in ("worse", "better")


@dataclass(frozen=True)
class ComparedOutput:
    """What two commits compute, as the loss or the digest has it."""

    base: Output  # of its first trial
    head: Output
    size: float  # their largest gap, as a share of the loss
    tolerance: Tolerance
    degree: Degree | None  # None until there are enough trials to know what chance does
    is_identical: bool  # in every trial of both
    unrepeatable: Unrepeatable | None
    divergence: Divergence | None = None


@dataclass(frozen=True)
class Compared:
    """One metric of one case at two commits. A case with no figures has one of these, with no metric."""

    case: str
    base_status: Status
    head_status: Status
    metric: Metric | None = None
    difference: Difference = Difference()
    testbed: str = ""  # of stored results
    # The rest is set only if the two commits were measured in turns.
    interval: tuple[float, float] | None = None  # of head less base, with a chance of 95%
    trials: int = 0
    reason: Reason = reasons.NONE
    profiles: Profiles | None = None  # that say why it is worse
    output: ComparedOutput | None = None

    @property
    def is_unsure(self) -> bool:
        return self.metric is not None and self.difference.verdict is None

    @property
    def is_loss(self) -> bool:
        return self.difference.verdict == "worse" or self.is_newly_failing

    @property
    def is_newly_failing(self) -> bool:
        return self.head_status.is_failure and self.base_status is Status.OK

    @property
    def is_left_out(self) -> bool:
        """The time ran out before it, or only the base can run it. A new case is not left out."""
        return self.head_status in UNMEASURED and self.base_status in (Status.OK, Status.MISSING)


@dataclass(frozen=True)
class Comparison:
    """Two commits that were measured in turns."""

    base: Revision
    head: Revision
    rows: tuple[Compared, ...]
    repo_url: str
    testbed: Testbed
    benchmark_files: tuple[str, ...] = ()  # those of the benchmarks themselves that differ
    packages: tuple[PackageChange, ...] = ()
    merge_base: str = ""  # It is set only if `base` has commits that `head` lacks.
    part: tuple[str, ...] = ()  # what chose the cases, if they are not all that there are

    @property
    def is_settled(self) -> bool:
        """Whether something was measured, no case was left out, and every figure has a clear verdict."""
        figures = [row for row in self.rows if row.metric]
        return bool(figures) and not any(row.is_unsure for row in figures) and not self.left_out

    @property
    def left_out(self) -> list[str]:
        return [row.case for row in self.rows if row.is_left_out]

    @property
    def losses(self) -> list[Compared]:
        return [row for row in self.rows if row.is_loss]


@dataclass(frozen=True)
class Release:
    """A tag, a branch or a commit."""

    name: str
    sha: str  # of the nearest commit that was measured
    distance: int = 0  # in commits, from the release to that one


@dataclass(frozen=True)
class Day:
    name: str
    night: date  # the last one with results, up to that day


@dataclass(frozen=True)
class Summary:
    old: Release | Day
    new: Release | Day
    rows: Sequence[Compared]
    net: Net
    incidents: Sequence[tuple[Fate, Incident]]  # the oldest first
    repo_url: str
