"""What is ordinary for a series just before a point: its noise, and the bursts that it keeps having.

Each function takes a matrix with a row for each point in question. A row holds the points before it,
oldest first, and is padded with NaN on the left.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tracker.analysis.detect.changes import JUMP_IN_SIGMAS, LARGE, SUSPECT, UNSURE
from tracker.analysis.detect.partition import Floats, Ints

LOOK_BACK = 60  # points
NEARBY = 16  # points: a series that has just got noisier is judged by these
FEW = 5  # points
LONGEST_BURST = 3  # points
HABIT = 3  # bursts of one height make a habit
MARGIN = 1.25  # the next burst may be this much higher than they were
KEEN = 2  # times less doubt of the noise where a suspicion can be measured again

Flags = NDArray[np.bool_]


class Reach(NamedTuple):
    """How far one point may lie above or below its level and be nothing new, on the matrix's scale."""

    noise: Floats
    by_noise: Floats
    up: Floats
    down: Floats


def counts(rows: Floats) -> Ints:
    """How many of each row's values are not NaN."""
    found = np.full(len(rows), rows.shape[1])
    has_gaps = np.isnan(np.einsum("ij->i", rows))  # This sum is the quickest way to see one.
    found[has_gaps] -= np.isnan(rows[has_gaps]).sum(axis=1)
    return found


def medians(rows: Floats, low: bool = False) -> Floats:
    """Each row's median, leaving out NaN. `low` takes the lower of two middle values, not their mean."""
    ordered = np.sort(rows, axis=1)  # NaN sorts last
    count, row = np.full(len(rows), rows.shape[1]), np.arange(len(rows))
    has_gaps = np.isnan(ordered[:, -1])
    count[has_gaps] -= np.isnan(ordered[has_gaps]).sum(axis=1)
    lower = ordered[row, (count - 1) // 2]
    found: Floats = lower if low else (lower + ordered[row, count // 2]) / 2
    return found


def before_each(values: Floats, points: Ints, firsts: Ints, width: int = LOOK_BACK) -> Floats:
    """The matrix for these points. `firsts` holds the first point of each one's series."""
    rows: Floats = windows(values, points, width)
    is_short = points - firsts < width
    is_absent = np.arange(width, 0, -1) > (points - firsts)[is_short, None]
    rows[is_short] = np.where(is_absent, np.nan, rows[is_short])
    return rows


def windows(values: NDArray[Any], ends: Ints, width: int) -> NDArray[Any]:
    """A row for each of `ends`, with the `width` values before it. The first value fills any gap."""
    if len(ends) and ends.min() >= width:
        rows: NDArray[Any] = sliding_window_view(values, width)[ends - width]  # Whole rows copy faster.
        return rows
    return np.take(values, ends[:, None] - np.arange(width, 0, -1), mode="clip")


def noise_of(rows: Floats) -> Floats:
    """The noise is judged by the jumps between nearby points, which steps and spikes barely move."""
    near = np.abs(rows[:, 1:] - rows[:, :-1])
    longer = np.abs(rows[:, 2:] - rows[:, :-2])
    # Among very few points, one step would make most of the longer jumps.
    longer[np.isnan(rows[:, -FEW:]).any(axis=1)] = np.nan

    def from_jumps(jumps: Floats) -> Floats:
        return np.nan_to_num(medians(jumps, low=True)) / JUMP_IN_SIGMAS

    overall = from_jumps(np.hstack([near, longer]))
    lately = from_jumps(np.hstack([near[:, -(NEARBY - 1) :], longer[:, -(NEARBY - 2) :]]))
    # So few points overrate the noise by half now and then.
    return np.maximum(overall, lately / 1.5)


def reach(rows: Floats, least: Floats, keen: Flags) -> Reach:
    """`least` is the floor. `keen` marks the points that can be measured again."""
    count = np.maximum(1, counts(rows))
    own_noise = noise_of(rows)
    noise = np.maximum(own_noise, np.where(keen, 0, least / 4))
    # The noise of a short series is poorly known, but a large step must not wait for more points.
    doubt = 1 + UNSURE / np.where(keen, KEEN, 1) / count
    by_noise = np.minimum(SUSPECT * noise * doubt, np.maximum(SUSPECT * noise, math.log1p(LARGE)))
    # NumPy is several times faster on whole rows than on parts of many short ones.
    columns = np.ascontiguousarray(rows.T)
    up, down = (np.maximum(by_noise, MARGIN * _habitual_burst(each) + noise) for each in (columns, -columns))
    return Reach(own_noise, by_noise, up, down)


def _habitual_burst(columns: Floats) -> Floats:
    """The height that several bursts have reached. A burst rises above the points on both sides of it.

    It takes the matrix transposed, with a column for each point in question.
    """
    heights = np.zeros_like(columns)  # of the burst that ended just before each earlier point
    lowest = columns[1:-1]
    for length in range(1, LONGEST_BURST + 1):
        if length > 1:
            lowest = np.minimum(lowest[:-1], columns[length:-1])
        sides = np.maximum(columns[: -length - 1], columns[length + 1 :])
        np.fmax(heights[length + 1 :], np.subtract(lowest, sides, out=sides), out=heights[length + 1 :])
    ordered = heights.T.copy()
    ordered.sort(axis=1)
    return ordered[:, -HABIT]
