"""All nights at once, by case, by night and by commit: the input of the dashboard.

A *track* is one metric of one case. Tracks are numbered through all the cases, in their order.
A *form* is a case on certain hardware and with a certain definition. Figures compare only within one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tracker.domain.incidents import Differences
from tracker.domain.metrics import Metric
from tracker.domain.night import Night
from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Result, Revision, Run, Status

Column = NDArray[Any]


@dataclass(frozen=True)
class CommitNight:
    """One commit on one night. A `stop` is the index of one of these in `DashboardData.stops`."""

    night: date
    revision: Revision
    branch: str = ""  # empty for the tracked one


@dataclass(frozen=True)
class MetricHistory:
    """One metric of one case, on the tracked branch. Each point is judged as it was on its own night."""

    metric: Metric
    stops: Column
    values: Column
    baselines: Column  # NaN where there is none
    widths: Column  # of the noise band, to either side
    breaks: Sequence[int]  # the points at which the hardware or the case's definition changed
    verdicts: str  # for each point, a mark as analysis/dashboard/cases.py lists them
    marks: str  # for each night; like `verdicts`, empty if the metric is not watched


class UnusableResult(NamedTuple):
    """A result with no figures that can be trusted."""

    stop: int
    status: Status  # `ok` where it was disturbed
    reason: Reason


@dataclass(frozen=True)
class CaseHistory:
    """One case on one testbed, through every change of hardware or definition."""

    testbed: str
    case: Case  # as it last was
    tracks: Sequence[MetricHistory]
    lapses: Sequence[UnusableResult]
    changes: Sequence[tuple[int, Differences]]  # in its environment, by stop
    marks: str  # how it ended on each night
    suite_order: Sequence[str]  # of its metrics, where its suite gives one


class NightFigures(NamedTuple):
    values: Column  # for each track: the night's figure, or else the last one before it, or NaN
    baselines: Column  # for each track: NaN unless the night has a figure and a baseline


class CommitFigures(NamedTuple):
    """Each column has an item for each series that has a figure at one commit."""

    series: Column
    values: Column
    positions: Column  # in the tracked branch's order
    up: Column  # This and the next two are as in the judge's `Bands`.
    down: Column
    is_ratio: Column
    floors: Column  # indices of `Comparing.floors`


class CommitResults(NamedTuple):
    sha: str
    runs: Sequence[Run]  # without their results
    forms: Column
    outcomes: Column  # for each of those forms, an index of `Comparing.outcomes`
    figures: CommitFigures


class Step(NamedTuple):
    """A place where an incident began or ended in one series."""

    series: int
    position: int
    half: float  # of its size


class Refuted(NamedTuple):
    """A figure that measuring again, or a person, has found false."""

    sha: str
    series: int
    incident: int


class Comparing(NamedTuple):
    """What the comparisons of all commits share."""

    cases: Column  # for each form
    hardware: Sequence[str]  # for each form
    forms: Sequence[int]  # for each series
    tracks: Column  # for each series
    outcomes: Sequence[Result]  # with no case or points
    floors: Sequence[tuple[float, float, float]]  # as in `floors.Threshold`
    steps: Sequence[Step]
    refuted: Sequence[Refuted]


@dataclass(frozen=True)
class DashboardData:
    nights: Sequence[Night]  # of the tracked branch
    stops: Sequence[CommitNight]  # the tracked branch's in order, then the others'
    cases: Sequence[CaseHistory]
    figures: Sequence[NightFigures]  # for each night
    commits: Iterable[CommitResults]  # in the order of their first stops; it can be read only once
    comparing: Comparing
    events: Mapping[int, Sequence[tuple[date, str]]]  # by the incident's id
