"""Questions to the detector about a plain list of numbers."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tracker.analysis.detect import model
from tracker.analysis.detect.levels import Scaled, Step
from tracker.analysis.detect.model import FEWEST, LEVEL, LONG, MODEL
from tracker.analysis.detect.scan import find_levels
from tracker.domain.metrics import Better

DEFAULT_FLOOR = 0.008


@dataclass(frozen=True)
class Change:
    index: int  # the first point of the new level
    before: float
    after: float
    confirmed: bool  # false while it rests on too few points and wants measuring again
    worse: bool


def find_changes(
    values: Iterable[float | None], better: Better = "lower", floor: float = DEFAULT_FLOOR, keen: bool = False
) -> list[Change]:
    """The changes in a series, oldest first. None and NaN are gaps; `floor` is the least relative step.

    `keen` suspects smaller steps in a short, steady series: for where a suspicion can be measured again.
    """
    if better not in ("lower", "higher"):
        raise ValueError(f"better must be 'lower' or 'higher', not {better!r}")
    known = {n: float(value) for n, value in enumerate(values) if value is not None and math.isfinite(value)}
    places, points, worse = list(known), list(known.values()), 1 if better == "lower" else -1
    found = find_levels(points, lambda level: floor * abs(level), worse, keen)
    steps = found.steps
    # A night must speak of a far point or two at once. In hindsight, those that were undone were spikes.
    for first, second in pairwise(steps):
        if second.index - first.index < FEWEST and first.side != second.side:
            steps = [step for step in steps if step not in (first, second)]
    bounds = [0, *(step.index for step in steps), len(points)] if steps else []
    levels = [median(points[start:end]) for start, end in pairwise(bounds)]
    return [
        Change(
            places[step.index], before, after, _has_lasted(step, len(points)), worse * (after - before) > 0
        )
        for step, (before, after) in zip(steps, pairwise(levels), strict=True)
        if abs(after - before) > max(floor * abs(before), 2 * found.noise_at(min(before, after)))
    ]


def _has_lasted(step: Step, count: int) -> bool:
    if step.confirmed:
        return count - step.index >= FEWEST
    return step.is_gradual and count - step.index >= LONG


def smallest_change(
    values: Sequence[float], floor: Callable[[float], float], worse: int, keen: bool
) -> float | None:
    """The least step for the worse that the next night would raise, as a share of the level.

    It is found by asking the detector itself, so that it cannot promise what a night would not do.
    """
    if len(values) < FEWEST:
        return None
    steps = find_levels(values, floor, worse, keen).steps
    level = median(values[steps[-1].index if steps else 0 :][-LEVEL:])

    def is_seen(share: float) -> bool:
        found = find_levels([*values, level + worse * share * abs(level)], floor, worse, keen).steps
        return bool(found) and (found[-1].index, found[-1].side) == (len(values), worse)

    low, high = 1e-5, 10.0 if worse > 0 else 0.999
    if not is_seen(high):
        return None
    while high > 1.01 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if is_seen(middle) else (middle, high)
    return high


def suspected_moves(values: Sequence[float], floor: Callable[[float], float]) -> list[int]:
    """The points whose move is suspected, among commits so far apart that each may be a level."""
    series, found = Scaled(values, floor, keen=True), []
    noise = series.noise if len(values) > FEWEST else 0.0
    for index, (old, new) in enumerate(pairwise(series.x), 1):
        move, least = abs(new - old), series.least(values[index - 1])
        if move > least and model.worth(1, move, move, noise, least) >= MODEL.suspect:
            found.append(index)
    return found
