"""What names a series and a place in it, and the stored results that series are built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from tracker.domain.decisions import Decision
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Result, Run, Testbed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class CaseKey(NamedTuple):
    testbed: Testbed
    case: Case


class SeriesKey(NamedTuple):
    testbed: Testbed
    case: Case
    metric: Metric


@dataclass(frozen=True)
class Place:
    """One commit on one night."""

    night: date
    sha: str
    parent: str = field(default="", compare=False)  # the commit just before it, if that was measured too


@dataclass(frozen=True)
class StoredResults:
    """Some nights' results as columns, since an object for each would cost more than analysing them."""

    runs: Mapping[int, Run]  # by id, without their results
    cases: Mapping[int, Case]  # by id, under their present names
    series: Mapping[int, tuple[int, Metric]]  # by id: the case's id and the metric
    outcomes: Sequence[Result]  # each distinct status, reason and details, with no case or points
    results: "NDArray[np.int64]"  # a row for each: the run's id, the case's id, and an index of `outcomes`
    points: "NDArray[np.int64]"  # a row for each: the run's id and the series' id
    values: "NDArray[np.float64]"  # of the points, in their metrics' units
    decisions: Sequence[Decision] = ()
    # The night, testbed and case of each result that a decision has taken out.
    left_out: frozenset[tuple[date, str, str]] = frozenset()
