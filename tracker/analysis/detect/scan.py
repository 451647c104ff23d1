"""Find a series' levels.

The points are read from the oldest on. Each one that has left the level begins a run, which the model weighs.
"""

import math
from bisect import insort
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.detect import hindsight, model
from tracker.analysis.detect.levels import Levels, Scaled, Step, nearer_median
from tracker.analysis.detect.model import FEWEST, LEVEL, LOOK_BACK, MODEL

MOST_OF = 0.75  # A point that has come so much of the way to a level is back at it.


@dataclass(frozen=True)
class Known:
    """What the records say of a series, which its points alone might not."""

    steps: Collection[int] = ()  # the points at which a level is known to begin
    proven: Collection[int] = ()  # those of them that trials or a person bore out, and so are no noise
    origins: Collection[float] = ()  # the levels that open regressions have left, which may be out of view
    is_paired: bool = False  # Its newest point was measured beside a reference, as in a pool.
    more_work: Collection[int] = ()  # the points of a speed at which a count of the step's work has grown


def find_levels(
    values: Sequence[float],
    floor: Callable[[float], float],
    worse: int = 1,
    keen: bool = False,
    known: Known | None = None,
) -> Levels:
    """`floor` gives the least change from a level that is worth reading, and `worse` is 1 if higher is worse.

    `keen` marks the tracker's own results, which come from one machine and can be measured again.
    """
    if len(values) < FEWEST:
        return Levels(values, floor, [], 0, False)
    known = known or Known()
    # In imported results, a step that nobody has checked may be another runner, and so part of the noise.
    series = Scaled(values, floor, keen, known.steps if keen else known.proven)
    steps = _Scan(series, worse, known).steps()
    steps = [replace(step, is_gradual=hindsight.is_creep(series, step.index)) for step in steps]
    for start, end in pairwise([0, *(step.index for step in steps), len(values)]):
        steps += hindsight.steps_within(series, start, end)
    steps.sort(key=lambda step: step.index)
    return Levels(values, floor, list(_sized(series, steps)), series.noise, series.is_ratio)


def _sized(series: Scaled, steps: list[Step]) -> Iterator[Step]:
    """Each step reaches the level that it had before the next one came."""
    for step, end in zip(steps, [*(step.index for step in steps[1:]), len(series.x)], strict=False):
        after = nearer_median(
            series.values[step.index : end][: None if step.is_gradual else LEVEL], step.side
        )
        if step.side * (after - step.before) >= series.floor(step.before) and after != step.before:
            yield replace(step, after=after)


@dataclass
class _Run:
    """Points in a row that lie on one side of their level."""

    index: int
    side: int
    count: int
    size: float  # their median distance from the level
    gap: float  # the distance of the nearest
    is_return: bool = False  # They undo a regression, or a fix that has only just come.


@dataclass
class _Level:
    start: int
    values: list[float]  # with those of its last stay, if the series has come back to it
    step: Step | None = None  # that led to it
    is_return: bool = False
    value: float = math.nan


class _Scan:
    def __init__(self, series: Scaled, worse: int, known: Known) -> None:
        self.series, self.x, self.worse, self.known = series, series.x, worse, known
        self.level = _Level(0, list(series.values[:2]))
        self.levels = [self.level]

    def steps(self) -> list[Step]:
        """The confirmed steps, and after them the one that is suspected, if any."""
        suspected: list[Step] = []
        for index, value in enumerate(self.series.values[2:], 2):
            self.level.value = median(self.level.values[-LEVEL:])
            step = self._step_at(index)
            if step and step.confirmed:
                earlier = self.levels[-2].values if self._is_at_the_former_level(index) else []
                self.level, suspected = _Level(index, [*earlier], step, self._is_return(index)), []
                self.levels.append(self.level)
            elif step:
                suspected.append(step)
            self.level.values.append(value)
        return [level.step for level in self.levels if level.step] + suspected[:1]

    def _step_at(self, index: int) -> Step | None:
        """A confirmed step, or a suspected one whose run reaches the newest point."""
        before, value = self.level.value, self.series.values[index]
        if abs(self.x[index] - self.series.scaled(before)) <= self.series.least(before) / 2:
            return None
        if index in self.known.steps:
            return Step(index, before, value, math.inf)
        for run in self._runs_from(index):
            is_newest = index + run.count == len(self.x)
            needed = min(MODEL.suspect * run.count, MODEL.confirm) if is_newest else MODEL.confirm
            evidence = max(self._evidence(run, needed), self._evidence_of_more_work(run))
            if evidence >= needed and self._begins_here(run):
                return Step(index, before, value, evidence)
        return None

    def _runs_from(self, index: int) -> Iterator[_Run]:
        """The run as each night saw it, for as long as its points stay away from the level."""
        level, least = self.series.scaled(self.level.value), self.series.least(self.level.value)
        side, is_return = 1 if self.x[index] > level else -1, self._is_return(index)
        # Nobody is blamed for the end of a lucky night or two.
        is_lucky = self.level.step and self.level.step.side != self.worse and self._points_of_level() < FEWEST
        distances: list[float] = []
        for count, point in enumerate(self.x[index : index + LEVEL], 1):
            insort(distances, side * (point - level))
            gap, size = distances[0], (distances[count // 2] + distances[(count - 1) // 2]) / 2
            is_return = is_return and gap >= MOST_OF * abs(self.x[index] - level)
            if gap <= least / 2 or (is_lucky and side == self.worse and not is_return):
                return
            if size >= least:
                yield _Run(index, side, count, size, gap, is_return)

    def _evidence(self, run: _Run, needed: float) -> float:
        """The one measure: the run's points, times what each is worth, over the visits that went as far.

        Visits are slow to count, so it gives 0 for a run that has less than `needed` even without them.
        """
        # A step is no surer than the level that it leaves. But fixes are common, and chance would not
        # land just where the series has been.
        points = 2 * run.count if run.is_return else min(run.count, self._points_of_level() + 1)
        if points * (1 + MODEL.bonus) < needed:
            return 0
        end = run.index + run.count
        least = model.for_worth(self.series.least(self.level.value), self.known.is_paired)
        evidence = float(
            points * model.worth(run.count, run.size, run.gap, self.series.noises[end - 1], least)
        )
        if not self.series.keen:
            # In a young series, a first point must still be suspected. Further ones add little.
            evidence *= min(1, end / MODEL.enough) ** min(run.count, 2)
        if evidence < needed:
            return 0
        evidence /= model.against(run.count, run.index - self._visits(run))
        can_wait = run.side != self.worse and run.count < FEWEST and not run.is_return  # It is good news.
        return min(evidence, MODEL.nearly_confirmed) if can_wait else evidence

    def _evidence_of_more_work(self, run: _Run) -> float:
        """A step that does more is likely to take longer. That is reason to look, and never proof."""
        has_more_work = run.index in self.known.more_work and run.side == self.worse
        if not has_more_work or run.size < MODEL.with_more_work * self.series.noises[run.index]:
            return 0
        return min(MODEL.suspect * run.count, MODEL.nearly_confirmed)

    def _points_of_level(self) -> int:
        return LEVEL if self.level.start in self.known.proven else len(self.level.values)

    def _begins_here(self, run: _Run) -> bool:
        """A first point that is out of line with its run is noise or a spike, unless it is news by itself."""
        level = self.series.scaled(self.level.value)
        previous, first = (run.side * (point - level) for point in self.x[run.index - 1 : run.index + 1])
        if abs(previous - run.size) < run.size / 4:
            return False  # The point before is there already.
        tolerance = max(run.size / 3, MODEL.reach * self.series.noises[run.index])
        if first >= run.size / 2 and abs(first - run.size) <= tolerance:
            return True
        return self._evidence(_Run(run.index, run.side, 1, first, first), 1) >= 1

    def _visits(self, run: _Run) -> arrays.Ints:
        """The earlier points that were as far from their own level, and the ends of short stays that were."""
        height = float(model.visit_height(run.gap, self.series.noises[run.index]))
        found, oldest, here = [], run.index - LOOK_BACK, self.series.scaled(self.level.value)
        for level, end in zip(
            self.levels, [*(each.start for each in self.levels[1:]), run.index], strict=True
        ):
            own, points = self.series.scaled(level.value), range(max(level.start, oldest), end)
            found += [point for point in points if run.side * (self.x[point] - own) >= height]
            is_short = level.start > max(0, end - LEVEL) and level.start not in self.known.proven
            is_returned_to = run.is_return and end == self.level.start and end - level.start >= FEWEST
            if points and is_short and not is_returned_to and run.side * (own - here) >= height:
                found.append(end - 1)
        return np.array(found, np.int64)

    def _is_return(self, index: int) -> bool:
        level, here = self.level, self.series.scaled(self.level.value)
        gain = self.worse * (here - self.x[index])
        if gain > 0:
            origins = [*self.known.origins, *([level.step.before] if level.step else [])]
            heights = (self.worse * (here - self.series.scaled(each)) for each in origins)
            return any(MOST_OF * height <= gain <= 3 * height for height in heights)
        if not (level.is_return and self._is_at_the_former_level(index)):
            return False
        return index - level.start < FEWEST <= level.start - self.levels[-2].start

    def _is_at_the_former_level(self, index: int) -> bool:
        if len(self.levels) < 2:
            return False
        former = self.levels[-2].value
        tolerance = max(self.series.least(former), 3 * self.series.noises[index])
        return abs(self.x[index] - self.series.scaled(former)) < tolerance
