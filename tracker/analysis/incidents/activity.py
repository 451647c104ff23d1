"""What each night measured, and which of its series are worth a closer look."""

from collections import defaultdict
from functools import lru_cache
from statistics import median_low

import numpy as np

from tracker.analysis import arrays, floors, judge
from tracker.analysis.arrays import Ints
from tracker.analysis.detect import model, ordinary
from tracker.analysis.detect.levels import PRESENT
from tracker.analysis.incidents.follow import RESIZED
from tracker.analysis.series import WINDOW_NIGHTS, Rows, SeriesTable
from tracker.domain.decisions import is_retired
from tracker.domain.incidents import AffectedSeries
from tracker.domain.results import Testbed
from tracker.domain.series import CaseKey, Place, SeriesKey

DRIFT_EVERY = 8  # nights; a drift that needs this look is too slow for the wait to matter
SILENT = 7  # nights without a result after which a case that ran every night is no longer measured


class Activity:
    """Nights are given by their numbers in the table."""

    def __init__(self, table: SeriesTable) -> None:
        self.table = table
        self._points = _by_night(table.points, np.flatnonzero(table.is_watched[table.points.owners]), table)
        self._results = _by_night(
            table.results, np.flatnonzero(table.has_ended[table.results.outcomes]), table
        )
        self._forms: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, (testbed, case) in enumerate(table.cases):
            self._forms[testbed.name, case.name].append(number)
        self.has_several_forms = len(table.by_name) < len(table.keys)
        self._families: defaultdict[tuple[Testbed, str | None], list[int]] = defaultdict(list)
        for number, key in enumerate(table.keys):
            self._families[key.testbed, floors.family(key.metric)].append(number)
        for number, (testbed, _) in enumerate(table.cases):
            self._families[testbed, None].append(number)
        self.measured, self.ran = lru_cache(maxsize=1)(self._measured), lru_cache(maxsize=1)(self._ran)
        self._put_off = lru_cache(maxsize=1)(self._cases_put_off)
        self._present = lru_cache(maxsize=1)(self._present_levels)

    def case_of(self, testbed: Testbed, change: AffectedSeries) -> int | None:
        return self.table.case_numbers.get(CaseKey(testbed, change.bench_case))

    def series_of(self, testbed: Testbed, change: AffectedSeries) -> int | None:
        if change.metric is None:
            return None
        return self.table.series_numbers.get(SeriesKey(testbed, change.bench_case, change.metric))

    def _measured(self, night: int) -> set[int]:
        return set(self.table.points.owners[self._points[night]].tolist())

    def _ran(self, night: int) -> set[int]:
        return set(self.table.results.owners[self._results[night]].tolist())

    def _cases_put_off(self, night: int) -> set[tuple[str, str]]:
        """Each is the name of a testbed and of a case."""
        table, rows = self.table, self.table.results.on(night)
        outcomes = [number for number, each in enumerate(table.outcomes) if each.reason.key == "put_off"]
        owners = table.results.owners[rows[np.isin(table.results.outcomes[rows], outcomes)]]
        return {(table.cases[each].testbed.name, table.cases[each].case.name) for each in owners.tolist()}

    def failed(self, night: int) -> set[int]:
        rows, results = self._results[night], self.table.results
        return set(results.owners[rows[self.table.is_failure[results.outcomes[rows]]]].tolist())

    def series_in_window(self, night: int) -> set[int]:
        points = np.concatenate(self._points[max(0, night - WINDOW_NIGHTS + 1) : night + 1])
        return set(np.unique(self.table.points.owners[points]).tolist())

    def restless(self, night: int) -> set[int]:
        points, found = self._points[night], set()
        for part in judge.in_parts(len(points)):
            past = judge.past_of(self.table, points[part])
            rows = np.column_stack([past.earlier, past.newest])
            is_paired = self.table.is_paired[self.table.points.outcomes[points[part]]]
            may_end_a_step = ordinary.may_end_a_step(rows, past.least, night % DRIFT_EVERY == 0)
            chosen = points[part][is_paired | self.table.has_new_counts[points[part]] | may_end_a_step]
            found.update(self.table.points.owners[chosen].tolist())
        return found

    def may_have_moved(self, series: int, change: AffectedSeries, night: int) -> bool:
        """Whether the series may no longer be where the record has it."""
        before, after = change.levels
        level, newest, usual = self._present(night)[series]
        is_young = self.table.order.nights[max(0, night - PRESENT)] <= change.bad.night
        has_moved = abs(level - after) > min(usual, RESIZED * abs(after - before))
        return (
            not change.confirmed
            or is_young
            or has_moved
            or abs(newest - before) < abs(newest - after) - 2 * usual
        )

    def has_lost_its_points(self, testbed: Testbed, change: AffectedSeries) -> bool:
        """Whether the result that first showed the change was excluded, and no later one shows anything."""
        table = self.table
        if (change.bad.night, testbed.name, change.case) not in table.left_out:
            return False
        if is_retired(table.decisions, change.bad.night, testbed.name, change.bench_case):
            return False
        owner = self.series_of(testbed, change) if change.has_points else self.case_of(testbed, change)
        rows = table.points if change.has_points else table.results
        return owner is None or not (rows.ranks[rows.of(owner)] >= table.order.rank(change.bad)).any()

    def is_gone(self, testbed: Testbed, change: AffectedSeries, night: int) -> bool:
        """Whether the case is retired, or has been silent in every form for longer than it ever is."""
        table, case, series = self.table, self.case_of(testbed, change), self.series_of(testbed, change)
        if is_retired(table.decisions, table.order.nights[night], testbed.name, change.bench_case):
            return True
        if series in self.measured(night) or (not change.has_points and case in self.ran(night)):
            return False
        if (testbed.name, change.bench_case.planned_name) in self._put_off(night):
            return False
        if not change.has_points:
            # A failure is not carried to a new form. If that fails too, it has an incident of its own.
            own = self._nights_of_case(case, night)
            others = (self._nights_of_case(each, night) for each in self._forms[testbed.name, change.case])
            return _is_silent(own, night) or any(_is_replaced(own, each, night) for each in others)
        forms = self.table.by_name.get((testbed.name, change.case, change.metric_name), [])
        return _is_silent(sorted({n for each in forms for n in self._nights_of_series(each, night)}), night)

    def successor(self, testbed: Testbed, change: AffectedSeries, night: int) -> int | None:
        """The series that has tonight's point in place of the change's own."""
        series = self.series_of(testbed, change)
        if change.metric is None or series in self.measured(night):
            return None
        own = [] if series is None else self._nights_of_series(series, night)
        forms = self.table.by_name.get((testbed.name, change.case, change.metric.name), [])
        tonight = (each for each in forms if each in self.measured(night))
        return next((each for each in tonight if _is_replaced(own, [night], night)), None)

    def _nights_of_series(self, series: int, night: int) -> list[int]:
        points = self.table.points
        nights: list[int] = np.unique(points.nights[points.of(series, night)]).tolist()
        return nights

    def cases_since(self, testbed: Testbed, family: str | None, place: Place, night: int) -> set[str]:
        """The cases lately measured at this place or after it; in one family of metrics, or at all."""
        table = self.table
        rows, by_night = (table.results, self._results) if family is None else (table.points, self._points)
        recent = np.concatenate(by_night[max(0, night - 2 * SILENT) : night + 1])
        # A commit that is only tied with it may have come before it.
        is_since = (rows.ranks[recent] > table.order.rank(place)) | (
            rows.stops[recent] == table.order.find(place)
        )
        has_run = np.zeros(len(rows.starts), bool)
        has_run[rows.owners[recent[is_since]]] = True
        owners, keys = (
            np.array(self._families[testbed, family], np.int64),
            table.cases if family is None else table.keys,
        )
        return {keys[owner].case.name for owner in owners[has_run[owners]].tolist()}

    def _present_levels(self, night: int) -> dict[int, tuple[float, float, float]]:
        """For each of the night's series: its level, its newest value, and how far a level wobbles."""
        table, points = self.table, self._points[night]
        owners = table.points.owners[points]
        levels = arrays.medians(
            arrays.before_each(table.values, points + 1, table.points.starts[owners], PRESENT)
        )
        noise = model.noise_of(
            arrays.before_each(table.values, points, table.points.starts[owners], model.LEVEL)
        )
        usual = np.maximum(table.least_changes(points, levels) / 2, 2 * noise)
        columns = (each.tolist() for each in (levels, table.values[points], usual))
        return dict(zip(owners.tolist(), zip(*columns, strict=True), strict=True))

    def _nights_of_case(self, case: int | None, night: int) -> list[int]:
        if case is None:
            return []
        results = self.table.results
        rows = results.of(case, night)
        nights: list[int] = np.unique(
            results.nights[rows[self.table.has_ended[results.outcomes[rows]]]]
        ).tolist()
        return nights


def _is_silent(nights: list[int], night: int) -> bool:
    return not nights or night - nights[-1] >= max(SILENT, 2 * median_low(_gaps(nights)))


def _is_replaced(nights: list[int], by: list[int], night: int) -> bool:
    """Two forms may also take turns, so the first must have missed its own."""
    return not nights or (bool(by) and by[-1] > nights[-1] and night - nights[-1] >= max(_gaps(nights)))


def _gaps(nights: list[int]) -> list[int]:
    return np.diff(nights[-SILENT - 1 :]).tolist() or [1]


def _by_night(rows: Rows, chosen: Ints, table: SeriesTable) -> list[Ints]:
    ordered = chosen[np.argsort(rows.nights[chosen], kind="stable")]
    return np.split(ordered, np.searchsorted(rows.nights[ordered], np.arange(1, len(table.order.nights))))
