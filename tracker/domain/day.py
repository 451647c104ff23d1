"""What is known about one night: the input of its report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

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
class Day:
    night: date
    runs: tuple[Run, ...]  # one for each commit and testbed
    previous: Mapping[tuple[SeriesKey, str], Previous] = field(default_factory=dict)  # by series and commit
