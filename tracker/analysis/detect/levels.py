"""A series on the model's scale, and its levels as the steps between them."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import median, median_high, median_low

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.detect import model
from tracker.analysis.detect.model import LEVEL, LONG, LOOK_BACK, MODEL

PRESENT = 5  # the newest points, which say where a series is now


class Scaled:
    """The points as logarithms, where they are all above zero, with their noise."""

    def __init__(
        self,
        values: Sequence[float],
        floor: Callable[[float], float],
        keen: bool,
        steps: Collection[int] = (),
    ) -> None:
        """The jumps at the known `steps` are no noise."""
        self.values, self.floor, self.keen, self.is_ratio = values, floor, keen, min(values) > 0
        x = np.log(values) if self.is_ratio else np.array(values, float)
        self.x: list[float] = x.tolist()
        starts, jumps = [index for index in steps if 0 < index < len(x)], np.zeros_like(x)
        jumps[starts] = np.diff(x, prepend=0)[starts]
        x -= np.cumsum(jumps)
        x[starts] = np.nan  # What is left of such a jump would pass for a perfectly steady night.
        ends = np.arange(len(x) + 1)
        noises = model.noise_of(arrays.before_each(x, ends, np.zeros_like(ends), LOOK_BACK))
        floors = np.full(len(ends), self.least(median(values)))
        self.noise = float(noises[-1])
        # For each index, the noise of the points before it, with the doubt that is due to so few.
        self.noises: list[float] = model.doubted(noises, ends, floors, keen).tolist()

    def scaled(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self.is_ratio else value

    def least(self, level: float) -> float:
        """The floor at this level."""
        return math.log1p(self.floor(level) / level) if self.is_ratio else self.floor(level)


@dataclass(frozen=True)
class Step:
    index: int  # the first point of the new level
    before: float
    after: float
    evidence: float
    is_gradual: bool = False  # It showed only in hindsight, or as creep, so no one point is to blame.

    @property
    def confirmed(self) -> bool:
        return self.evidence >= MODEL.confirm

    @property
    def side(self) -> int:
        return 1 if self.after > self.before else -1


@dataclass(frozen=True)
class Levels:
    """All that the incidents may ask of a series' points."""

    values: Sequence[float]
    floor: Callable[[float], float]
    steps: Sequence[Step]  # oldest first
    noise: float  # a share of the level, or an amount unless `is_ratio`
    is_ratio: bool

    def noise_at(self, level: float) -> float:
        return self.noise * level if self.is_ratio else self.noise

    def before(self, index: int) -> float:
        return median(self.values[:index][-LONG:])

    def after(self, index: int) -> float:
        return median(self.values[index:][:LEVEL])

    def furthest(self, index: int, side: int) -> float:
        return side * max(side * value for value in self.values[index:])

    def present(self, index: int, side: int) -> float:
        """Where the newest points since `index` are."""
        return nearer_median(self.values[index:][-PRESENT:], side)

    def is_back(self, level: float, before: float, after: float) -> bool:
        """Whether this level has undone the change from `before` to `after`."""
        least, step = self.floor(before), abs(after - before)
        left = (level - before) * (1 if after > before else -1)
        return left <= 0 or left < max(least / 2, min(max(least, 2 * self.noise_at(before)), step / 2))

    def undoing(self, step: Step) -> Step | None:
        later = (each for each in self.steps if each.index > step.index)
        return next((each for each in later if self.is_back(each.after, step.before, step.after)), None)

    def stands(self, step: Step) -> bool:
        present = self.present(step.index, step.side)
        return self.undoing(step) is None and not self.is_back(present, step.before, step.after)

    def last_good(self, step: Step, candidates: Sequence[int]) -> int:
        """The first of the candidates that lies at the old level. Only that shows its commit to be good."""
        half = abs(step.after - step.before) / 2
        below = max(half, MODEL.reach * self.noise_at(step.before))
        good = (each for each in candidates if -below < step.side * (self.values[each] - step.before) < half)
        return next(good, step.index - 1)


def nearer_median(values: Sequence[float], side: int) -> float:
    """Of two middle values, it is the one nearer to where the series came from."""
    return median_low(values) if side > 0 else median_high(values)
