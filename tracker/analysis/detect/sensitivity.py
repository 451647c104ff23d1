"""The smallest change that a series can show."""

from collections.abc import Callable, Sequence
from statistics import median

from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.detect.departure import LEVEL
from tracker.analysis.detect.levels import find_levels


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
