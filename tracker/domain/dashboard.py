"""All nights at once, by case: the input of the dashboard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tracker.domain.incidents import Differences
from tracker.domain.metrics import Metric
from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Revision, Status


@dataclass(frozen=True)
class CommitNight:
    """One commit on one night. A `stop` is the index of one of these in `DashboardData.stops`."""

    night: date
    revision: Revision
    branch: str = ""  # empty for the tracked one


@dataclass(frozen=True)
class MetricHistory:
    """One metric of one case, on the tracked branch."""

    metric: Metric
    stops: Sequence[int] = ()
    values: Sequence[float] = ()
    baselines: Sequence[float] = ()  # NaN where there is none
    widths: Sequence[float] = ()  # of the noise band, to either side
    verdicts: str = ""  # for each point, a mark as analysis/grid.py lists them
    breaks: Sequence[int] = ()  # the points at which the hardware or the case's definition changed
    band: tuple[float, float] | None = None  # its usual width: a share of the level, and a least amount
    marks: str = ""  # for each night; like `verdicts`, empty if the metric is not watched


class UnusableResult(NamedTuple):
    """A result with no figures that can be trusted."""

    stop: int
    status: Status  # `ok` where it was disturbed
    reason: Reason


class CaseAtCommit(NamedTuple):
    """A case at one commit."""

    status: Status
    era: int  # figures compare only within one: it changes with the hardware or the case's definition
    values: Sequence[float]  # for each of the case's metrics, or NaN


@dataclass(frozen=True)
class CaseHistory:
    """One case on one testbed, through every change of hardware or definition."""

    testbed: str
    case: Case  # as it last was
    tracks: Sequence[MetricHistory]
    lapses: Sequence[UnusableResult]
    changes: Sequence[tuple[int, Differences]]  # in its environment, by stop
    marks: str  # how it ended on each night
    standings: Mapping[str, CaseAtCommit]  # by commit


@dataclass(frozen=True)
class DashboardData:
    nights: Sequence[date]  # of the tracked branch
    stops: Sequence[CommitNight]  # the tracked branch's in order, then the others'
    chronicles: Sequence[CaseHistory]
    environments: Mapping[str, Mapping[str, Mapping[str, str]]]  # by commit and testbed
