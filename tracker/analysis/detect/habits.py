"""What is ordinary for a series just before a point: its noise, and the bursts that it keeps having.

Each function takes a matrix with a row for each point in question. A row holds the points before it,
oldest first, and is padded with NaN on the left.
"""

import math
from typing import NamedTuple

import numpy as np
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


def medians(rows: Floats, low: bool = False) -> Floats:
    """Each row's median, leaving out NaN. `low` takes the lower of two middle values, not their mean."""
    ordered = np.sort(rows, axis=1)  # NaN sorts last
    count, row = rows.shape[1] - np.isnan(rows).sum(axis=1), np.arange(len(rows))
    lower = ordered[row, (count - 1) // 2]
    found: Floats = lower if low else (lower + ordered[row, count // 2]) / 2
    return found


def before_each(values: Floats, points: Ints, firsts: Ints, width: int = LOOK_BACK) -> Floats:
    """The matrix for these points. `firsts` holds the first point of each one's series."""
    columns = points[:, None] - np.arange(width, 0, -1)
    return np.where(columns >= firsts[:, None], values[np.maximum(columns, 0)], np.nan)


def noise_of(rows: Floats) -> Floats:
    """The noise is judged by the jumps between nearby points, which steps and spikes barely move."""

    def from_jumps(part: Floats) -> Floats:
        # Among very few points, one step would make most of the longer jumps.
        longer = np.where(
            np.isnan(part[:, -FEW:]).any(axis=1, keepdims=True), np.nan, part[:, 2:] - part[:, :-2]
        )
        jumps = np.hstack([part[:, 1:] - part[:, :-1], longer])
        return np.nan_to_num(medians(np.abs(jumps), low=True)) / JUMP_IN_SIGMAS

    # So few points overrate the noise by half now and then.
    return np.maximum(from_jumps(rows), from_jumps(rows[:, -NEARBY:]) / 1.5)


def reach(rows: Floats, least: Floats, keen: Flags) -> Reach:
    """`least` is the floor. `keen` marks the points that can be measured again."""
    count = np.maximum(1, (~np.isnan(rows)).sum(axis=1))
    own_noise = noise_of(rows)
    noise = np.maximum(own_noise, np.where(keen, 0, least / 4))
    # The noise of a short series is poorly known, but a large step must not wait for more points.
    doubt = 1 + UNSURE / np.where(keen, KEEN, 1) / count
    by_noise = np.minimum(SUSPECT * noise * doubt, np.maximum(SUSPECT * noise, math.log1p(LARGE)))
    up, down = (np.maximum(by_noise, MARGIN * _habitual_burst(side * rows) + noise) for side in (1, -1))
    return Reach(own_noise, by_noise, up, down)


def _habitual_burst(rows: Floats) -> Floats:
    """The height that several bursts have reached. A burst rises above the points on both sides of it."""
    width = rows.shape[1]
    heights = np.zeros_like(rows)  # of the burst that ended just before each column
    lowest = np.full_like(rows, np.inf)
    for length in range(1, LONGEST_BURST + 1):
        lowest[:, length:] = np.minimum(lowest[:, length:], rows[:, : width - length])
        sides = np.maximum(rows[:, : width - length - 1], rows[:, length + 1 :])
        heights[:, length + 1 :] = np.fmax(heights[:, length + 1 :], lowest[:, length + 1 :] - sides)
    return np.sort(heights, axis=1)[:, -HABIT]
