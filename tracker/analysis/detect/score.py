"""Weigh each candidate for a change: is it a new level, or something that this series just does?"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tracker.analysis.detect import partition
from tracker.analysis.detect.partition import SHORTEST, Floats, middle

YOUNG = 4  # so few points seldom win a stretch of their own, so they are always tried as one
PLAIN = 3  # times the whole range of the residuals
PLAIN_SCORE = 100


class Evidence(NamedTuple):
    surprise: float  # how rarely the rest of the series goes where the shorter side's points are
    gain: float  # in likelihood, from the cut
    size_in_noise: float
    size: float
    short_before: float  # the level before it rests on few points
    early: float  # and so does all that is known of the noise
    fewest: float  # it has only the fewest points that can be confirmed
    settled: float  # it is no longer young: surprise has had time to add up by chance
    undone: float  # it returns to an earlier level, or a later change returns from it
    constant: float = 1


# Fitted on real noise with injected steps; benchmarks/fit_detector.py has the search.
WEIGHTS = Evidence(4.31, 3.7, 0.93, 0.71, -0.44, -2.7, -7.1, -1.01, -1.09, -14.15)


class Candidate(NamedTuple):
    cut: int
    evidence: Evidence
    plain: bool  # the gap between its sides dwarfs all else that the series does, spikes included

    @property
    def score(self) -> float:
        """Above zero, the change is confirmed."""
        return PLAIN_SCORE * self.plain + sum(
            weight * each for weight, each in zip(WEIGHTS, self.evidence, strict=True)
        )


def candidates(x: Floats, noise: float, floor: float, bounds: list[int]) -> Iterator[Candidate]:
    count = len(x)
    yield from _weigh(x, noise, floor, bounds, range(1, len(bounds) - 1))
    starts = [0, *(cut for cut in bounds[1:-1] if count - cut > YOUNG)]
    for cut in range(count - YOUNG, count - SHORTEST + 1):
        if cut not in bounds and cut - starts[-1] >= SHORTEST:
            yield from _weigh(x, noise, floor, [*starts, cut, count], range(len(starts), len(starts) + 1))


def _weigh(x: Floats, noise: float, floor: float, bounds: list[int], which: range) -> Iterator[Candidate]:
    levels = [middle(x[start:end]) for start, end in pairwise(bounds)] if which else []
    for n in which:
        start, cut, end = bounds[n - 1 : n + 2]
        step = abs(levels[n] - levels[n - 1])
        if step < max(floor, partition.SMALLEST * noise):
            continue
        residuals = x - np.repeat(levels, np.diff(bounds))
        uncut = residuals.copy()
        uncut[start:end] = x[start:end] - middle(x[start:end])
        short, long = (slice(start, cut), n) if end - cut > cut - start else (slice(cut, end), n - 1)
        side = math.copysign(1, levels[2 * n - 1 - long] - levels[long])
        rest = np.sort(side * np.delete(residuals, short))
        as_far = len(rest) - np.searchsorted(rest, side * (x[short] - levels[long]) - noise / 2)
        undone = (n > 1 and abs(levels[n] - levels[n - 2]) < step / 2) or (
            n + 1 < len(levels) and abs(levels[n + 1] - levels[n - 1]) < step / 2
        )
        evidence = Evidence(
            surprise=math.log(0.5 - float(np.log((as_far + 0.5) / (len(rest) + 1)).sum())),
            gain=math.asinh(
                (partition.likelihood(residuals / noise) - partition.likelihood(uncut / noise)) / 4
            ),
            size_in_noise=math.log(step / noise),
            size=math.log(step),
            short_before=10 / (cut - start),
            early=min(3, 100 / cut**2),
            fewest=len(x) - cut == SHORTEST,
            settled=len(x) - cut > YOUNG,
            undone=undone,
        )
        spread = max(float(np.ptp(residuals)), 2 * noise)
        yield Candidate(cut, evidence, step - spread > PLAIN * spread)
