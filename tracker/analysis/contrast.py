"""How much two commits differ, from a few trials of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from tracker.analysis.arrays import Floats
from tracker.domain.comparison import Verdict

FEWEST_PAIRS = 3
SURE = 0.995  # high, because the question is asked again after every pair
SURE_OF_NONE = 0.97
SPIKES = 0.04  # the share of trials that may land anywhere


def log_density(values: Floats, levels: Floats, noises: Floats, spread: float) -> Floats:
    """The log density of all the values, by noise and level. Its tails are heavy, as a benchmark's are."""
    z = (values[:, None, None] - levels) / noises[:, None]
    student = 0.375 / noises[:, None] / (1 + z * z / 4) ** 2.5  # with 4 degrees of freedom
    total: Floats = np.log((1 - SPIKES) * student + SPIKES / spread).sum(axis=0)
    return total


@dataclass(frozen=True)
class Contrast:
    """The second sample's level less the first's, with the chance of each value."""

    differences: Floats
    chances: Floats
    pairs: int

    @classmethod
    def of(cls, first: Sequence[float], second: Sequence[float], least: float) -> "Contrast":
        """`least` is the smallest difference that matters. The noise is unknown, and the same for both."""
        sides = [np.array(each, dtype=float) for each in (first, second)]
        residuals = [side - median(side) for side in sides]
        scale = max(float(np.quantile(np.abs(np.concatenate(residuals)), 0.8)), least / 20, 1e-12)
        offsets, noises = scale * np.linspace(-8, 8, 129), scale * np.geomspace(1 / 6, 8, 14)
        one, other = (log_density(each, offsets, noises, 40 * scale) for each in residuals)
        one, other = (np.exp(each - each.max()) for each in (one, other))
        chances = np.sum([np.convolve(b, a[::-1]) for a, b in zip(one, other, strict=True)], axis=0)
        differences = median(sides[1]) - median(sides[0]) + scale * np.linspace(-16, 16, len(chances))
        return cls(differences, chances / chances.sum(), min(map(len, sides)))

    def quantile(self, share: float) -> float:
        return float(self.differences[np.searchsorted(self.chances.cumsum(), share)])

    def above(self, value: float) -> float:
        return float(self.chances[self.differences > value].sum())

    def verdict(self, least: float) -> Verdict:
        """The values must be higher when they are worse."""
        if self.pairs < FEWEST_PAIRS:
            return "unsure"
        if self.above(0) >= SURE and self.quantile(0.5) >= least:
            return "slower"
        if self.above(0) <= 1 - SURE and self.quantile(0.5) <= -least:
            return "faster"
        return "same" if self.above(-least) - self.above(least) >= SURE_OF_NONE else "unsure"

    def is_no_worse(self, least: float) -> bool:
        return self.pairs >= FEWEST_PAIRS and self.above(least) <= 1 - SURE_OF_NONE
