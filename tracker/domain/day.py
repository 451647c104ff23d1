"""What is known about one night: the input of its report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from tracker.domain.incidents import Incident
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Run, Testbed


class SeriesKey(NamedTuple):
    testbed: Testbed
    case: Case
    metric: Metric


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
class Gaps:
    nights: tuple[date, ...] = ()  # with no run, just before this one
    cases: tuple[str, ...] = ()  # that usually run, and are not in tonight's runs at all
    lost_baselines: tuple[str, ...] = ()  # cases whose hardware or definition changed
    decoders: tuple[tuple[str, str], ...] = ()  # the last JPEG decoder and tonight's, where they differ


@dataclass(frozen=True)
class Day:
    night: date
    runs: tuple[Run, ...]  # one for each commit and testbed
    previous: Mapping[tuple[SeriesKey, str], Previous] = field(default_factory=dict)  # by series and commit
    trends: Mapping[SeriesKey, Trend] = field(default_factory=dict)
    incidents: tuple[Incident, ...] = ()  # in every state
    derived: tuple[Derived, ...] = ()
    gaps: Gaps = Gaps()
    repo_url: str = ""
    site_url: str = ""

    @property
    def has_results(self) -> bool:
        return any(result.points for run in self.runs for result in run.results)
