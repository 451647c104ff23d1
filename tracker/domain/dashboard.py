"""All nights at once, by branch, case, night and commit: the input of the dashboard.

A *track* is one metric of one case. Tracks are numbered through all the cases, in their order.
A *form* is a case on certain hardware and with a certain definition. Figures compare only within one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tracker.domain.decisions import Decision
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
    branch: int  # an index of `DashboardData.branches`


@dataclass(frozen=True)
class MetricHistory:
    """One metric of one case, on one branch. Each point is judged as it was on its own night."""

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
class ShownCase:
    """One name on one testbed, through every change of hardware or definition."""

    testbed: str
    case: Case  # as it last was
    family: str
    metrics: Sequence[Metric]  # one for each of its tracks
    suite_order: Sequence[str]  # of its metrics, where its suite gives one


@dataclass(frozen=True)
class CaseHistory:
    """One case's results on one branch."""

    tracks: Sequence[MetricHistory]
    lapses: Sequence[UnusableResult]
    exclusions: Sequence[tuple[int, Decision]]  # by stop
    changes: Sequence[tuple[int, Differences]]  # in its environment, by stop
    marks: str  # how it ended on each night


class NightFigures(NamedTuple):
    values: Column  # for each track: the figure of the night's last commit, or else an earlier one, or NaN
    baselines: Column  # for each track: NaN unless the night has a figure and a baseline
    verdicts: str  # for each track: the mark of that figure, if it is the night's own
    series: Column  # those that have a level for a net change
    levels: Column


@dataclass(frozen=True)
class BranchData:
    nights: Sequence[Night]
    start: date  # of a net change that would reach back further than the nights
    fork: int  # It goes on from the main branch's stops before this one.
    cases: Mapping[int, CaseHistory]  # by the case's number, for those that it has
    figures: Sequence[NightFigures]  # for each night


class CommitFigures(NamedTuple):
    """Each column has an item for each series that has a figure at one commit."""

    series: Column
    values: Column
    positions: Column  # in the main branch's order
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


class Stretch(NamedTuple):
    """The positions at which one change of a curve holds."""

    first: int
    end: int | None  # It is None if the change has lasted.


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
    curves: Mapping[int, Sequence[Stretch]]  # for each series that is judged by its curves: their changes
    refuted: Sequence[Refuted]
    gone: Mapping[int, int]  # for each case that the main branch no longer measures, its last stop


@dataclass(frozen=True)
class DashboardData:
    branches: Sequence[BranchData]  # the main one first
    stops: Sequence[CommitNight]  # of all branches, as a chart draws them
    cases: Sequence[ShownCase]
    commits: Iterable[CommitResults]  # in the order of their first stops; it can be read only once
    comparing: Comparing
    events: Mapping[int, Sequence[tuple[date, str]]]  # by the incident's id
