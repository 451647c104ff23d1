"""The figures that a suite's `stat` can make of a metric's samples."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import itemgetter

MEDIAN, LAST = "median", "last"
OF_EACH_TRIAL = (MEDIAN, LAST)  # A point is the median of the trials' own figures.
NAMED: dict[str, Callable[[Sequence[float]], float]] = {
    MEDIAN: statistics.median,
    "mean": statistics.fmean,
    "min": min,
    "max": max,
    LAST: itemgetter(-1),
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
