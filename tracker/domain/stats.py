"""The figures that a suite's `stat` can make of a metric's samples."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from fractions import Fraction

MEDIAN = "median"
NAMED: dict[str, Callable[[Sequence[float]], float]] = {
    MEDIAN: statistics.median,
    "mean": statistics.fmean,
    "min": min,
    "max": max,
}
_PERCENTILE = re.compile(r"p([0-9]{1,2}(?:\.[0-9]+)?|100)")


def is_known(stat: str) -> bool:
    return stat in NAMED or _PERCENTILE.fullmatch(stat) is not None


def figure(stat: str, values: Sequence[float]) -> float:
    """A percentile is the smallest sample that at least so many percent of the samples do not exceed."""
    if stat in NAMED:
        return NAMED[stat](values)
    rank = math.ceil(Fraction(stat.removeprefix("p")) / 100 * len(values))
    return sorted(values)[max(rank, 1) - 1]
