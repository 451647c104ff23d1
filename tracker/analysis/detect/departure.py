"""Points that have left their level, and the rules that say whether they make a step."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median

from tracker.analysis.detect.habits import LONGEST_BURST

LEVEL = 12  # the latest points of a level, which say where it is
SETTLED = 3  # points that make a level of their own
LASTING = 4  # points that confirm a clear step
LONG = 8  # points that confirm any step; a stay this long was a level, and no burst
CLEAR = 0.04  # a smaller step needs LONG points, unless it is far beyond the noise
RARE = 0.03  # the chance of such a run, were its points drawn from those before

# In units of the noise.
BEYOND_A_SPIKE = 3.0  # a run this far out may have had one spike above it just before
APART = 10.0  # a step this large cannot be noise, however small it is
FAR = 20.0

FAINT_FOR = 6  # points, after which a step no longer needs another series to bear it out
RECENT = 20  # points


@dataclass(frozen=True)
class Departure:
    """Every distance is in the departure's own direction, and is a logarithm where the series allows."""

    run: list[float]  # from the level, of each point for as long as they all stay away from it
    heights: list[float]  # from the same level, of the points before
    residuals: list[float]  # of those points, from the level that each of them was at
    least: float  # the floor
    large: float  # a step of this size is large
    noise: float
    noise_reach: float  # how far one point may stray by noise alone
    reach: float  # or by the series' habits

    @property
    def size(self) -> float:
        return median(self.run[:LONG])

    @property
    def begins_with_news(self) -> bool:
        """Whether its first point alone is beyond what is ordinary."""
        return self.run[0] >= max(self.least, self.reach)

    @cached_property
    def is_far(self) -> bool:
        """Whether it is large, and far outside anything that the series has done."""
        gap = min(self.run[:2])
        return gap >= max(self.large, FAR * self.noise) and not self.visits(gap / 2)

    def is_suspicious(self) -> bool:
        gap, count = min(self.run), len(self.run)
        is_habit = count <= LONGEST_BURST and self.reach > max(self.noise_reach, gap)
        return not is_habit and gap * math.sqrt(min(count, LASTING)) >= self.noise_reach

    def has_lasted(self) -> bool:
        return any(self._confirms(self.run[:count]) for count in range(SETTLED, len(self.run) + 1))

    def is_faint(self) -> bool:
        """Whether it is young and near the noise. Each recent point that went as far asks for more."""
        first = self.run[:LASTING]
        as_far = sum(height >= min(first) for height in self.heights[-RECENT:])
        return len(self.run) < FAINT_FOR and median(first) < (1 + as_far / 2) * self.noise

    def begins_with_a_spike(self) -> bool:
        """Whether the first point is one of the series' spikes on the old level, just before the step."""
        if len(self.run) < 2:
            return False
        first, rest, spike = self.run[0], median(self.run[1:LONG]), max(self.residuals)
        is_out_of_line = abs(first - rest) > max(self.least, 2 * self.noise_reach)
        return is_out_of_line and abs(first - spike) < min(abs(first - rest), rest, spike) / 2

    def _confirms(self, run: list[float]) -> bool:
        """Whether these points are more than chance and the series' own bursts explain."""
        gap, size, known = min(run), median(run), len(self.heights)
        is_apart = gap >= APART * self.noise and known >= (LASTING if len(run) < LASTING else SETTLED)
        is_clear = size >= CLEAR and known >= LONG and len(run) >= LASTING
        if size < self.least or not (is_apart or is_clear or len(run) >= LONG):
            return False
        if not self._is_beyond_the_level(gap, len(run)):
            return False
        visits = self.visits(gap)
        if len(run) < LASTING:
            return not visits
        return len(run) > min(max(visits, default=0), LONG) and (sum(visits) / known) ** len(run) < RARE

    def _is_beyond_the_level(self, gap: float, count: int) -> bool:
        """Whether the points just before the run stayed under all of it, but for a spike."""

        def as_far(points: int) -> int:
            return sum(height >= gap for height in self.heights[-points:])

        known, is_long = len(self.heights), count >= LONG
        if as_far(LONG) == 0:
            return True
        if known >= LEVEL and as_far(LEVEL) == 1 and (is_long or gap > BEYOND_A_SPIKE * self.noise):
            return True
        if is_long and as_far(LASTING + 1) == 0 and len(self.visits(gap)) < 2:  # the level before is young
            return True
        # In a quiet series, a spike now and then hides nothing.
        return (
            known >= LONG
            and as_far(LONG) == 1
            and gap >= APART * self.noise
            and max(self.visits(gap), default=0) <= 1
        )

    def visits(self, gap: float) -> list[int]:
        """The length of each earlier stay that went this far, and ended."""
        was_there = [residual >= gap for residual in self.residuals]
        stays, first = [], 0
        for is_high, group in groupby(height >= 0.75 * gap for height in self.heights):
            length = len(list(group))
            if is_high and first > 0:  # what the series began with was no visit
                stays.append(range(first, first + length))
            first += length
        levels = [stay for stay in stays if len(stay) >= LONG]
        for stay in stays:
            if len(stay) < LONG or len(levels) > 1:  # a level that it held once is no habit
                was_there[stay.start : stay.stop] = [True] * len(stay)
        return [len(list(group)) for is_there, group in groupby(was_there) if is_there]
