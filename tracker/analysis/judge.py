"""The one judge: a series' baseline at a point, and whether a figure is worse, better or the same.

The comment, the gate, `compare`, `history` and the dashboard all ask here.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.arrays import Flags, Floats, Ints
from tracker.analysis.detect import ordinary
from tracker.analysis.detect.model import FEWEST, LOOK_BACK
from tracker.analysis.incidents.findings import refuted_points
from tracker.analysis.series import RECENT, WINDOW_NIGHTS, SeriesTable
from tracker.domain.comparison import Difference, Word
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.metrics import COLLAPSED
from tracker.domain.series import Place, SeriesKey

WORSE, SAME, BETTER = 1, 0, -1
_WORDS: dict[int, Word] = {WORSE: "worse", SAME: "same", BETTER: "better"}
_AT_ONCE = 2048  # points; their matrices then stay in the processor's cache


class Past(NamedTuple):
    """Some points with those before them, as logarithms where a series is all above zero."""

    earlier: Floats  # a matrix, as in `arrays`
    newest: Floats
    least: Floats  # the floor
    is_ratio: Flags


class Bands(NamedTuple):
    """How far a figure may lie from its baseline by noise and bursts alone, at some points.

    No incident has a say in this.
    """

    up: Floats
    down: Floats
    is_ratio: Flags  # The two distances are then logarithms.
    counts: Ints  # of the earlier points that they rest on


class Judgement(NamedTuple):
    """Some points of a table against their baselines. Each column has a row for each point."""

    points: Ints
    values: Floats
    baselines: Floats  # NaN where there is none
    widths: Floats  # of the band around the baseline in which a point is the same
    verdicts: Ints
    is_judged: Flags  # it has enough points before it for a change to be seen
    bands: Bands

    @classmethod
    def joined(cls, parts: Sequence["Judgement"]) -> "Judgement":
        *columns, bands = zip(*parts, strict=True)
        whole: list[Any] = [np.concatenate(column) for column in columns]
        return cls._make([*whole, Bands._make(map(np.concatenate, zip(*bands, strict=True)))])

    def difference(self, row: int) -> Difference:
        baseline = float(self.baselines[row])
        verdict = _WORDS[int(self.verdicts[row])] if self.is_judged[row] else None
        return Difference(None if math.isnan(baseline) else baseline, float(self.values[row]), verdict)

    def worst_rows(self, groups: Ints) -> Ints:
        """The row that speaks for each group: a worse point, or else a better one, and the furthest."""
        if np.bincount(groups, minlength=1).max() <= 1:
            return np.arange(len(groups))
        distances = np.nan_to_num(np.abs(self.values - self.baselines))
        keys = (distances, self.verdicts != SAME, self.verdicts == WORSE, self.is_judged, groups)
        rows = np.lexsort(keys)
        last: Ints = rows[np.diff(groups[rows], append=-1) != 0]
        return last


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
    is_confirmed: bool
    rank: float  # of the commit at which it began, which may be older than any point in view
    is_over: bool  # The series went back to where it was. Two curves may differ and end at one level.

    @property
    def changed_until(self) -> int:
        """The point from which the change no longer holds. One that was accepted holds for good."""
        return self.end if self.is_over else self.series_end

    @property
    def half_step(self) -> float:
        """Many nights or cases show a step that one point would not, so half of it is enough to count."""
        return abs(self.after - self.before) / 2


def verdicts(values: Floats, baselines: Floats, widths: Floats, signs: Ints) -> Ints:
    """WORSE, BETTER or SAME for each value. `signs` are those of a change for the worse."""
    gaps = signs * (values - baselines)
    return np.where(gaps > widths, WORSE, np.where(gaps < -widths, BETTER, SAME))


def widths(before: Floats, after: Floats, bands: Bands, least: Floats, half_steps: Floats) -> Floats:
    """How far each figure may lie from the one before and be the same. `least` is the floor.

    The dashboard's comparison.js does this for two commits. tests/report/differences.toml tests both.
    """
    distance = np.where(after >= before, bands.up, -bands.down)
    by_ratio = before * np.expm1(np.where(bands.is_ratio, distance, 0))
    by_noise = np.abs(np.where(bands.is_ratio, by_ratio, distance))
    return np.minimum(np.maximum(by_noise, least), half_steps)


class Judge:
    """It judges the points of one table by the incidents that it has been told of."""

    def __init__(self, table: SeriesTable, incidents: Iterable[Incident] = ()) -> None:
        self.table = table
        self._spans: dict[int, list[Span]] = {}  # by the incident's id
        self.refuted: dict[int, list[int]] = {}  # likewise: the points that trials or people have found false
        self.learn(incidents)

    def learn(self, incidents: Iterable[Incident]) -> None:
        """Each replaces what was known of it."""
        for incident in incidents:
            self._spans[incident.id] = _spans_of(self.table, incident)
            self.refuted[incident.id] = self.table.find(refuted_points([incident]))

    @property
    def spans(self) -> list[Span]:
        return [*chain(*self._spans.values())]

    def at(self, points: Ints) -> Judgement:
        """Judge each point against its baseline. `points` are in ascending order."""
        table, refuted = self.table, [*chain(*self.refuted.values())]
        values, series, bands = table.values[points], table.points.owners[points], bands_at(table, points)
        baselines, steps = _baselines(table, points, self.spans, refuted)
        # An incident is evidence for a move in its own direction, and for none in the other.
        half_steps = np.where(steps * (values - baselines) >= 0, np.abs(steps) / 2, np.inf)
        allowed = widths(baselines, values, bands, table.least_changes(points, baselines), half_steps)
        found = verdicts(values, baselines, allowed, _signs(table, series, baselines, values))
        found[np.isin(points, refuted)] = SAME
        by_curve = table.has_curves[series]  # Its incidents have compared the curves, step by step.
        found = np.where(by_curve, np.where(np.isnan(steps), SAME, WORSE), found)
        has_enough = (bands.counts >= np.where(by_curve, 1, FEWEST - 1)) | table.starts_with_a_baseline[
            series
        ]
        is_judged = has_enough & ~np.isnan(baselines) & table.is_watched[series]
        return Judgement(points, values, baselines, allowed, found, is_judged, bands)

    def between(self, base: Ints, head: Ints) -> dict[SeriesKey, Difference]:
        """Judge each series by its points among `head`, with those among `base` for a baseline."""
        table = self.table
        sides: list[dict[int, list[int]]] = [{}, {}]
        for side, points in zip(sides, (base, head), strict=True):
            for point in points.tolist():
                side.setdefault(int(table.points.owners[point]), []).append(point)
        series = sorted(sides[0].keys() & sides[1].keys())
        if not series:
            return {}
        old, new = (np.array([median(table.values[side[n]]) for n in series]) for side in sides)
        firsts, lasts = np.sort([[side[n][-1] for n in series] for side in sides], axis=0)
        half_steps, has_changed = np.full(len(series), np.inf), np.zeros(len(series), bool)
        for span in self.spans:
            at_first, at_last = (
                (span.first <= each) & (each < span.changed_until) for each in (firsts, lasts)
            )
            has_changed |= at_first != at_last
            for edge in (span.first, span.end):
                crosses = (firsts < edge) & (edge <= lasts)
                half_steps[crosses] = np.minimum(half_steps[crosses], span.half_step)
        allowed = widths(old, new, bands_at(table, lasts), table.least_changes(lasts, old), half_steps)
        by_points = verdicts(new, old, allowed, _signs(table, np.array(series), old, new))
        found = np.where(table.has_curves[series], np.where(has_changed, WORSE, SAME), by_points).tolist()
        return {
            table.keys[number]: Difference(before, after, _WORDS[verdict])
            for number, before, after, verdict in zip(series, old.tolist(), new.tolist(), found, strict=True)
        }


def _signs(table: SeriesTable, series: Ints, before: Floats, after: Floats) -> Ints:
    """Those of a change for the worse. A loss that has collapsed is worse, though it is lower."""
    signs: Ints = table.signs[series]
    for row in np.flatnonzero(after <= COLLAPSED * before).tolist():
        if table.keys[series[row]].metric.is_collapse(before[row], after[row]):
            signs[row] = -1
    return signs


def in_parts(count: int) -> Iterator[slice]:
    return (slice(first, first + _AT_ONCE) for first in range(0, count, _AT_ONCE))


def past_of(table: SeriesTable, points: Ints, with_own: bool = False) -> Past:
    """`with_own` counts each point among the earlier ones, as for a figure that comes just after it."""
    firsts = table.points.starts[table.points.owners[points]]
    earlier = _earlier(table, points, points + with_own, firsts, LOOK_BACK)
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
    values = arrays.before_each(table.values, ends, firsts, width)
    ages = table.points.nights[points, None] - arrays.windows(table.points.nights, ends, width)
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
        up, down = ordinary.reach(differences, past.least, table.is_our_own[table.points.runs[points[part]]])
        bands.up[part], bands.down[part], bands.is_ratio[part] = up, down, past.is_ratio
        bands.counts[part] = arrays.counts(differences)
    return bands


def _baselines(
    table: SeriesTable, points: Ints, spans: Sequence[Span], refuted: Sequence[int]
) -> tuple[Floats, Floats]:
    """Each point's baseline, and the step of the incident that it lies in, or else NaN.

    A baseline is the median of the last points at the present level, unless an incident has frozen it.
    """
    rows = table.points
    firsts = rows.starts[rows.owners[points]]  # where the level began
    fallbacks = np.full(len(points), np.nan)  # its value, for as long as it has no earlier point
    frozen = np.full(len(points), np.nan)
    steps = np.full(len(points), np.nan)
    numbers = points.tolist() if spans else []

    def between_points(first: int, end: int) -> slice:
        return slice(bisect_left(numbers, first), bisect_left(numbers, end))

    for span in sorted(spans, key=lambda span: (span.next_first, span.end)):
        later = between_points(span.end, span.series_end)
        firsts[later], fallbacks[later] = span.next_first, span.next_level
    # Of several that last at once, the oldest regression gives the baseline.
    for span in sorted(spans, key=lambda span: (span.is_regression, -span.first, -span.rank)):
        during = between_points(span.first, span.end)
        frozen[during], steps[during] = span.before, span.after - span.before
    ends = rows.first_tied[points]
    earlier = _earlier(table, points, ends, firsts, RECENT)
    if refuted:
        earlier[np.isin(ends[:, None] - np.arange(RECENT, 0, -1), refuted)] = np.nan
    recent = arrays.medians(earlier)
    present = np.where(np.isnan(recent), fallbacks, recent)
    return np.where(np.isnan(frozen), present, frozen), steps


def _spans_of(table: SeriesTable, incident: Incident) -> list[Span]:
    """What the incident says of its series' levels."""
    return [
        span
        for each in incident.affected
        if incident.kind != "rounding"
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
        first,
        max(first, end),
        series_end,
        before,
        after,
        next_first,
        next_level,
        is_regression,
        change.confirmed,
        rank,
        is_over=change.ending in ("recovered", "dismissed") and change.ended_on is not None,
    )
