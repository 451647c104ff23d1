"""The one judge: a series' baseline at a point, and whether a figure is worse, better or the same.

The comment, the gate, `compare`, `history` and the dashboard all ask here.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis.detect import habits
from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.detect.habits import Flags
from tracker.analysis.detect.partition import Floats, Ints
from tracker.analysis.incidents.findings import refuted_points
from tracker.analysis.series import WINDOW_NIGHTS, SeriesTable
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.night import Trend, Word
from tracker.domain.series import Place, SeriesKey

RECENT = 14  # points that make a baseline
WORSE, SAME, BETTER = 1, 0, -1
_WORDS: dict[int, Word] = {WORSE: "worse", SAME: "same", BETTER: "better"}
_AT_ONCE = 4096  # points; their matrices then stay in the processor's cache


@dataclass(frozen=True)
class Judgement:
    """The baselines and verdicts of some points of a table, in the points' order."""

    baselines: Floats  # NaN where there is none
    widths: Floats  # of the band around the baseline in which a point is the same
    usual_widths: Floats  # as they would be if no incident made them narrower
    verdicts: Ints
    is_judged: Flags  # it has enough points before it for a change to be seen

    def trend(self, row: int, value: float) -> Trend:
        baseline, is_judged = float(self.baselines[row]), bool(self.is_judged[row])
        verdict = _WORDS[int(self.verdicts[row]) if is_judged else SAME]
        return Trend(None if math.isnan(baseline) else baseline, (), is_judged, value=value, verdict=verdict)


class Past(NamedTuple):
    """Some points with those before them, as logarithms where a series is all above zero."""

    earlier: Floats  # a matrix, as in `habits`
    newest: Floats
    least: Floats  # the floor
    is_ratio: Flags


def verdicts(values: Floats, baselines: Floats, widths: Floats, signs: Ints) -> Ints:
    """WORSE, BETTER or SAME for each value. `signs` are those of a change for the worse."""
    gaps = signs * (values - baselines)
    return np.where(gaps > widths, WORSE, np.where(gaps < -widths, BETTER, SAME))


def judge(table: SeriesTable, incidents: Sequence[Incident], points: Ints) -> Judgement:
    """A baseline is the median of the last points at the present level, or frozen by a regression."""
    levels = _Levels(table, incidents)
    baselines, usual, counts = np.empty(len(points)), np.empty(len(points)), np.empty(len(points), np.int64)
    for part in in_parts(len(points)):
        chosen = points[part]
        baselines[part] = levels.baselines(chosen)
        past = past_of(table, chosen)
        counts[part] = (~np.isnan(past.earlier)).sum(axis=1)
        usual[part] = _widths(table, chosen, past, table.values[chosen], baselines[part])
    widths = np.minimum(usual, levels.half_steps[points])
    series = table.points.owners[points]
    is_judged = (counts >= FEWEST - 1) & ~np.isnan(baselines) & table.is_watched[series]
    found = verdicts(table.values[points], baselines, widths, table.signs[series])
    found[np.isin(points, table.find(refuted_points(incidents)))] = SAME  # trials have outvoted it
    return Judgement(baselines, widths, usual, found, is_judged)


def between(table: SeriesTable, incidents: Sequence[Incident], base: str, head: str) -> dict[SeriesKey, Word]:
    """The verdict on each series at `head`, with its figure at `base` for a baseline."""
    spans, shas = _Levels(table, incidents).spans, np.array([place.sha for place in table.order.places])
    sides: list[dict[int, list[int]]] = [{}, {}]
    for side, sha in zip(sides, (base, head), strict=True):
        for point in np.flatnonzero((shas == sha)[table.points.stops]).tolist():
            side.setdefault(int(table.points.owners[point]), []).append(point)
    series = sorted(sides[0].keys() & sides[1].keys())
    if not series:
        return {}
    old, new = (np.array([median(table.values[side[n]]) for n in series]) for side in sides)
    firsts, lasts = np.sort([[side[n][-1] for n in series] for side in sides], axis=0)
    widths = _widths(table, lasts, past_of(table, lasts), new, old)
    for span in spans:
        crosses = ((firsts < span.first) & (span.first <= lasts)) | (
            (firsts < span.end) & (span.end <= lasts)
        )
        widths[crosses] = np.minimum(widths[crosses], abs(span.after - span.before) / 2)
    found = verdicts(new, old, widths, table.signs[series]).tolist()
    return {table.keys[n]: _WORDS[each] for n, each in zip(series, found, strict=True)}


def in_parts(count: int) -> Iterator[slice]:
    return (slice(first, first + _AT_ONCE) for first in range(0, count, _AT_ONCE))


def past_of(table: SeriesTable, points: Ints) -> Past:
    earlier = _earlier(
        table, points, points, table.points.starts[table.points.owners[points]], habits.LOOK_BACK
    )
    newest = table.values[points]
    level = np.where(np.isnan(earlier[:, -1]), newest, earlier[:, -1])
    least = table.least_changes(points, level)
    is_ratio = (newest > 0) & ~(earlier <= 0).any(axis=1)
    earlier[is_ratio], newest[is_ratio] = np.log(earlier[is_ratio]), np.log(newest[is_ratio])
    least[is_ratio] = np.log1p(least[is_ratio] / level[is_ratio])
    return Past(earlier, newest, least, is_ratio)


def _earlier(table: SeriesTable, points: Ints, ends: Ints, firsts: Ints, width: int) -> Floats:
    """The values before `ends`, as far as they were known on each point's night and lie in its window."""
    values = habits.before_each(table.values, ends, firsts, width)
    columns = np.maximum(ends[:, None] - np.arange(width, 0, -1), 0)
    ages = table.points.nights[points, None] - table.points.nights[columns]
    values[(ages < 0) | (ages >= WINDOW_NIGHTS)] = np.nan
    return values


def _widths(table: SeriesTable, points: Ints, past: Past, values: Floats, baselines: Floats) -> Floats:
    # Single precision is ample for differences, and halves the time that a dashboard spends here.
    differences: Any = (past.earlier - past.newest[:, None]).astype(np.float32)
    reach = habits.reach(differences, past.least, table.is_our_own[table.points.runs[points]])
    rises = values >= baselines
    distance = np.where(rises, reach.up, -reach.down)
    by_ratio = baselines * np.expm1(np.where(past.is_ratio, distance, 0))
    return np.maximum(
        np.abs(np.where(past.is_ratio, by_ratio, distance)), table.least_changes(points, baselines)
    )


class _Levels:
    """What the incidents say of each point's level."""

    def __init__(self, table: SeriesTable, incidents: Sequence[Incident]) -> None:
        self.table, rows = table, table.points
        count = len(table.values)
        self.firsts = rows.starts[rows.owners]  # where the level began
        self.fallbacks = np.full(count, np.nan)  # its value, for as long as it has no earlier point
        self.frozen = np.full(count, np.nan)
        self.half_steps = np.full(count, np.inf)  # many nights or cases show a step that one point would not
        is_first = (np.diff(rows.ranks, prepend=-1) != 0) | (np.diff(rows.owners, prepend=-1) != 0)
        self.first_tied = np.maximum.accumulate(np.where(is_first, np.arange(count), 0))
        self.spans = spans = [
            span
            for incident in incidents
            for each in incident.affected
            if each.metric and each.ending in (None, "recovered", "unmeasured", "dismissed")
            if (span := self._span(incident, each, SeriesKey(incident.machine, each.bench_case, each.metric)))
        ]
        for span in sorted(spans, key=lambda span: (span.next_first, span.end)):
            later = slice(span.end, span.series_end)
            self.firsts[later], self.fallbacks[later] = span.next_first, span.next_level
        # Of several that last at once, the oldest regression gives the baseline.
        for span in sorted(spans, key=lambda span: (span.is_regression, -span.first)):
            self.frozen[span.first : span.end] = span.before
            self.half_steps[span.first : span.end] = abs(span.after - span.before) / 2

    def baselines(self, points: Ints) -> Floats:
        recent = habits.medians(
            _earlier(self.table, points, self.first_tied[points], self.firsts[points], RECENT)
        )
        present = np.where(np.isnan(recent), self.fallbacks[points], recent)
        return np.where(np.isnan(self.frozen[points]), present, self.frozen[points])

    def _span(self, incident: Incident, change: AffectedSeries, key: SeriesKey) -> "_Span | None":
        table = self.table
        if key not in table.series_numbers:
            return None
        own = table.points.of(table.series_numbers[key])
        if not len(own):
            return None
        start, series_end = int(own[0]), int(own[-1]) + 1

        def at(place: Place) -> int:
            return start + int(np.searchsorted(table.points.ranks[own], table.order.rank(place)))

        def from_night(night: date) -> int:
            earlier = np.flatnonzero(table.order.days[table.points.stops[own]] < night.toordinal())
            return start + int(earlier[-1]) + 1 if len(earlier) else start

        before, after = change.levels
        first, present = at(change.bad), at(change.since or change.bad)
        if change.ending == "recovered" and change.ended_on:
            end = max(first, present if change.since else from_night(change.ended_on))
            next_first, next_level = end, before
        elif change.ending == "dismissed" and change.ended_on:
            end = from_night(change.ended_on + timedelta(1))
            next_first, next_level = end, before
        elif incident.kind == "improvement" and incident.confirmed_on:
            end, next_first, next_level = from_night(incident.confirmed_on + timedelta(1)), present, after
        elif incident.state == "accepted" and incident.closed_on:
            end, next_first, next_level = from_night(incident.closed_on), present, after
        else:
            end, next_first, next_level = series_end, series_end, after
        is_regression = incident.kind == "regression"
        return _Span(first, max(first, end), series_end, before, after, next_first, next_level, is_regression)


class _Span(NamedTuple):
    """An incident as one series saw it: the baseline stays at `before` from `first` up to `end`."""

    first: int
    end: int
    series_end: int
    before: float
    after: float
    next_first: int  # the first point of the level that is the baseline from `end` on
    next_level: float
    is_regression: bool
