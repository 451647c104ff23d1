"""One series as it was known on one night, with its levels."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cached_property
from statistics import median_high, median_low
from typing import Literal, NamedTuple

import numpy as np

from tracker.analysis.detect.changes import LARGE, SUSPECT
from tracker.analysis.detect.departure import APART, FAR, SETTLED
from tracker.analysis.detect.levels import Levels, Step, find_levels, known_after
from tracker.analysis.series import WINDOW_NIGHTS, SeriesTable
from tracker.domain.incidents import AffectedSeries
from tracker.domain.series import Place
from tracker.domain.shas import same_commit

MOST_POINTS = 120  # before the night's own
NEWS = 12  # of those, the newest. An older step was judged when it was new.
RESIZED = 0.4  # a change that has grown or shrunk by this share is resized, however noisy its series
STRAYS = 0.2  # the share of a level's points that may lie at the level before it
PRESENT = 5  # the newest points, which say where a series is now


class Hint(NamedTuple):
    kind: Literal["far", "faint"]
    place: Place


class SeriesView:
    def __init__(self, table: SeriesTable, series: int, night: int, known: Iterable[Place] = ()) -> None:
        """`known` are the places at which trials or people have shown a level to begin."""
        self.table, self.key = table, table.keys[series]
        rows, sign = table.points, self.key.metric.sign
        own = rows.of(series, night)
        # Tied commits count as one point. Of two, it is the worse: one slow commit is reason to look.
        own = own[np.lexsort((sign * table.values[own], rows.ranks[own]))]
        _, firsts, counts = np.unique(rows.ranks[own], return_index=True, return_counts=True)
        own = own[firsts + counts // 2]
        tonight = int((rows.nights[own] == night).sum())
        own = own[-MOST_POINTS - tonight :]
        self.rows: list[int] = own.tolist()
        self.values: list[float] = table.values[own].tolist()
        self.ranks: list[int] = rows.ranks[own].tolist()
        self.nights: list[int] = rows.nights[own].tolist()
        self.is_cut_short = len(own) >= MOST_POINTS or night >= WINDOW_NIGHTS  # older points are out of view
        self.first_news = len(own) - tonight - NEWS
        self.floor = table.threshold(self.rows[-1]).at
        self.is_our_own = bool(table.is_our_own[rows.runs[self.rows[-1]]])
        self._known = {self.index(place) for place in known}
        self._has_baseline = bool(
            table.starts_with_a_baseline[series] and self.rows[0] == rows.starts[series]
        )

    @cached_property
    def levels(self) -> Levels:
        sign = self.key.metric.sign
        if not self._has_baseline:
            return find_levels(self.values, self.floor, sign, self.is_our_own, self._known)
        # A level needs two points. One that was measured to be a baseline stands for both.
        values, known = [self.values[0], *self.values], {index + 1 for index in self._known if index}
        found = find_levels(values, self.floor, sign, self.is_our_own, known)
        return replace(found, steps=[replace(step, index=step.index - 1) for step in found.steps])

    def index(self, place: Place) -> int:
        """The index of the point at this place, or else of the first one after it."""
        return bisect_left(self.ranks, self.table.order.rank(place))

    def place(self, index: int) -> Place:
        return self.table.place(self.table.points, self.rows[index])

    def level_since(self, index: int, side: int) -> float:
        """Where the newest points are. Of two middle values, it is the one nearer to where they came from."""
        return (median_low if side > 0 else median_high)(self.values[index:][-PRESENT:])

    def is_back(self, level: float, before: float, after: float) -> bool:
        """Whether this level has undone the change from `before` to `after`."""
        least, step = self.floor(before), abs(after - before)
        noise = self.levels.noise_at(before)
        left = (level - before) * (1 if after > before else -1)
        return left <= 0 or left < max(least / 2, min(max(least, 2 * noise), step / 2))

    def points_that_tell(self, change: AffectedSeries) -> int:
        """How many of the newest points it takes to say which side of a change the series is on."""
        before, after = change.levels
        noise = self.levels.noise_at(max(before, after))
        if abs(after - before) < APART * noise:
            return SETTLED
        return 1 if change.size >= LARGE and abs(after - before) >= FAR * noise else 2

    def is_standing(self, step: Step) -> bool:
        later = [each.after for each in self.levels.steps if each.index > step.index]
        levels = [*later, self.level_since(step.index, step.side)]
        return not any(self.is_back(level, step.before, step.after) for level in levels)

    def has_kept_to(self, step: Step) -> bool:
        """Whether the series has stayed away from the old level since, rather than going to and fro."""
        since = self.values[step.index :]
        return sum(self.is_back(value, step.before, step.after) for value in since) <= STRAYS * len(since)

    def points_since(self, night: date) -> int:
        first = bisect_left(self.table.order.nights, night)
        return sum(each >= first for each in self.nights)

    def hint(self) -> Hint | None:
        """What the newest step is worth beside those of other series, if it is not sure alone."""
        step = self.levels.steps[-1] if self.levels.steps else None
        if step and step.far and not step.confirmed and step.index >= known_after(self.is_our_own):
            return Hint("far", self.place(step.index))
        return Hint("faint", self.place(step.index)) if step and step.faint else None

    def widest(self, step: Step) -> tuple[Place, Place]:
        """The good and bad ends of a step whose place is in doubt."""
        return self.place(max(0, step.index - 1 - step.slack)), self.place(
            min(step.index + step.slack, len(self.rows) - 1)
        )

    def end_of(self, step: Step) -> Place | None:
        """Where a later step undid this one."""
        later = (each for each in self.levels.steps if each.index > step.index)
        return next(
            (self.place(e.index) for e in later if self.is_back(e.after, step.before, step.after)), None
        )

    def nights_since(self, index: int) -> int:
        return min(2, len(set(self.nights[index:])))

    def affected(self, step: Step) -> AffectedSeries:
        good = self._last_good(step)
        return AffectedSeries(
            case=self.key.case.name,
            identity=self.key.case.identity,
            good=self.place(good),
            bad=self.place(step.index),
            metric=self.key.metric,
            before=step.before,
            after=step.after,
            nights=self.nights_since(step.index),
            confirmed=step.is_sure,
            differences=self.table.differences(self.table.points, self.rows[good], self.rows[step.index]),
        )

    def _last_good(self, step: Step) -> int:
        """Only a point at the old level shows that its commit is good. The range reaches past any other."""
        half, noise = abs(step.after - step.before) / 2, self.levels.noise_at(step.before)

        def is_good(index: int) -> bool:
            return -max(half, SUSPECT * noise) < step.side * (self.values[index] - step.before) < half

        bad = self.place(step.index)
        earlier = range(step.index - 1, max(-1, step.index - 1 - PRESENT), -1)
        same = [index for index in earlier if same_commit(self.place(index).sha, bad.sha)]
        return next(filter(is_good, [*same, *earlier]), step.index - 1)
