"""What a night could see: for each series, the smallest change that it would catch nine times in ten."""

from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis import arrays, floors, judge
from tracker.analysis.arrays import Flags, Floats, Ints
from tracker.analysis.detect import model
from tracker.analysis.detect.smallest import smallest_step
from tracker.analysis.judge import Judge, Judgement
from tracker.domain.metrics import LARGEST, SECONDARY, Metric
from tracker.domain.sensitivity import TOO_MANY_FLOORS, TOO_NOISY, Remedy, Sensitivity, Sight, Unseen

_MEDIAN_IN_MEANS = 1.25  # A median's standard error is so many times a mean's.
_SIGMAS_IN_A_DEVIATION = 1.48  # for the median deviation of normal noise


class Sizes(NamedTuple):
    """For some points, as shares of their levels."""

    detects: Floats  # NaN where too few points came before
    floors: Floats
    noises: Floats
    counts: Floats  # of the points before

    @property
    def is_too_noisy(self) -> Flags:
        """A series that is steady, and sees little only because it is young, is not."""
        has_shown_noise = (self.counts >= model.LONG) | (self.noises > self.floors)
        return has_shown_noise & (self.detects > np.maximum(TOO_NOISY, TOO_MANY_FLOORS * self.floors))


def at(known: Judge, points: Ints, with_own: bool = False) -> Sizes:
    """What each point could have shown. `with_own` asks about the night after each point."""
    table, steps = known.table, _known_steps(known)
    refuted = np.array(sorted({*chain(*known.refuted.values())}), np.int64)
    sizes = Sizes(*(np.empty(len(points)) for _ in Sizes._fields))
    for part in judge.in_parts(len(points)):
        own = points[part]
        past, series = judge.past_of(table, own, with_own), table.points.owners[own]
        signs, level = table.signs[series], np.abs(arrays.medians(past.earlier[:, -model.LEVEL :]))
        unit = np.where(past.is_ratio, 1, np.where(level > 0, level, np.nan))
        rows: Any = (signs[:, None] * (past.earlier - past.newest[:, None])).astype(np.float32)
        _take_out(rows, own + with_own, steps)
        _drop(rows, own + with_own, refuted)
        floor = np.expm1(past.least, out=past.least.copy(), where=past.is_ratio)
        # A rate that falls by its floor has moved further, as a ratio, than a time that rises by it.
        falls = past.is_ratio & (signs < 0) & (floor < 1)
        least = np.abs(np.log1p(-floor, out=past.least.copy(), where=falls))
        keen, noise = table.is_our_own[table.points.runs[own]], model.noise_of(rows)
        step = smallest_step(rows, noise, least, keen, table.is_paired[table.points.outcomes[own]])
        by_ratio = np.abs(np.expm1(signs * np.minimum(step, np.log(LARGEST))))
        share = np.where(past.is_ratio, by_ratio, step) / unit
        sizes.counts[part] = arrays.counts(past.earlier)
        has_enough = sizes.counts[part] + table.starts_with_a_baseline[series] >= model.FEWEST - 1
        sizes.detects[part] = np.where(has_enough, share, np.nan)
        sizes.floors[part], sizes.noises[part] = floor / unit, noise / unit
    return sizes


def _known_steps(known: Judge) -> Ints:
    """The points of the tracker's own results at which a regression began or ended. Those are no noise."""
    regressions = [span for span in known.spans if span.is_regression and span.is_confirmed]
    edges = {edge for span in regressions for edge in (span.first, span.next_first) if edge < span.series_end}
    found = np.array(sorted(edges), np.int64)
    return found[known.table.is_our_own[known.table.points.runs[found]]]


def _found_in(rows: Floats, ends: Ints, points: Ints, first: int) -> Iterator[tuple[int, Ints]]:
    """The rows that hold any of these points from the column `first` on, each with their columns.

    `ends` holds the point after each row.
    """
    starts = ends - rows.shape[1]
    lows, highs = np.searchsorted(points, starts + first), np.searchsorted(points, ends)
    for row in np.flatnonzero(lows < highs).tolist():
        yield row, points[lows[row] : highs[row]] - starts[row]


def _drop(rows: Floats, ends: Ints, refuted: Ints) -> None:
    """The detector never sees these points, so they close up."""
    for row, columns in _found_in(rows, ends, refuted, first=0):
        rows[row] = np.concatenate([np.full(len(columns), np.nan), np.delete(rows[row], columns)])


def _take_out(rows: Floats, ends: Ints, steps: Ints) -> None:
    """Level each row across the steps in it."""
    for row, columns in _found_in(rows, ends, steps, first=1):
        jumps = np.zeros(rows.shape[1])
        jumps[columns] = np.nan_to_num(rows[row, columns] - rows[row, columns - 1])
        rows[row] -= np.cumsum(jumps)
        rows[row, columns] = np.nan  # What is left of a jump would pass for a perfectly steady night.


def of_next_night(known: Judge, points: Ints) -> list[Sensitivity]:
    """`points` are the newest of their series."""
    table, sizes = known.table, at(known, points, with_own=True)
    figures = [[None if np.isnan(each) else each for each in column.tolist()] for column in sizes[:3]]
    keys = [table.keys[series] for series in table.points.owners[points].tolist()]
    return list(map(Sensitivity, keys, *figures, sizes.is_too_noisy.tolist()))


class Sights:
    """What each night of a table could have seen."""

    def __init__(self, known: Judge) -> None:
        self.known, table = known, known.table
        self._is_main = np.array([key.metric.name not in SECONDARY for key in table.keys], bool)
        self._is_main &= ~table.has_curves  # The noise of its points says nothing of a curve.
        self._is_speed = np.array([_is_speed(key.metric) for key in table.keys], bool)

    def of(self, judged: Judgement, rows: Ints) -> Sight:
        """`rows` are those that speak for their series."""
        table = self.known.table
        rows = rows[judged.is_judged[rows] & self._is_main[table.points.owners[judged.points[rows]]]]
        series, sizes = table.points.owners[judged.points[rows]], at(self.known, judged.points[rows])
        too_noisy = []
        for each in np.flatnonzero(sizes.is_too_noisy).tolist():
            key, value, baseline = (
                table.keys[series[each]],
                judged.values[rows[each]],
                judged.baselines[rows[each]],
            )
            change = key.metric.sign * (value - baseline) / max(abs(baseline), 1 / LARGEST)
            too_noisy.append(Unseen(key, float(sizes.detects[each]), float(change)))
        # A case whose speed cannot be judged is not fine for having a steady memory.
        cases = table.cases_of_series[series]
        is_seen = ~np.isin(cases, cases[sizes.is_too_noisy]) & ~np.isnan(sizes.detects)
        is_of_speed = bool((is_seen & self._is_speed[series]).any())
        claimed = sizes.detects[is_seen & self._is_speed[series] if is_of_speed else is_seen].tolist()
        too_noisy.sort(key=lambda each: -each.detects)
        return Sight(max(claimed, default=None), is_of_speed, tuple(too_noisy))


def _is_speed(metric: Metric) -> bool:
    """Energy and a server's first trial have wide floors of their own, which say nothing of the rest."""
    is_aside = metric.name == "step_energy" or metric.name.endswith("_first")
    return floors.family(metric) == "speed" and not is_aside


def remedy(found: Sensitivity, points: int, nights: Sequence[Sequence[Sequence[float]]]) -> Remedy | None:
    """What would help most. `nights` holds the samples of each trial, for the last few nights.

    A night's noise comes from the steps of a trial, from what differs between trials, or from the machine.
    The first of these that accounts for half of it is named.
    """
    if points < model.LONG:
        return None if found.sees_its_floor else "nights"
    if found.sees_its_floor or found.noise is None:
        return None
    enough = found.noise / np.sqrt(2)
    of_steps = [_error(trial) / np.sqrt(len(night)) for night in nights for trial in night if len(trial) > 1]
    if of_steps and median(of_steps) >= enough > 0:
        return "timing"
    of_trials = [_error([median(trial) for trial in night]) for night in nights if len(night) > 1]
    return "trials" if not of_trials or median(of_trials) >= enough > 0 else "machine"


def _error(values: Sequence[float]) -> float:
    """The standard error of their median, as a share of it."""
    middle = median(values)
    spread = np.std(values, ddof=1) if len(values) < model.LONG else _deviation(values, middle)
    return float(_MEDIAN_IN_MEANS * spread / np.sqrt(len(values)) / abs(middle)) if middle else 0


def _deviation(values: Sequence[float], middle: float) -> float:
    return _SIGMAS_IN_A_DEVIATION * median(abs(each - middle) for each in values)
