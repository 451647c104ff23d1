"""The series table: a branch's results as arrays, in order, with aliases, attempts and exclusions applied.

Everything that judges a history reads it from here.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker.analysis import attempts, floors
from tracker.analysis.arrays import Flags, Floats, Ints
from tracker.analysis.floors import Threshold
from tracker.analysis.order import Order
from tracker.domain.hosts import REFERENCE
from tracker.domain.incidents import Differences
from tracker.domain.metrics import COMPUTED
from tracker.domain.outputs import DIGEST, LOSS
from tracker.domain.packages import Packages
from tracker.domain.results import SUITE_COMMIT, Case, Result, Run, Status, Testbed
from tracker.domain.rules import AnalysisSettings
from tracker.domain.series import CaseKey, Place, SeriesKey, StoredResults

WINDOW_NIGHTS = 120  # a night is judged by so many nights with results, which is enough for a weekly case
RECENT = 14  # points that make a baseline. A series keeps so many in view, however old they are.


class Excluded(NamedTuple):
    """A point that is left out of its series."""

    key: SeriesKey
    place: Place
    value: float
    tolerance: float


class Stretch(NamedTuple):
    """Points that are left out of their series: those from one place, before another, up to a night."""

    key: SeriesKey
    since: Place | None = None
    before: Place | None = None
    until: date = date.max


@dataclass(frozen=True)
class Rows:
    """The columns that results and points both have. They are sorted by case or series, and then by stop."""

    owners: Ints  # the number of each row's case or series
    starts: Ints  # the first row of each owner, and then the number of rows
    stops: Ints
    nights: Ints  # as indices of the order's nights
    ranks: Ints
    runs: Ints  # their ids
    outcomes: Ints

    def of(self, owner: int, night: int | None = None) -> Ints:
        """All of one owner's rows, or those that a night is judged by."""
        start, end = self.starts[owner], self.starts[owner + 1]
        if night is None:
            return np.arange(start, end)
        nights = self.nights[start:end]
        known = np.flatnonzero(nights <= night)
        is_in_view = nights[known] > night - WINDOW_NIGHTS
        is_in_view[-RECENT - 1 :] = True
        rows: Ints = start + known[is_in_view]
        return rows

    def on(self, night: int) -> Ints:
        """The rows of one night, in order."""
        return self._by_night[night] if 0 <= night < len(self._by_night) else np.zeros(0, np.int64)

    @cached_property
    def _by_night(self) -> list[Ints]:
        return grouped(self.nights)

    @cached_property
    def first_tied(self) -> Ints:
        """For each row, its owner's first row of the same rank."""
        is_first = (np.diff(self.ranks, prepend=-1) != 0) | (np.diff(self.owners, prepend=-1) != 0)
        return np.maximum.accumulate(np.where(is_first, np.arange(len(is_first)), 0))


def grouped(numbers: Ints, count: int = 0) -> list[Ints]:
    """For each number from 0 on, and for at least `count` of them, the places at which it occurs."""
    sizes = np.bincount(numbers, minlength=count)
    small = numbers.astype(np.min_scalar_type(len(sizes)))  # NumPy sorts small integers in linear time.
    return np.split(np.argsort(small, kind="stable"), np.cumsum(sizes))[:-1]


class SeriesTable:
    def __init__(
        self,
        stored: StoredResults,
        order: Order,
        settings: AnalysisSettings,
        excluded: Iterable[Excluded | Stretch] = (),
    ) -> None:
        self.order, self.runs, self.outcomes = order, stored.runs, stored.outcomes
        self.decisions, self.left_out, self.settings = stored.decisions, stored.left_out, settings
        self.night_numbers = {night: number for number, night in enumerate(order.nights)}
        self.case_numbers: dict[CaseKey, int] = {}
        self.series_numbers: dict[SeriesKey, int] = {}
        self._stops = _by_id({n: order.stop(Place(r.night, r.revision.sha)) for n, r in stored.runs.items()})
        self._nights = np.array([self.night_numbers[place.night] for place in order.places], np.int64)
        self._testbeds = list(dict.fromkeys(run.testbed for run in stored.runs.values()))
        self._testbed_numbers = _by_id({n: self._testbeds.index(r.testbed) for n, r in stored.runs.items()})

        # Whether each outcome, or each run, is of a kind. Index these with a column of rows.
        self.is_failure = np.array([each.status.is_failure for each in self.outcomes], bool)
        self.is_ok = np.array([each.status is Status.OK for each in self.outcomes], bool)
        self.is_disturbed = np.array([each.is_disturbed for each in self.outcomes], bool)
        self.is_paired = np.array([REFERENCE in each.details for each in self.outcomes], bool)
        self.has_ended = self.is_ok | (self.is_failure & ~self.is_disturbed)  # it passed, or failed by itself
        self.is_our_own = _by_id({n: bool(run.tracker_version) for n, run in stored.runs.items()}) > 0

        results = _counted_results(stored)
        self.results = self._result_rows(stored, results)
        self.cases = list(self.case_numbers)
        self.points, self.values = self._point_rows(stored, results, excluded)
        self.keys = list(self.series_numbers)
        self.signs = np.array([key.metric.sign for key in self.keys], np.int64)
        self.is_watched = np.array([key.metric.name not in floors.UNWATCHED for key in self.keys], bool)
        self.thresholds, self.threshold_numbers = self._thresholds(settings)

    def threshold(self, point: int) -> Threshold:
        return self.thresholds[int(self.threshold_numbers[point])]

    def least_changes(self, points: Ints, levels: Floats) -> Floats:
        """It does what `Threshold.at` does, for many points at once."""
        relative, absolute, cap = self._threshold_rows[self.threshold_numbers[points]].T
        capped = np.minimum(absolute, cap * np.where(levels == 0, np.inf, np.abs(levels)))
        least: Floats = np.maximum(relative * np.abs(levels), capped)
        return least

    @cached_property
    def _threshold_rows(self) -> Floats:
        return np.array(self.thresholds).reshape(-1, 3)

    @cached_property
    def has_curves(self) -> Flags:
        """For each series, whether it is a loss that is judged by its curves, and not by its points."""
        with_curve = np.array([bool(each.curves) for each in self.outcomes], bool)[self.points.outcomes]
        is_loss = np.array([key.metric.name == LOSS for key in self.keys], bool)
        found: Flags = is_loss & (np.bincount(self.points.owners[with_curve], minlength=len(self.keys)) > 1)
        return found

    @cached_property
    def cases_of_series(self) -> Ints:
        """For each series, the number of its case."""
        return np.array([self.case_numbers[CaseKey(key.testbed, key.case)] for key in self.keys], np.int64)

    @cached_property
    def has_new_counts(self) -> Flags:
        """For each point, whether its counts are other than those of the row before it. Few points' are."""
        kinds: dict[object, int] = {}
        numbers = [
            kinds.setdefault(frozenset((each.counts or {}).items()), len(kinds)) for each in self.outcomes
        ]
        found: Flags = np.diff(np.array(numbers, np.int64)[self.points.outcomes], prepend=0) != 0
        return found

    @cached_property
    def ended_on(self) -> Flags:
        """A row for each case and a column for each night: whether it passed, or failed by itself."""
        results, found = self.results, np.zeros((len(self.cases), len(self.order.nights)), bool)
        ended = self.has_ended[results.outcomes]
        found[results.owners[ended], results.nights[ended]] = True
        return found

    @cached_property
    def in_several_units(self) -> list[list[int]]:
        """The groups of series that differ only in their metric's unit or direction."""
        by_name: defaultdict[object, list[int]] = defaultdict(list)
        for number, key in enumerate(self.keys):
            by_name[key.testbed, key.case, key.metric.name].append(number)
        return [alike for alike in by_name.values() if len(alike) > 1]

    @cached_property
    def by_name(self) -> dict[tuple[str, str, str], list[int]]:
        """The series, by the names of their testbed, case and metric."""
        found: dict[tuple[str, str, str], list[int]] = {}
        for number, key in enumerate(self.keys):
            found.setdefault((key.testbed.name, key.case.name, key.metric.name), []).append(number)
        return found

    @cached_property
    def forms(self) -> list[list[int]]:
        """For each series, all that have its names: on other hardware, or in another version or unit."""
        return [self.by_name[key.testbed.name, key.case.name, key.metric.name] for key in self.keys]

    @cached_property
    def starts_with_a_baseline(self) -> Flags:
        """For each series, whether its first point was measured to be one, or links it to another form."""
        found = np.zeros(len(self.keys), bool)
        for number, first in enumerate(self.points.starts[:-1].tolist()):
            if first < self.points.starts[number + 1]:
                night, others = int(self.points.nights[first]), set(self.forms[number]) - {number}
                is_bridged = any(self.ratio(other, number, night) for other in others)
                found[number] = is_bridged or self.runs[self.points.runs[first]].is_backfill
        return found

    def ratio(self, old: int, new: int, night: int) -> float | None:
        """What the series `new` reads for each unit of `old`, at the latest code that both have measured."""

        def by_code(series: int) -> dict[object, float]:
            rows = self.points.of(series, night).tolist()
            runs = (self.runs[self.points.runs[row]] for row in rows)
            codes = ((run.revision.sha, run.environment.get(SUITE_COMMIT)) for run in runs)
            return dict(zip(codes, self.values[rows].tolist(), strict=True))

        one, other = by_code(old), by_code(new)
        both = (code for code in reversed(one) if one[code] * other.get(code, 0) > 0)
        return next((other[code] / one[code] for code in both), None)

    def place(self, rows: Rows, row: int) -> Place:
        return self.order.places[int(rows.stops[row])]

    def outcome(self, rows: Rows, row: int) -> Result:
        """How the row's case ended: its status, reason and details."""
        return self.outcomes[int(rows.outcomes[row])]

    def differences(self, rows: Rows, good: int, bad: int) -> Differences:
        """What else changed between two measurements, besides the commit."""
        outcomes = [self.outcome(rows, row) for row in (good, bad)]
        if not all(each.details.keys() - {DIGEST} for each in outcomes):  # A comment carries no others.
            outcomes = [replace(each, details={}) for each in outcomes]
        old, new = map(conditions, (self.runs[rows.runs[row]] for row in (good, bad)), outcomes)
        return differing(old, new)

    def packages(self, testbed: Testbed, place: Place) -> Packages:
        """Those of the last attempt there. It is empty if they were not recorded."""
        return self._packages.get((testbed, place.night, place.sha), {})

    @cached_property
    def _packages(self) -> dict[tuple[Testbed, date, str], Packages]:
        runs = (run for _, run in sorted(self.runs.items()) if run.packages)
        return {(run.testbed, run.night, run.revision.sha): run.packages for run in runs}

    def find(self, wanted: Iterable[Excluded | Stretch]) -> list[int]:
        """The rows of these points. A later attempt with another value is another point."""
        found = []
        for each in (each for each in wanted if each.key in self.series_numbers):
            own = self.points.of(self.series_numbers[each.key])
            if isinstance(each, Excluded):
                alike = own[np.abs(self.values[own] - each.value) <= each.tolerance].tolist()
                found += [row for row in alike if self.place(self.points, row) == each.place]
            else:
                first = self.order.rank(each.since) if each.since else -np.inf
                end = self.order.rank(each.before) if each.before else np.inf
                ranks, days = self.points.ranks[own], self.order.days[self.points.stops[own]]
                found += own[(first <= ranks) & (ranks < end) & (days <= each.until.toordinal())].tolist()
        return found

    def _result_rows(self, stored: StoredResults, results: Ints) -> Rows:
        runs, cases, outcomes = results.T
        pairs, pair_of_row = np.unique(
            cases * len(self._testbeds) + self._testbed_numbers[runs], return_inverse=True
        )
        numbers = []
        for pair in pairs.tolist():
            case, testbed = divmod(pair, len(self._testbeds))
            key = CaseKey(self._testbeds[testbed], stored.cases[case])
            numbers.append(self.case_numbers.setdefault(key, len(self.case_numbers)))
        owners = np.array(numbers, np.int64)[pair_of_row]
        return self._sorted(owners, len(self.case_numbers), runs, outcomes)[0]

    def _point_rows(
        self, stored: StoredResults, results: Ints, excluded: Iterable[Excluded | Stretch]
    ) -> tuple[Rows, Floats]:
        runs, series = stored.points.T
        case_ids = _by_id({n: case for n, (case, _) in stored.series.items()})
        outcomes = _outcomes_of(results, runs, case_ids[series])
        # A busy GPU does not change what a model computes.
        is_computed = _by_id({n: metric.name in COMPUTED for n, (_, metric) in stored.series.items()}) > 0
        is_kept = (
            (outcomes >= 0) & self.is_ok[outcomes] & (~self.is_disturbed[outcomes] | is_computed[series])
        )
        runs, series, outcomes, values = (each[is_kept] for each in (runs, series, outcomes, stored.values))
        numbers = {}
        for series_id, row in zip(
            *(each.tolist() for each in np.unique(series, return_index=True)), strict=True
        ):
            case, metric = stored.series[series_id]
            key = SeriesKey(stored.runs[runs[row]].testbed, stored.cases[case], metric)
            numbers[series_id] = self.series_numbers.setdefault(key, len(self.series_numbers))
        owners = _by_id(numbers)[series]
        rows, order = self._sorted(owners, len(self.series_numbers), runs, outcomes)
        self.points, self.values = rows, values[order]
        if left_out := self.find(excluded):
            order = np.delete(order, left_out)
            rows, _ = self._sorted(owners[order], len(self.series_numbers), runs[order], outcomes[order])
        return rows, values[order]

    def _sorted(self, owners: Ints, count: int, runs: Ints, outcomes: Ints) -> tuple[Rows, Ints]:
        order = np.argsort(owners * len(self.order.places) + self._stops[runs], kind="stable")
        owners, runs = owners[order], runs[order]
        stops = self._stops[runs]
        starts = np.searchsorted(owners, np.arange(count + 1))
        return Rows(
            owners, starts, stops, self._nights[stops], self.order.ranks[stops], runs, outcomes[order]
        ), order

    def _thresholds(self, settings: AnalysisSettings) -> tuple[list[Threshold], Ints]:
        """Each point is judged by its suite's floors as they stood when it was measured."""
        rules = [each.rules for each in self.outcomes]
        distinct = {repr(each.floors): each for each in rules}
        numbers = {text: number for number, text in enumerate(distinct)}
        of_outcome = np.array([numbers[repr(each.floors)] for each in rules], np.int64)
        own = [(key.metric, floors.of_case(key.case.name, key.metric, settings)) for key in self.keys]
        kinds = {kind: number for number, kind in enumerate(dict.fromkeys(own))}
        of_series = np.array([kinds[kind] for kind in own], np.int64)
        thresholds = [
            floors.threshold_of(metric, each, settings.floors, by_case)
            for metric, by_case in kinds
            for each in distinct.values()
        ]
        return thresholds, of_series[self.points.owners] * len(distinct) + of_outcome[self.points.outcomes]


def _by_id(values: Mapping[int, int]) -> Ints:
    """The mapping as an array, so that a whole column can be looked up at once."""
    array = np.zeros(max(values, default=0) + 1, np.int64)
    array[list(values)] = list(values.values())
    return array


def _counted_results(stored: StoredResults) -> Ints:
    """The stored results, without those that a later attempt has replaced."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for run_id in sorted(stored.runs, key=lambda run_id: stored.runs[run_id].attempt):
        run = stored.runs[run_id]
        groups[run.night, run.revision.sha, run.testbed, run.line].append(run_id)
    run_ids = stored.results[:, 0]
    is_kept = np.ones(len(run_ids), bool)
    for group in (each for each in groups.values() if len(each) > 1):
        spans = [range(*np.searchsorted(run_ids, [run_id, run_id + 1])) for run_id in group]
        for span in spans:
            is_kept[span] = False
        is_kept[attempts.counted(_described(stored, span) for span in spans)] = True
    return stored.results[is_kept]


def _described(stored: StoredResults, rows: Sequence[int]) -> list[tuple[Case, Status, int]]:
    return [
        (stored.cases[case], stored.outcomes[outcome].status, row)
        for row, (_, case, outcome) in zip(rows, stored.results[rows].tolist(), strict=True)
    ]


def _outcomes_of(results: Ints, runs: Ints, cases: Ints) -> Ints:
    """The outcome of each point's result, or -1 where that does not count. `results` are by run and case."""
    if not len(runs) or not len(results):
        return np.full(len(runs), -1, np.int64)
    width = max(results[:, 1].max(), cases.max()) + 1
    known, wanted = results[:, 0] * width + results[:, 1], runs * width + cases
    found = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[found] == wanted, results[found, 2], -1)


def conditions(run: Run, outcome: Result) -> dict[str, str]:
    return {
        **run.environment,
        **{k: v for k, v in outcome.details.items() if k in ("decoder", "workload", "cuda_graphs")},
    }


def differing(old: Mapping[str, str], new: Mapping[str, str]) -> Differences:
    if not old or not new:  # imported
        return ()
    return tuple(
        (key, old.get(key, "–"), new.get(key, "–")) for key in {**old, **new} if old.get(key) != new.get(key)
    )
