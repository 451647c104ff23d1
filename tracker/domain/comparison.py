"""What measuring two commits in turns showed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tracker.domain import reasons
from tracker.domain.incidents import Incident
from tracker.domain.metrics import Metric
from tracker.domain.night import Word
from tracker.domain.packages import PackageChange
from tracker.domain.reasons import Reason
from tracker.domain.results import UNMEASURED, Revision, Run, Status, Testbed
from tracker.domain.series import SeriesKey

Verdict = Literal["slower", "faster", "same", "unsure"]


@dataclass(frozen=True)
class Compared:
    """One metric of one case at two commits; or, with no metric, why there is none."""

    case: str
    base_status: Status
    head_status: Status
    metric: Metric | None = None
    base: tuple[float, ...] = ()
    head: tuple[float, ...] = ()
    interval: tuple[float, float] | None = None  # of head less base, with a chance of 95%
    verdict: Verdict = "unsure"
    reason: Reason = reasons.NONE

    @property
    def is_newly_failing(self) -> bool:
        return self.head_status.is_failure and self.base_status is Status.OK

    @property
    def is_left_out(self) -> bool:
        """The time ran out before it, or only the base can run it. A new case is not left out."""
        return self.head_status in UNMEASURED and self.base_status in (Status.OK, Status.MISSING)


@dataclass(frozen=True)
class Comparison:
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
        verdicts = [row.verdict for row in self.rows if row.metric]
        return bool(verdicts) and "unsure" not in verdicts and not self.left_out

    @property
    def left_out(self) -> list[str]:
        return [row.case for row in self.rows if row.is_left_out]

    @property
    def losses(self) -> list[Compared]:
        return [row for row in self.rows if row.verdict == "slower" or row.is_newly_failing]


@dataclass(frozen=True)
class Release:
    name: str
    runs: Sequence[Run]  # of the nearest commit that was measured
    distance: int  # in commits, from the release to that one


@dataclass(frozen=True)
class Summary:
    old: Release
    new: Release
    verdicts: Mapping[SeriesKey, Word]
    incidents: Sequence[Incident]  # that began between the two, and had not ended by the second
    repo_url: str
