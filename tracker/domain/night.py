"""What is known about one night: the input of its headline, its gate and its comment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from tracker.domain.comparison import Difference
from tracker.domain.decisions import Decision
from tracker.domain.hosts import ODD_HOST
from tracker.domain.incidents import AffectedSeries, Incident, Levels
from tracker.domain.metrics import Metric
from tracker.domain.outputs import Unrepeatable
from tracker.domain.packages import night_of
from tracker.domain.reasons import Reason
from tracker.domain.results import WHEELS, Case, Result, Run, Status, Testbed
from tracker.domain.sensitivity import Sight, Unseen
from tracker.domain.series import Place, SeriesKey
from tracker.domain.work import CountChange

WHEEL_STOPPED_AFTER_DAYS = 7  # PyTorch's nightly builds often fail for a few days.


@dataclass(frozen=True)
class Previous:
    value: float
    sha: str


@dataclass(frozen=True)
class Trend:
    difference: Difference  # of tonight's last point from its baseline
    recent: tuple[float | None, ...]  # None where the case failed


class Stack(NamedTuple):
    """The active regressions of one series, where it has several."""

    key: SeriesKey
    steps: Sequence[tuple[Incident, AffectedSeries]]  # the oldest first

    @property
    def total(self) -> Levels:
        """From the level before the first step, which is the series' baseline, to that after the last."""
        return Levels(self.steps[0][1].levels.before, self.steps[-1][1].levels.after)

    @property
    def size(self) -> float:
        return abs(Difference(*self.total).change or 1)


@dataclass(frozen=True)
class Derived:
    """A ratio to another case, or the share of the GPU's memory that is left."""

    case: str
    name: str  # empty for the memory that is left
    value: float
    minimum: float | None

    @property
    def falls_short(self) -> bool:
        return self.minimum is not None and self.value < self.minimum


@dataclass(frozen=True)
class Silent:
    """A testbed whose run is overdue."""

    testbed: str
    last_night: date
    is_new: bool  # This is the first night that shows it.


@dataclass(frozen=True)
class Gaps:
    nights: tuple[date, ...] = ()  # with no run, just before this one
    cases: tuple[str, ...] = ()  # that usually run, and are not in tonight's runs at all
    lost_baselines: tuple[str, ...] = ()  # cases whose hardware or definition changed
    decoders: tuple[tuple[str, str], ...] = ()  # the last JPEG decoder and tonight's, where they differ
    misdated: tuple[date, ...] = ()  # nights dated so far ahead that they are set aside
    cases_by_testbed: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the same as `cases`
    silent: tuple[Silent, ...] = ()


@dataclass(frozen=True)
class Night:
    """One night as it was judged. The headline, the notes and the gate read nothing else."""

    night: date
    line: str
    runs: tuple[Run, ...]  # one for each commit and testbed; only a `NightReport` has their results
    # The results that did not simply pass: they failed, were not measured, or cannot be trusted.
    unusual: tuple[tuple[Testbed, Result], ...]
    has_passes: bool  # whether there are any others
    measured: int  # the cases that have figures
    unjudged: tuple[str, ...]  # those of them with too few earlier points
    is_judged: bool  # whether any has enough
    worse: Mapping[SeriesKey, Difference]  # the series with a point that is worse than its baseline
    worse_earlier: frozenset[SeriesKey]  # those of them that are no longer so at the night's last commit
    incidents: tuple[Incident, ...]  # in every state; each stays the same object until it changes
    changed: frozenset[int]  # the ids of those that changed on this night
    derived: tuple[Derived, ...]
    gaps: Gaps
    decisions: tuple[Decision, ...]  # that were made on this night, or took results out of it
    counts: tuple[CountChange, ...]  # that moved tonight
    unrepeatable: tuple[Unrepeatable, ...]
    # For each testbed that has GPUs, or had them, and measured none of its GPU cases: the causes.
    idle_gpus: Mapping[str, Sequence[Reason]]
    repo_url: str
    has_several_testbeds: bool  # lately, so that whatever speaks of a case must name its testbed
    sight: Sight
    # For each testbed whose figures were scaled: how much slower tonight's host is than its usual one.
    host_slowdowns: Mapping[str, float]

    @property
    def has_results(self) -> bool:
        return self.measured > 0

    def having(self, *statuses: Status) -> list[Result]:
        """The unusual results that ended in one of these ways."""
        return [result for _, result in self.unusual if result.status in statuses]

    @property
    def failures(self) -> list[tuple[Testbed, Result]]:
        return [(testbed, result) for testbed, result in self.unusual if result.status.is_failure]

    @property
    def odd_hosts(self) -> set[str]:
        """The testbeds whose host was slower than any before it. The whole pool may have become slower."""
        return {testbed.name for testbed, result in self.unusual if ODD_HOST in result.details}

    @property
    def stopped_wheels(self) -> list[date]:
        """The dates of nightly wheels that should have been replaced long ago."""
        nights = (
            night_of(run.environment.get("torch", "")) for run in self.runs if WHEELS in run.environment
        )
        return sorted(
            {each for each in nights if each and (self.night - each).days > WHEEL_STOPPED_AFTER_DAYS}
        )

    @cached_property
    def worse_without_incident(self) -> list[SeriesKey]:
        """Series with a point tonight that is worse than its baseline, though no regression holds them."""
        return [key for key in self.worse if key not in self._held]

    @cached_property
    def too_noisy(self) -> list[Unseen]:
        """A series for each case that is too noisy to judge, unless it has shown a change all the same."""
        unseen = (
            each for each in self.sight.too_noisy if each.key not in self._held and each.key not in self.worse
        )
        by_case: dict[tuple[Testbed, Case], Unseen] = {}
        for each in sorted(unseen, key=lambda each: not each.looks_worse):
            by_case.setdefault((each.key.testbed, each.key.case), each)
        return list(by_case.values())

    @cached_property
    def _held(self) -> set[tuple[Testbed, Case, Metric | None]]:
        """The series of the active regressions."""
        return {
            (incident.machine, each.bench_case, each.metric)
            for incident in self.incidents
            if incident.is_active and incident.kind == "regression"
            for each in incident.live
        }

    @cached_property
    def stacks(self) -> list[Stack]:
        """The largest total comes first."""
        steps: dict[SeriesKey, list[tuple[Incident, AffectedSeries]]] = {}
        for incident in self.incidents:
            for each in incident.live if incident.is_active and incident.kind == "regression" else ():
                if each.metric and not each.output:
                    key = SeriesKey(incident.machine, each.bench_case, each.metric)
                    steps.setdefault(key, []).append((incident, each))
        stacks = [Stack(key, sorted(own, key=_when)) for key, own in steps.items() if len(own) > 1]
        return sorted(stacks, key=lambda stack: -stack.size)


def _when(step: tuple[Incident, AffectedSeries]) -> tuple[date, float]:
    """Of two steps on one night, the later begins at the worse level."""
    _, series = step
    assert series.metric is not None
    return series.bad.night, series.metric.sign * series.levels.before


@dataclass(frozen=True)
class NightReport(Night):
    """A night with every figure, for the tables and the hidden lines of its comment."""

    previous: Mapping[tuple[SeriesKey, str], Previous]  # by series and commit
    trends: Mapping[SeriesKey, Trend]
    # The points around each step of tonight's new regressions, by the incident's id and the series.
    around: Mapping[tuple[int, SeriesKey], Sequence[tuple[Place, float]]]
    site_url: str
    records: tuple[dict[str, object], ...]  # the incidents, as the hidden lines carry them
    retracted: tuple[Incident, ...] = ()  # those of tonight's that were withdrawn later, as they are now
