"""Regroup the runs, which hold one night each, into one history for each case."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tracker.analysis import grid, judge
from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.detect.partition import Floats, Ints
from tracker.analysis.order import Order
from tracker.analysis.series import SeriesTable, conditions, differing
from tracker.domain.dashboard import (
    CaseAtCommit,
    CaseHistory,
    CommitNight,
    DashboardData,
    MetricHistory,
    UnusableResult,
)
from tracker.domain.incidents import Differences, Incident
from tracker.domain.metrics import Metric
from tracker.domain.results import UNMEASURED, Result, Run, Status
from tracker.domain.series import Place

Era = tuple[str, str]  # the testbed's fingerprint and the case's identity


class _Seen(NamedTuple):
    """One result, with its run and the number of its stop."""

    stop: int
    run: Run
    result: Result


class _StopKey(NamedTuple):
    night: date
    sha: str
    branch: str  # empty for the tracked one


def build(runs: Sequence[Run], table: SeriesTable, incidents: Sequence[Incident]) -> DashboardData:
    """`runs` are by night, one for each commit and testbed. `table` holds at least their tracked results."""
    stops = _stops(runs, table.order, incidents)
    number = {key: n for n, key in enumerate(stops)}
    seen: defaultdict[tuple[str, str], list[_Seen]] = defaultdict(list)
    environments: defaultdict[str, dict[str, Mapping[str, str]]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: number[_key_of(run)]):
        stop, testbed = number[_key_of(run)], run.testbed.name
        environments[run.revision.sha][testbed] = run.environment
        for result in run.results:
            seen[testbed, result.case.name].append(_Seen(stop, run, result))
    judged = _JudgedPoints(table, incidents, number)
    case_histories = [
        _case_history(of_case, judged)
        for of_case in seen.values()
        if any(each.result.status is not Status.SKIPPED for each in of_case)
    ]
    return DashboardData(judged.nights, list(stops.values()), case_histories, environments)


def _key_of(run: Run) -> _StopKey:
    return _StopKey(run.night, run.revision.sha, run.line)


def _stops(runs: Sequence[Run], order: Order, incidents: Sequence[Incident]) -> dict[_StopKey, CommitNight]:
    """Order the commits for the charts. Among tied commits, one that begins a regression goes last."""
    starts = {incident.bad for incident in incidents if incident.kind == "regression"}

    def place_in_chart(run: Run) -> tuple[float, bool]:
        place = Place(run.night, run.revision.sha)
        return order.rank(place), place in starts

    tracked = sorted((run for run in runs if run.tracked), key=place_in_chart)
    others = [run for run in runs if not run.tracked]
    return {_key_of(run): CommitNight(run.night, run.revision, run.line) for run in (*tracked, *others)}


class _JudgedPoints:
    """The baseline, the noise band and the verdict of every point that the dashboard shows."""

    def __init__(
        self, table: SeriesTable, incidents: Sequence[Incident], numbers: Mapping[_StopKey, int]
    ) -> None:
        self.table = table
        night_of_stop = [key.night for key in numbers if not key.branch]
        self.tracked_stops = len(night_of_stop)  # The tracked branch's stops come first.
        self.nights = sorted(set(night_of_stop))
        # For each of those stops, the index of its night, which is its column in the grid.
        self.columns = np.searchsorted(
            [night.toordinal() for night in self.nights], [night.toordinal() for night in night_of_stop]
        )
        # For each place in the table, its stop, or -1 if it is not shown.
        shown = np.array(
            [numbers.get(_StopKey(place.night, place.sha, ""), -1) for place in table.order.places]
        )
        self.points = np.flatnonzero(shown[table.points.stops] >= 0)
        self.stops = shown[table.points.stops[self.points]]
        self.series = table.points.owners[self.points]
        self.judged = judge.judge(table, incidents, self.points)
        is_short = np.diff(table.points.starts)[self.series] < FEWEST
        self.marks = grid.of_points(table.values[self.points], self.judged, is_short)
        # A metric's history follows one name through every change of hardware or definition.
        self.series_of: defaultdict[tuple[str, str, str, str], list[int]] = defaultdict(list)
        for number, (testbed, case, metric) in enumerate(table.keys):
            self.series_of[testbed.name, case.name, metric.name, metric.unit].append(number)

    def metric_history(self, testbed: str, case: str, metric: Metric) -> MetricHistory:
        series = self.series_of[testbed, case, metric.name, metric.unit]
        spans = [np.arange(*np.searchsorted(self.series, [number, number + 1])) for number in series]
        rows = np.concatenate(spans) if spans else np.zeros(0, np.int64)
        if not len(rows):
            return MetricHistory(metric)
        rows = rows[np.argsort(self.stops[rows], kind="stable")]
        history = MetricHistory(
            metric=metric,
            stops=self.stops[rows].tolist(),
            values=self.table.values[self.points[rows]].tolist(),
            baselines=self.judged.baselines[rows].tolist(),
            widths=self.judged.widths[rows].tolist(),
            breaks=(np.flatnonzero(np.diff(self.series[rows])) + 1).tolist(),
            band=self._usual_band(rows),
        )
        if not self.table.is_watched[series[0]]:
            return history
        by_night = grid.by_night(self.marks[rows], self.columns[self.stops[rows]], len(self.nights))
        return replace(history, verdicts=grid.spelled(self.marks[rows]), marks=by_night)

    def _usual_band(self, rows: Ints) -> tuple[float, float]:
        """The band's usual width, as (share, amount). It is an amount unless the level is always positive."""
        known = rows[~np.isnan(self.judged.baselines[rows])]
        if not len(known):
            point = self.points[rows[-1]]
            return 0, self.table.threshold(point).at(float(self.table.values[point]))
        baselines, widths = self.judged.baselines[known], self.judged.usual_widths[known]
        if baselines.min() > 0:
            return float(np.median(widths / baselines)), 0
        return 0, float(np.median(widths))


def _case_history(seen: list[_Seen], judged: _JudgedPoints) -> CaseHistory:
    metrics, figures = _figures(seen)
    tracked = [each for each in seen if each.stop < judged.tracked_stops]
    measured = [each for each in tracked if each.result.status not in UNMEASURED]
    last = (measured or seen)[-1]
    testbed, case = last.run.testbed.name, last.result.case
    unusable = [
        UnusableResult(stop, result.status, result.reason)
        for stop, _, result in tracked
        if result.status is not Status.OK or result.is_disturbed
    ]
    marks = grid.of_unusable_results(each.status for each in unusable)
    nights = judged.columns[[each.stop for each in unusable]]
    return CaseHistory(
        testbed=testbed,
        case=case,
        tracks=[judged.metric_history(testbed, case.name, metric) for metric in metrics],
        lapses=unusable,
        changes=_changes(measured),
        marks=grid.by_night(marks, nights, len(judged.nights)),
        standings=_at_commits(seen, _eras(seen), figures),
    )


def _eras(seen: list[_Seen]) -> list[int]:
    """For each result, a number that it shares with the results of the same hardware and definition."""
    numbers: dict[Era, int] = {}
    eras = []
    for _, run, result in seen:
        era = (run.testbed.fingerprint, result.case.identity)
        eras.append(numbers.setdefault(era, len(numbers)))
    return eras


def _figures(seen: list[_Seen]) -> tuple[list[Metric], Floats]:
    """A row for each result and a column for each metric, with NaN where there is no trusted figure."""
    metrics: dict[tuple[str, str], Metric] = {}
    columns: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [math.nan] * len(seen))
    for row, (_, _, result) in enumerate(seen):
        for point in result.trusted_points:
            key = (point.metric.name, point.metric.unit)
            metrics[key] = point.metric
            columns[key][row] = point.value
    return list(metrics.values()), np.array(list(columns.values())).reshape(len(columns), len(seen)).T


def _changes(measured: list[_Seen]) -> list[tuple[int, Differences]]:
    """The stops at which the software, the hardware or the definition changed, and how."""
    found = []
    for (_, old_run, old), (stop, run, new) in pairwise(measured):
        changed: Differences = ()
        if old_run.environment != run.environment or old.details is not new.details:
            changed = differing(conditions(old_run, old), conditions(run, new))
        if old_run.testbed.fingerprint != run.testbed.fingerprint:
            changed += (("hardware", old_run.testbed.fingerprint or "–", run.testbed.fingerprint or "–"),)
        if old.case.identity != new.case.identity:
            changed += (("definition", old.case.identity[:7] or "–", new.case.identity[:7] or "–"),)
        if changed:
            found.append((stop, changed))
    return found


def _at_commits(seen: list[_Seen], eras: list[int], figures: Floats) -> dict[str, CaseAtCommit]:
    """A commit that was measured several times gives its median, in the era that it was last measured in."""
    rows_of: defaultdict[str, list[int]] = defaultdict(list)
    for row, (_, run, result) in enumerate(seen):
        if result.status not in UNMEASURED:
            rows_of[run.revision.sha].append(row)
    values = figures.tolist()
    found = {}
    for sha, rows in rows_of.items():
        last = rows[-1]
        own = values[last]
        if len(rows) > 1:
            columns = zip(*(values[row] for row in rows if eras[row] == eras[last]), strict=True)
            own = [_median_of_known(column) for column in columns]
        found[sha] = CaseAtCommit(seen[last].result.status, eras[last], own)
    return found


def _median_of_known(values: Sequence[float]) -> float:
    known = [value for value in values if math.isfinite(value)]
    return median(known) if known else math.nan
