"""Turn runs, which hold a night each, into chronicles, which hold a case each."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median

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

Seen = tuple[int, Run, Result]  # with the number of its stop
Era = tuple[str, str]  # the testbed's fingerprint and the case's identity
StopKey = tuple[date, str, str]


def build(runs: Sequence[Run], table: SeriesTable, incidents: Sequence[Incident]) -> DashboardData:
    """`runs` are by night, one for each commit and testbed. `table` holds at least their tracked results."""
    stops = _stops(runs, table.order, incidents)
    number = {key: n for n, key in enumerate(stops)}
    seen: defaultdict[tuple[str, str], list[Seen]] = defaultdict(list)
    environments: defaultdict[str, dict[str, Mapping[str, str]]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: number[_key_of(run)]):
        stop, testbed = number[_key_of(run)], run.testbed.name
        environments[run.revision.sha][testbed] = run.environment
        for result in run.results:
            seen[testbed, result.case.name].append((stop, run, result))
    tracks = _Tracks(table, incidents, number)
    chronicles = [
        _chronicle(results, tracks)
        for results in seen.values()
        if any(result.status is not Status.SKIPPED for *_, result in results)
    ]
    return DashboardData(tracks.nights, list(stops.values()), chronicles, environments)


def _key_of(run: Run) -> StopKey:
    return run.night, run.revision.sha, run.line


def _stops(runs: Sequence[Run], order: Order, incidents: Sequence[Incident]) -> dict[StopKey, CommitNight]:
    """A chart must put tied commits in some order. One at which an incident begins goes last."""
    starts = {incident.bad for incident in incidents if incident.kind == "regression"}

    def place_in_chart(run: Run) -> tuple[float, bool]:
        place = Place(run.night, run.revision.sha)
        return order.rank(place), place in starts

    tracked = sorted((run for run in runs if run.tracked), key=place_in_chart)
    others = [run for run in runs if not run.tracked]
    return {_key_of(run): CommitNight(run.night, run.revision, run.line) for run in (*tracked, *others)}


class _Tracks:
    """The judge's word on every point that is shown."""

    def __init__(
        self, table: SeriesTable, incidents: Sequence[Incident], numbers: Mapping[StopKey, int]
    ) -> None:
        self.table = table
        days = [night.toordinal() for night, _, line in numbers if not line]
        self.tracked, self.nights = len(days), sorted({night for night, _, line in numbers if not line})
        self.columns = np.searchsorted([night.toordinal() for night in self.nights], days)
        shown = np.array([numbers.get((place.night, place.sha, ""), -1) for place in table.order.places])
        self.points = np.flatnonzero(shown[table.points.stops] >= 0)
        self.stops, self.series = shown[table.points.stops[self.points]], table.points.owners[self.points]
        self.judged = judge.judge(table, incidents, self.points)
        is_short = np.diff(table.points.starts)[self.series] < FEWEST
        self.marks = grid.of_points(table.values[self.points], self.judged, is_short)
        # A track follows one name through every change of hardware or definition.
        self.series_of: defaultdict[tuple[str, str, str, str], list[int]] = defaultdict(list)
        for number, (testbed, case, metric) in enumerate(table.keys):
            self.series_of[testbed.name, case.name, metric.name, metric.unit].append(number)

    def track(self, testbed: str, case: str, metric: Metric) -> MetricHistory:
        series = self.series_of[testbed, case, metric.name, metric.unit]
        spans = [np.arange(*np.searchsorted(self.series, [number, number + 1])) for number in series]
        rows = np.concatenate(spans) if spans else np.zeros(0, np.int64)
        if not len(rows):
            return MetricHistory(metric)
        rows = rows[np.argsort(self.stops[rows], kind="stable")]
        track = MetricHistory(
            metric=metric,
            stops=self.stops[rows].tolist(),
            values=self.table.values[self.points[rows]].tolist(),
            baselines=self.judged.baselines[rows].tolist(),
            widths=self.judged.widths[rows].tolist(),
            breaks=(np.flatnonzero(np.diff(self.series[rows])) + 1).tolist(),
            band=self._usual_band(rows),
        )
        if not self.table.is_watched[series[0]]:
            return track
        by_night = grid.by_night(self.marks[rows], self.columns[self.stops[rows]], len(self.nights))
        return replace(track, verdicts=grid.spelled(self.marks[rows]), marks=by_night)

    def _usual_band(self, rows: Ints) -> tuple[float, float]:
        """As a share of the level, or as an amount where the level is not always above zero."""
        known = rows[~np.isnan(self.judged.baselines[rows])]
        if not len(known):
            point = self.points[rows[-1]]
            return 0, self.table.threshold(point).at(float(self.table.values[point]))
        baselines, widths = self.judged.baselines[known], self.judged.usual_widths[known]
        return (
            (float(np.median(widths / baselines)), 0)
            if baselines.min() > 0
            else (0, float(np.median(widths)))
        )


def _chronicle(seen: list[Seen], tracks: _Tracks) -> CaseHistory:
    eras: dict[Era, int] = {}
    metrics, figures = _figures(seen)
    eras_of = [eras.setdefault((r.testbed.fingerprint, s.case.identity), len(eras)) for _, r, s in seen]
    tracked = [each for each in seen if each[0] < tracks.tracked]
    measured = [each for each in tracked if each[2].status not in UNMEASURED]
    _, run, last = (measured or seen)[-1]
    own = [tracks.track(run.testbed.name, last.case.name, metric) for metric in metrics]
    lapses = [
        UnusableResult(stop, r.status, r.reason)
        for stop, _, r in tracked
        if r.status is not Status.OK or r.is_disturbed
    ]
    nights = tracks.columns[[each.stop for each in lapses]]
    marks = grid.by_night(grid.of_lapses(each.status for each in lapses), nights, len(tracks.nights))
    standings = _standings(seen, eras_of, figures)
    return CaseHistory(run.testbed.name, last.case, own, lapses, _changes(measured), marks, standings)


def _figures(seen: list[Seen]) -> tuple[list[Metric], Floats]:
    """A row for each result and a column for each metric, with NaN where there is no trusted figure."""
    metrics: dict[tuple[str, str], Metric] = {}
    columns: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [math.nan] * len(seen))
    for row, (_, _, result) in enumerate(seen):
        for point in result.trusted_points:
            metrics[name := (point.metric.name, point.metric.unit)] = point.metric
            columns[name][row] = point.value
    return list(metrics.values()), np.array(list(columns.values())).reshape(len(columns), len(seen)).T


def _changes(own: list[Seen]) -> list[tuple[int, Differences]]:
    found = []
    for (_, old_run, old), (stop, run, new) in pairwise(own):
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


def _standings(seen: list[Seen], eras: list[int], figures: Floats) -> dict[str, CaseAtCommit]:
    """A commit that was measured several times gives its median, in the era that it was last measured in."""
    rows_of: defaultdict[str, list[int]] = defaultdict(list)
    for row, (_, run, result) in enumerate(seen):
        if result.status not in UNMEASURED:
            rows_of[run.revision.sha].append(row)
    found, values = {}, figures.tolist()
    for sha, rows in rows_of.items():
        last, own = rows[-1], values[rows[-1]]
        if len(rows) > 1:
            columns = zip(*(values[row] for row in rows if eras[row] == eras[last]), strict=True)
            own = [median(list(filter(math.isfinite, column)) or column) for column in columns]
        found[sha] = CaseAtCommit(seen[last][2].status, eras[last], own)
    return found
