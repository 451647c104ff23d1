"""A series' levels, as the steps between them. docs/detection.md explains the rules.

The points are read from the oldest on. Each is set against the level just before it, however young that is.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from statistics import linear_regression, median, median_high, median_low

import numpy as np

from tracker.analysis.detect import habits
from tracker.analysis.detect.changes import LARGE, find_changes
from tracker.analysis.detect.departure import APART, LASTING, LEVEL, LONG, SETTLED, Departure
from tracker.analysis.detect.partition import Floats, Ints

PLACED = 6.0  # times the noise: a smaller step may seem a point earlier or later than it is
SHIFTED = 0.9  # of the pairs of points around a subtle step, the share that must lie its way


@dataclass(frozen=True)
class Step:
    index: int  # the first point of the new level
    before: float
    after: float
    confirmed: bool  # or else only suspected
    far: bool = False  # far outside anything that the series has done
    returns: bool = False  # to the level before the last step
    faint: bool = False  # confirmed only if other series have it too
    gradual: bool = False  # part of a drift, with no one point to blame
    subtle: bool = False  # it shows only in hindsight, over many points
    slack: int = 0  # noise leaves its place in doubt by so many points

    @property
    def is_sure(self) -> bool:
        return self.confirmed and not self.faint

    @property
    def side(self) -> int:
        return 1 if self.after > self.before else -1


@dataclass(frozen=True)
class Levels:
    steps: Sequence[Step]  # oldest first
    noise: float  # at the newest point: a share of the level, or an amount unless `is_ratio`
    is_ratio: bool

    def noise_at(self, level: float) -> float:
        return self.noise * level if self.is_ratio else self.noise


def find_levels(
    values: Sequence[float],
    floor: Callable[[float], float],
    worse: int = 1,
    keen: bool = False,
    known: Collection[int] = (),
) -> Levels:
    """`floor` gives the least change from a level that is worth reading, and `worse` is 1 if higher is worse.

    `keen` suspects smaller steps in a short series: for results that can be measured again.
    `known` are the points at which a level is known to begin. The jumps there are no noise.
    """
    if len(values) < SETTLED:
        return Levels([], 0, False)
    scan = _Scan(values, floor, worse, keen, [each for each in known if 0 < each < len(values)])
    for index in scan.ordinary:
        scan.visit(index)
    noise = scan.ordinary[len(values) - 1][0]
    scan.steps += list(scan.subtle_steps(noise))
    return Levels(list(scan.sized_steps()), noise, scan.is_ratio)


def known_after(keen: bool) -> int:
    """The points after which a series is known well enough for a far step to be believed at once.

    The tracker's own results come from one quiet machine. Others may come from a pool of runners.
    """
    return SETTLED if keen else LONG


def _possible_starts(x: Floats, large: float) -> Ints:
    """The few points at which the rules could find a step: the newest, and those that stand out."""
    padded = np.concatenate([np.full(LEVEL, np.nan), x, np.full(SETTLED, np.nan)])
    points = np.arange(len(x))
    earlier, later = (
        padded[points[:, None] + np.arange(LEVEL)],
        padded[points[:, None] + LEVEL + np.arange(SETTLED)],
    )
    stands_out = (np.abs(x - earlier[:, -1]) >= large / 2) | (points >= len(x) - LEVEL)
    for side in (1, -1):
        reached = side * earlier >= (side * later).min(axis=1)[:, None]
        stands_out |= (reached.sum(axis=1) <= 2) | ~reached[:, -LASTING - 1 :].any(axis=1)
    return np.flatnonzero(stands_out & (points >= 2))


class _Scan:
    def __init__(
        self,
        values: Sequence[float],
        floor: Callable[[float], float],
        worse: int,
        keen: bool,
        known: list[int],
    ) -> None:
        self.values, self.floor, self.worse, self.keen = values, floor, worse, keen
        self.is_ratio = min(values) > 0  # noise grows with the level, so steps are ratios where they can be
        x = np.log(values) if self.is_ratio else np.array(values, float)
        self.x: list[float] = x.tolist()
        self.steps: list[Step] = []
        self.known = known
        starts = _possible_starts(x, self._large(median(values)))
        if known:
            starts, jumps = np.union1d(starts, known), np.zeros_like(x)
            jumps[known] = np.diff(x, prepend=0)[known]
            x = x - np.cumsum(jumps)
            x[known] = np.nan  # What is left of such a jump would pass for a perfectly steady night.
        least = np.array([self._least(values[index - 1]) for index in starts.tolist()])
        reach = habits.reach(
            habits.before_each(x, starts, np.zeros_like(starts)), least, np.full(len(starts), keen)
        )
        # For each possible start, the fields of a `Reach`.
        self.ordinary: dict[int, list[float]] = dict(
            zip(starts.tolist(), np.column_stack(reach).tolist(), strict=True)
        )

    def visit(self, index: int) -> None:
        step = self._step_at(index) if index > 1 else None
        if index in self.known:
            before = median(self.values[self._start() : index][-LEVEL:])
            step = step or Step(index, before, self.values[index], True)
            self.steps.append(replace(step, confirmed=True, faint=False, gradual=False, slack=0))
        elif step and self._ends_a_burst(step):
            self.steps.pop()
        elif step:
            self.steps.append(step)

    def _step_at(self, index: int) -> Step | None:
        age = index - self._start()
        before = median(self.values[index - min(age, LEVEL) : index])
        level, least = self._scaled(before), self._least(before)
        side = 1 if self.x[index] > level else -1
        run = list(
            takewhile(
                lambda gap: gap > least / 2, (side * (x - level) for x in self.x[index : index + LEVEL])
            )
        )
        if not run or median(run[:LONG]) < least:
            return None
        is_last, is_return = index + len(run) == len(self.x), self._returns(index, side)
        if len(run) == 1 and not is_last and not is_return:
            return None
        departure = self._departure(index, side, before, run)
        if run[0] < median(run[:LASTING]) / 3 and not departure.begins_with_news:
            return None  # the step comes a point later
        if abs(departure.heights[-1] - departure.size) < least / 2:
            return None  # the point before is there already
        goes_on = bool(self.steps) and side == self.steps[-1].side and departure.begins_with_news
        if self.steps and age < SETTLED and not (is_return or goes_on or self._start() in self.known):
            return None
        far = not is_return and departure.is_far
        if is_return:
            # A fix is believed at once, and so is the loss of a fix that has only just come.
            confirmed = side != self.worse or age < SETTLED or len(run) >= LASTING
        else:
            is_urgent = far and side == self.worse and index >= known_after(self.keen) and len(run) > 1
            confirmed = is_urgent or departure.has_lasted()
        is_suspected = is_last and (is_return or departure.is_suspicious())
        if not (confirmed or is_suspected) or departure.begins_with_a_spike():
            return None
        size = departure.size
        return Step(
            index,
            before,
            self._unscaled(level + side * size),
            confirmed,
            far,
            returns=is_return,
            faint=confirmed and not is_return and departure.is_faint(),
            gradual=self._is_gradual(index, len(run)),
            slack=int(size < PLACED * departure.noise or departure.heights[-1] > size / 2),
        )

    def _departure(self, index: int, side: int, before: float, run: list[float]) -> Departure:
        first, level = max(0, index - habits.LOOK_BACK), self._scaled(before)
        residuals: list[float] = []
        for start, end in pairwise(
            [first, *(step.index for step in self.steps if step.index > first), index]
        ):
            own = median(self.x[start:end])
            residuals += [side * (x - own) for x in self.x[start:end]]
        noise, noise_reach, up, down = self.ordinary[index]
        heights = [side * (x - level) for x in self.x[first:index]]
        return Departure(
            run,
            heights,
            residuals,
            self._least(before),
            self._large(before),
            noise,
            noise_reach,
            up if side > 0 else down,
        )

    def _returns(self, index: int, side: int) -> bool:
        """Whether the point undoes the last step, and that was too large for this to be chance."""
        if not self.steps or self.steps[-1].side == side:
            return False
        last = self.steps[-1]
        old = self._scaled(last.before)
        size = abs(self._scaled(last.after) - old)
        if size < APART * self.ordinary[index][0] or abs(self.x[index] - old) > size / 4:
            return False
        if last.far or (last.returns and last.side == self.worse):
            return True
        if not last.returns:
            return False
        # A regression that had settled is back soon after it was fixed.
        return index - last.index < LONG and last.index - self.steps[-2].index >= SETTLED

    def _ends_a_burst(self, step: Step) -> bool:
        """A short stay that is undone was no level, unless it was far from anything else."""
        if not self.steps or self.steps[-1].side == step.side or self._start() in self.known:
            return False
        last = self.steps[-1]
        is_undone = abs(step.after - last.before) < abs(last.after - last.before) / 2
        return is_undone and step.index - last.index <= LASTING and not self._returns(step.index, step.side)

    def subtle_steps(self, noise: float) -> Iterator[Step]:
        """Steps that noise and spikes hide from a run of points show in the last level as a whole."""
        start = first = self._start()
        values = self.values[start:]
        if len(values) < 2 * LONG:
            return
        old, new = median(values[:LONG]), median(values[-LONG:])
        least = self._least(old)
        if abs(self._scaled(new) - self._scaled(old)) < max(least, 2 * noise):
            return
        for change in find_changes(values, floor=self.floor(old) / (abs(old) + self.floor(old) or 1)):
            index, side = first + change.index, 1 if change.after > change.before else -1
            earlier, later = self.x[max(start, index - LEVEL) : index], self.x[index : index + LONG]
            if not change.confirmed or min(len(earlier), len(later)) < LONG:
                continue
            shifted = np.mean(side * np.subtract.outer(later, earlier) > 0)
            if side * (median(later) - median(earlier)) >= least / 2 and shifted >= SHIFTED:
                gradual = self._is_gradual(index, LONG)
                yield Step(index, change.before, change.after, True, gradual=gradual, subtle=True, slack=2)
                start = index

    def sized_steps(self) -> Iterator[Step]:
        """Each step reaches the level that it had before the next one came."""
        ends = [*(step.index for step in self.steps[1:]), len(self.values)]
        for step, end in zip(self.steps, ends, strict=False):
            own = self.values[step.index : min(end, step.index + LEVEL)]
            after = (median_low if step.side > 0 else median_high)(own)
            if step.side * (after - step.before) >= self.floor(step.before) and after != step.before:
                yield replace(step, after=after)

    def _start(self) -> int:
        """The index at which the latest level starts."""
        return self.steps[-1].index if self.steps else 0

    def _is_gradual(self, index: int, count: int) -> bool:
        """Whether a slope fits the points around this one better than a step does."""
        start = max((step.index for step in self.steps if not step.gradual), default=0)
        earlier, later = self.x[max(start, index - LEVEL) : index], self.x[index : index + min(count, LONG)]
        points = earlier + later
        if len(earlier) < SETTLED:
            return False
        slope, intercept = linear_regression(range(len(points)), points)
        off_slope = sum(abs(x - intercept - slope * number) for number, x in enumerate(points))
        off_step = sum(abs(x - level) for side in (earlier, later) for level in [median(side)] for x in side)
        return off_slope < off_step

    def _least(self, level: float) -> float:
        return math.log1p(self.floor(level) / level) if self.is_ratio else self.floor(level)

    def _large(self, level: float) -> float:
        return math.log1p(LARGE) if self.is_ratio else LARGE * abs(level)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.is_ratio else value

    def _unscaled(self, x: float) -> float:
        return math.exp(x) if self.is_ratio else x
