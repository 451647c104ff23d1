"""What is known about one night: the input of its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from tracker.domain.decisions import Decision
from tracker.domain.incidents import Incident
from tracker.domain.outputs import OutputChange
from tracker.domain.packages import night_of
from tracker.domain.reasons import Reason
from tracker.domain.results import WHEELS, Run
from tracker.domain.series import SeriesKey
from tracker.domain.work import CountChange

Word = Literal["worse", "same", "better"]
WHEEL_STOPPED_AFTER_DAYS = 7  # PyTorch's nightly builds often fail for a few days.


@dataclass(frozen=True)
class Previous:
    value: float
    sha: str


@dataclass(frozen=True)
class Trend:
    baseline: float | None
    recent: tuple[float | None, ...]  # None where the case failed
    judged: bool  # it has enough points for a change to be seen
    nights: tuple[date, ...] = ()  # of the recent values
    value: float | None = None  # the point of tonight that the baseline is for
    verdict: Word = "same"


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
class NightReport:
    night: date
    runs: tuple[Run, ...]  # one for each commit and testbed
    previous: Mapping[tuple[SeriesKey, str], Previous] = field(default_factory=dict)  # by series and commit
    trends: Mapping[SeriesKey, Trend] = field(default_factory=dict)
    incidents: tuple[Incident, ...] = ()  # in every state
    derived: tuple[Derived, ...] = ()
    gaps: Gaps = Gaps()
    decisions: tuple[Decision, ...] = ()  # that were made on this night, or took results out of it
    line: str = ""
    counts: tuple[CountChange, ...] = ()  # that moved tonight
    outputs: tuple[OutputChange, ...] = ()
    # For each testbed that has GPUs, or had them, and measured none of its GPU cases: the causes.
    idle_gpus: Mapping[str, Sequence[Reason]] = field(default_factory=dict)
    repo_url: str = ""
    site_url: str = ""
    records: tuple[dict[str, object], ...] = ()  # the incidents, as the hidden lines carry them
    retracted: tuple[Incident, ...] = ()  # those of tonight's that were withdrawn later, as they are now

    @property
    def has_results(self) -> bool:
        return any(result.points for run in self.runs for result in run.results)

    @property
    def is_judged(self) -> bool:
        return any(trend.judged for trend in self.trends.values())

    @property
    def new_outputs(self) -> list[str]:
        """The cases whose output changed, without those whose output always does."""
        return sorted({each.case for each in self.outputs if not each.is_habit})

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
        held = {
            (incident.machine, each.bench_case, each.metric)
            for incident in self.incidents
            if incident.is_active and incident.kind == "regression"
            for each in incident.live
        }
        return [key for key, trend in self.trends.items() if trend.verdict == "worse" and key not in held]
