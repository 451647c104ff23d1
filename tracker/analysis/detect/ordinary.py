"""What the model says of the newest points of many series at once, without finding each one's levels."""

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.arrays import Flags, Floats
from tracker.analysis.detect import model
from tracker.analysis.detect.model import LEVEL, LONG, MODEL

_LONGEST_BURST = 3  # points
_HABIT = 3  # visits of any age that leave not even a far point suspected


def reach(rows: Floats, floor: Floats, keen: Flags) -> tuple[Floats, Floats]:
    """How far above and below its level the point after each row may lie without being suspected."""
    noise = model.doubted(model.noise_of(rows), arrays.counts(rows), floor, keen)
    low, high = floor, np.maximum(MODEL.full_size * floor, MODEL.reach * noise) + 1e-12
    for _ in range(7):
        middle = (low + high) / 2
        is_suspected = model.worth(1, middle, middle, noise, floor) >= MODEL.suspect
        low, high = np.where(is_suspected, low, middle), np.where(is_suspected, middle, high)
    # NumPy is several times faster on whole rows than on parts of many short ones.
    columns = np.ascontiguousarray(rows.T)
    up, down = (np.maximum(low, _usual_burst(each) + noise) for each in (columns, -columns))
    return up, down


def _usual_burst(columns: Floats) -> Floats:
    """The height that several bursts have reached. A burst rises above the points on both sides of it.

    It takes the matrix transposed, with a column for each point in question.
    """
    heights = np.zeros_like(columns)  # of the burst that ended just before each earlier point
    lowest = columns[1:-1]
    for length in range(1, _LONGEST_BURST + 1):
        if length > 1:
            lowest = np.minimum(lowest[:-1], columns[length:-1])
        sides = np.maximum(columns[: -length - 1], columns[length + 1 :])
        np.fmax(heights[length + 1 :], np.subtract(lowest, sides, out=sides), out=heights[length + 1 :])
    ordered = heights.T.copy()
    ordered.sort(axis=1)
    return ordered[:, -_HABIT]


def may_end_a_step(rows: Floats, floor: Floats, in_hindsight: bool) -> Flags:
    """Whether the newest points of each row could be suspected. Most series are quiet on most nights.

    It errs towards yes, since it counts no visits. `in_hindsight` also looks at the row's two ends.
    """
    # Each is the length of a run, with its distance from the level before it.
    runs = [(1, rows[:, -1] - rows[:, -2])]
    for count in (1, 2, 3, 4, LONG):
        run = rows[:, -count:] - arrays.medians(rows[:, -count - LEVEL : -count])[:, None]
        has_stayed_away = np.maximum(run.min(axis=1), -run.max(axis=1)) > 0.4 * floor
        runs.append((count, np.where(has_stayed_away, arrays.medians(run), 0)))
    if in_hindsight:
        oldest = np.argmin(np.isnan(rows), axis=1)[:, None] + np.arange(LEVEL)
        first = arrays.medians(np.take_along_axis(rows, np.minimum(oldest, rows.shape[1] - 1), axis=1))
        runs.append((LEVEL, arrays.medians(rows[:, -LEVEL:]) - first))
    sizes = np.nan_to_num(np.abs([size for _, size in runs]))
    sizes[sizes < 0.9 * floor] = 0
    found: Flags = sizes.max(axis=0) > 0
    noise, sizes = model.noise_of(rows[found, :-1]), np.maximum(sizes[:, found], 1e-100)
    each = (
        model.worth(count, size, size, noise, floor[found])
        for (count, _), size in zip(runs, sizes, strict=True)
    )
    found[found] = np.max(list(each), axis=0) >= MODEL.suspect
    return found
