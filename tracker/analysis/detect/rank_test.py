"""Judge steps by the order of the points alone, which a few deep spikes cannot drown."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from tracker.analysis.detect.partition import SHORTEST, Floats, Ints, middle

ORDER = 12.0  # the squared z-score of the rank sum that confirms
LONGER = 3  # more for each e-fold of points beyond 30, which offer more cuts to try
WIDE = 0.05  # ranks also find every slow wander, so they only vouch for a step this large
CLEAR = 1.5  # and this many times the noise
SETTLED = 5  # points after the step
_LONGEST_EPISODE = 12  # a longer one is found by its first step
_SECOND_CUT = 1.5  # what an episode must score above a single step


def least_step(noise: float, floor: float, wide: float = WIDE) -> float:
    return max(floor, wide, CLEAR * noise)


def steps(x: Floats, bounds: list[int], least: float, order: float = ORDER) -> Iterator[int]:
    """The cuts that ranks confirm, among these bounds and within the stretches between them."""
    needed = order + LONGER * max(0, math.log(len(x) / 30))
    if len(x) < needed or np.ptp(x) < least:
        return
    more = [start + cut for start, end in pairwise(bounds) for cut in _best_cuts(x[start:end], needed)]
    bounds = sorted(bounds + more)
    levels = [middle(x[start:end]) for start, end in pairwise(bounds)] if len(bounds) > 2 else []
    for n in range(1, len(levels)):
        step = abs(levels[n] - levels[n - 1])
        if step < least or len(x) - bounds[n] < SETTLED:
            continue
        # A step and its return are one event, weighed against the points on both sides of it.
        returns = n + 1 < len(levels) and abs(levels[n + 1] - levels[n - 1]) < step / 2
        start, first, last, end = bounds[n - 1], bounds[n], bounds[n + 1], bounds[n + 1 + returns]
        if _score(_sums(x[start:end]), np.array(first - start), np.array(last - start)) >= needed:
            yield from (first, last) if returns and len(x) - last >= SETTLED else (first,)


def _best_cuts(x: Floats, needed: float) -> list[int]:
    """The one step, or step and return, that stands out most in a stretch."""
    count = len(x)
    if count < needed:
        return []
    first, last = _episodes(count)
    scores = _score(_sums(x), first, last)
    with_price_of_return = np.where(last < count, scores - _SECOND_CUT, scores)
    row, column = divmod(int(with_price_of_return.argmax()), len(first))
    cuts = [int(first[column]), int(last[row, column])]
    return [cut for cut in cuts if cut < count] if scores[row, column] >= needed else []


@cache
def _episodes(count: int) -> tuple[Ints, Ints]:
    """Each start, and by row each end for it: the series' own, and then those of short episodes."""
    first = np.arange(SHORTEST, count - SETTLED + 1)
    ends = first + np.arange(SHORTEST, _LONGEST_EPISODE + 1)[:, None]
    return first, np.vstack([np.full(len(first), count), np.where(ends <= count - SHORTEST, ends, count)])


def _sums(x: Floats) -> Floats:
    """Running sums of the ranks, scaled to a mean of 0 and a variance of 1."""
    ordered = np.sort(x)
    ranks = np.searchsorted(ordered, x) + np.searchsorted(ordered, x, "right") - len(x)
    return np.concatenate([[0], math.sqrt(3) / len(x) * ranks.cumsum()])


def _score(sums: Floats, first: Ints, last: Ints) -> Floats:
    """Mann and Whitney's squared z-score, for the points from `first` up to `last` against the others."""
    count, width = len(sums) - 1, last - first
    scores: Floats = (sums[last] - sums[first]) ** 2 * count / (width * (count - width))
    return scores
