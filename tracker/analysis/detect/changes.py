"""Find the changes of level in one series. docs/detection.md explains the method."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from tracker.analysis.detect import partition, rank_test, score
from tracker.analysis.detect.partition import Floats, middle
from tracker.domain.metrics import Better

DEFAULT_FLOOR = 0.008
FEWEST = 3  # points in which a change can be seen
JUMP_IN_SIGMAS = 0.954  # the median jump between two points of normal noise
SUSPECT = 4.0  # how far the newest points must lie from the old level, in units of noise
UNSURE = 10.0  # with so many earlier points that distance doubles, since the noise is poorly known
STEADIEST = 12  # floor over the least noise: five steady points can then show a step of the floor
LARGE = 0.15  # a step this large is suspected however short the series is
FAMILIAR = 0.06  # no suspicion where the series has spent this share of its time, and come back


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
    given = np.array(list(values), dtype=float)
    places = np.flatnonzero(np.isfinite(given))
    raw = given[places]
    if len(raw) < FEWEST or raw.min() == raw.max():
        return []
    x, noise, floor = scaled(raw, floor)
    bounds = partition.stretches(x / noise, floor / noise)
    weighed = [(each.cut, each.score) for each in score.candidates(x, noise, floor, bounds)]
    cuts = confirmed_cuts(len(x), weighed, rank_test.steps(x, bounds, rank_test.least_step(noise, floor)))
    suspect = _suspect(x, [0, *cuts], floor, floor / (STEADIEST if keen else 4))
    cuts += [] if suspect is None else [suspect]
    levels = [middle(raw[start:end]) for start, end in pairwise([0, *cuts, len(x)])]
    return [
        Change(int(places[cut]), before, after, cut != suspect, (after > before) == (better == "lower"))
        for cut, (before, after) in zip(cuts, pairwise(levels), strict=True)
        if before != after
    ]


def confirmed_cuts(count: int, weighed: Iterable[tuple[int, float]], by_rank: Iterable[int]) -> list[int]:
    """The cuts that their scores or the rank test confirm. The newest points start one at most."""
    passed = [(weight, cut) for cut, weight in weighed if weight > 0]
    cuts = sorted({*by_rank, *(cut for _, cut in passed if count - cut > score.YOUNG)})
    earliest = max(count - score.YOUNG, cuts[-1] + partition.SHORTEST if cuts else 0)
    young = [(weight, cut) for weight, cut in passed if cut >= earliest]
    return [*cuts, max(young)[1]] if young else cuts


def scaled(raw: Floats, floor: float) -> tuple[Floats, float, float]:
    """The series, its noise and the floor, as ratios where they can be: noise grows with the level."""
    x = np.log(raw) if raw.min() > 0 else raw / np.abs(raw).max()
    floor = max(math.log1p(floor), 1e-9)
    jumps = np.abs(np.concatenate([x[1:] - x[:-1], x[2:] - x[:-2]]))
    return x, max(middle(jumps) / JUMP_IN_SIGMAS, floor / 4), floor


def _suspect(x: Floats, starts: list[int], floor: float, least_noise: float) -> int | None:
    """Where the newest points, all of them, left the level before them."""
    values, start = x.tolist(), starts[-1]
    older = [x[a:b] - middle(x[a:b]) for a, b in pairwise(starts)]
    found = []
    for cut in range(max(start + 2, len(x) - 2 * score.YOUNG), len(x)):
        level, newest = middle(x[start:cut]), values[cut:]
        side = math.copysign(1, newest[0] - level)
        gap, step = min(side * (value - level) for value in newest), side * (median(newest) - level)
        if gap < floor / 2 or step < floor:
            continue
        residuals = side * np.concatenate([*older, x[start:cut] - level])
        noise = max(_spread(residuals), least_noise)
        distance = gap / noise * math.sqrt(len(newest))
        is_far = distance >= SUSPECT * (1 if gap >= LARGE else 1 + UNSURE / cut)
        if is_far and (float((residuals > gap - noise).sum()) / cut) ** len(newest) < FAMILIAR:
            while cut - 1 > start and side * (values[cut - 1] - level) >= gap:
                cut -= 1  # it began earlier, when too little was known to say so
            found.append((distance, cut))
    return max(found)[1] if found else None


def _spread(residuals: Floats) -> float:
    """A deviation in which a spike counts as no more than three."""
    squares = residuals**2
    variance = middle(squares) / 0.455
    for _ in range(2):
        variance = float(np.minimum(squares, 9 * variance).sum()) / (len(squares) - 1)
    return math.sqrt(variance)
