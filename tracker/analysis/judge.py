"""The one judge: a series' baseline at a point, and whether a figure is worse, better or the same.

The comment, the gate, `compare`, `history` and the dashboard all ask here.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis.detect import habits
from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.detect.habits import Flags
from tracker.analysis.detect.partition import Floats, Ints
from tracker.analysis.incidents.findings import refuted_points
from tracker.analysis.series import RECENT, WINDOW_NIGHTS, SeriesTable, grouped
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.night import Trend, Word
from tracker.domain.series import Place, SeriesKey

WORSE, SAME, BETTER = 1, 0, -1
_WORDS: dict[int, Word] = {WORSE: "worse", SAME: "same", BETTER: "better"}
_AT_ONCE = 2048  # points; their matrices then stay in the processor's cache


@dataclass(frozen=True)
class Judgement:
    """The baselines and verdicts of some points of a table, in the points' order."""

    baselines: Floats  # NaN where there is none
    widths: Floats  # of the band around the baseline in which a point is the same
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


class Bands(NamedTuple):
    """How far a figure may lie from its baseline by noise and bursts alone, at some points.

    No incident has a say in this. The dashboard's comparison.js turns these into widths as `_widths` does.
    """

    up: Floats
    down: Floats
    is_ratio: Flags  # The two distances are then logarithms.
    counts: Ints  # of the earlier points that they rest on

    def at(self, rows: Ints) -> "Bands":
        return Bands(self.up[rows], self.down[rows], self.is_ratio[rows], self.counts[rows])


class Span(NamedTuple):
    """An incident as one series saw it: the baseline stays at `before` from `first` up to `end`."""

    first: int
    end: int
    series_end: int
    before: float
    after: float
    next_first: int  # the first point of the level that is the baseline from `end` on
    next_level: float
    is_regression: bool
    rank: float  # of the commit at which it began, which may be older than any point in view

    @property
    def half_step(self) -> float:
        """Many nights or cases show a step that one point would not, so half of it is enough to count."""
        return abs(self.after - self.before) / 2


def verdicts(values: Floats, baselines: Floats, widths: Floats, signs: Ints) -> Ints:
    """WORSE, BETTER or SAME for each value. `signs` are those of a change for the worse."""
    gaps = signs * (values - baselines)
    return np.where(gaps > widths, WORSE, np.where(gaps < -widths, BETTER, SAME))


def judge(table: SeriesTable, incidents: Sequence[Incident], points: Ints) -> Judgement:
    """A baseline is the median of the last points at the present level, or frozen by a regression.

    `points` are in ascending order.
    """
    refuted = table.find(refuted_points(incidents))
    return _judge(table, points, bands_at(table, points), spans_of(table, incidents), refuted)


def night_by_night(
    table: SeriesTable, changed: Mapping[date, Sequence[Incident]], points: Ints
) -> tuple[Judgement, Bands]:
    """Judge each point as its own night did. `changed` has the incidents that were new or changed on each."""
    bands, count = bands_at(table, points), len(points)
    whole = Judgement(np.empty(count), np.empty(count), np.empty(count, np.int64), np.empty(count, bool))
    spans: dict[int, list[Span]] = {}
    refuted: dict[int, list[int]] = {}
    nights = table.order.nights
    for night, rows in zip(nights, grouped(table.points.nights[points], len(nights)), strict=True):
        for incident in changed.get(night, ()):
            spans[incident.id] = spans_of(table, [incident])
            refuted[incident.id] = table.find(refuted_points([incident]))
        own = _judge(
            table, points[rows], bands.at(rows), [*chain(*spans.values())], [*chain(*refuted.values())]
        )
        whole.baselines[rows], whole.widths[rows] = own.baselines, own.widths
        whole.verdicts[rows], whole.is_judged[rows] = own.verdicts, own.is_judged
    return whole, bands


def _judge(
    table: SeriesTable, points: Ints, bands: Bands, spans: Sequence[Span], refuted: Sequence[int]
) -> Judgement:
    baselines, half_steps = _levels(table, points, spans, refuted)
    values, series = table.values[points], table.points.owners[points]
    widths = np.minimum(_widths(table, points, bands, values, baselines), half_steps)
    has_enough = (bands.counts >= FEWEST - 1) | table.starts_with_a_baseline[series]
    is_judged = has_enough & ~np.isnan(baselines) & table.is_watched[series]
    found = verdicts(values, baselines, widths, table.signs[series])
    found[np.isin(points, refuted)] = SAME  # trials have outvoted it
    return Judgement(baselines, widths, found, is_judged)


def between(table: SeriesTable, incidents: Sequence[Incident], base: str, head: str) -> dict[SeriesKey, Word]:
    """The verdict on each series at `head`, with its figure at `base` for a baseline."""
    spans, shas = spans_of(table, incidents), np.array([place.sha for place in table.order.places])
    sides: list[dict[int, list[int]]] = [{}, {}]
    for side, sha in zip(sides, (base, head), strict=True):
        for point in np.flatnonzero((shas == sha)[table.points.stops]).tolist():
            side.setdefault(int(table.points.owners[point]), []).append(point)
    series = sorted(sides[0].keys() & sides[1].keys())
    if not series:
        return {}
    old, new = (np.array([median(table.values[side[n]]) for n in series]) for side in sides)
    firsts, lasts = np.sort([[side[n][-1] for n in series] for side in sides], axis=0)
    widths = _widths(table, lasts, bands_at(table, lasts), new, old)
    for span in spans:
        crosses = ((firsts < span.first) & (span.first <= lasts)) | (
            (firsts < span.end) & (span.end <= lasts)
        )
        widths[crosses] = np.minimum(widths[crosses], span.half_step)
    found = verdicts(new, old, widths, table.signs[series]).tolist()
    return {table.keys[n]: _WORDS[each] for n, each in zip(series, found, strict=True)}


def in_parts(count: int) -> Iterator[slice]:
    return (slice(first, first + _AT_ONCE) for first in range(0, count, _AT_ONCE))


def past_of(table: SeriesTable, points: Ints, with_own: bool = False) -> Past:
    """`with_own` counts each point among the earlier ones, as for a figure that comes just after it."""
    firsts = table.points.starts[table.points.owners[points]]
    earlier = _earlier(table, points, points + with_own, firsts, habits.LOOK_BACK)
    newest = table.values[points]
    level = np.where(np.isnan(earlier[:, -1]), newest, earlier[:, -1])
    least = table.least_changes(points, level)
    is_ratio = (newest > 0) & ~(earlier <= 0).any(axis=1)
    np.log(earlier, out=earlier, where=True if is_ratio.all() else is_ratio[:, None])
    newest[is_ratio] = np.log(newest[is_ratio])
    least[is_ratio] = np.log1p(least[is_ratio] / level[is_ratio])
    return Past(earlier, newest, least, is_ratio)


def _earlier(table: SeriesTable, points: Ints, ends: Ints, firsts: Ints, width: int) -> Floats:
    """The values before `ends`, as far as they were known on each point's night and lie in its window."""
    values = habits.before_each(table.values, ends, firsts, width)
    ages = table.points.nights[points, None] - habits.windows(table.points.nights, ends, width)
    ages[:, -RECENT:] = np.minimum(ages[:, -RECENT:], 0)
    np.putmask(values, (ages < 0) | (ages >= WINDOW_NIGHTS), np.nan)
    return values


def bands_at(table: SeriesTable, points: Ints, with_own: bool = False) -> Bands:
    """`with_own` is as for `past_of`."""
    count = len(points)
    bands = Bands(np.empty(count), np.empty(count), np.empty(count, bool), np.empty(count, np.int64))
    for part in in_parts(count):
        past = past_of(table, points[part], with_own)
        # Single precision is ample for differences, and halves the time that a dashboard spends here.
        differences: Any = (past.earlier - past.newest[:, None]).astype(np.float32)
        reach = habits.reach(differences, past.least, table.is_our_own[table.points.runs[points[part]]])
        bands.up[part], bands.down[part], bands.is_ratio[part] = reach.up, reach.down, past.is_ratio
        bands.counts[part] = habits.counts(differences)
    return bands


def _widths(table: SeriesTable, points: Ints, bands: Bands, values: Floats, baselines: Floats) -> Floats:
    distance = np.where(values >= baselines, bands.up, -bands.down)
    by_ratio = baselines * np.expm1(np.where(bands.is_ratio, distance, 0))
    return np.maximum(
        np.abs(np.where(bands.is_ratio, by_ratio, distance)), table.least_changes(points, baselines)
    )


def _levels(
    table: SeriesTable, points: Ints, spans: Sequence[Span], refuted: Sequence[int]
) -> tuple[Floats, Floats]:
    """Each point's baseline, and half the step of the incident that it lies in, or else infinity."""
    rows = table.points
    firsts = rows.starts[rows.owners[points]]  # where the level began
    fallbacks = np.full(len(points), np.nan)  # its value, for as long as it has no earlier point
    frozen = np.full(len(points), np.nan)
    half_steps = np.full(len(points), np.inf)
    numbers = points.tolist() if spans else []

    def between_points(first: int, end: int) -> slice:
        return slice(bisect_left(numbers, first), bisect_left(numbers, end))

    for span in sorted(spans, key=lambda span: (span.next_first, span.end)):
        later = between_points(span.end, span.series_end)
        firsts[later], fallbacks[later] = span.next_first, span.next_level
    # Of several that last at once, the oldest regression gives the baseline.
    for span in sorted(spans, key=lambda span: (span.is_regression, -span.first, -span.rank)):
        during = between_points(span.first, span.end)
        frozen[during], half_steps[during] = span.before, span.half_step
    ends = rows.first_tied[points]
    earlier = _earlier(table, points, ends, firsts, RECENT)
    if refuted:
        earlier[np.isin(ends[:, None] - np.arange(RECENT, 0, -1), refuted)] = np.nan
    recent = habits.medians(earlier)
    present = np.where(np.isnan(recent), fallbacks, recent)
    return np.where(np.isnan(frozen), present, frozen), half_steps


def spans_of(table: SeriesTable, incidents: Iterable[Incident]) -> list[Span]:
    """What the incidents say of their series' levels."""
    return [
        span
        for incident in incidents
        for each in incident.affected
        if each.metric and each.ending in (None, "recovered", "unmeasured", "dismissed", "carried")
        if (span := _span(table, incident, each, SeriesKey(incident.machine, each.bench_case, each.metric)))
    ]


def _span(table: SeriesTable, incident: Incident, change: AffectedSeries, key: SeriesKey) -> Span | None:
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
    rank = table.order.rank(change.bad)
    return Span(
        first, max(first, end), series_end, before, after, next_first, next_level, is_regression, rank
    )
