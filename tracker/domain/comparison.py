"""What measuring two commits in turns showed."""

from dataclasses import dataclass
from typing import Literal

from tracker.domain import reasons
from tracker.domain.metrics import Metric
from tracker.domain.packages import PackageChange
from tracker.domain.reasons import Reason
from tracker.domain.results import Revision, Status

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


@dataclass(frozen=True)
class Comparison:
    base: Revision
    head: Revision
    rows: tuple[Compared, ...]
    repo_url: str
    benchmark_files: tuple[str, ...] = ()  # those of the benchmarks themselves that differ
    packages: tuple[PackageChange, ...] = ()
