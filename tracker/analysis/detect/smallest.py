"""The smallest step that the model would suspect on its first night, for many series at once."""

from statistics import NormalDist

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.arrays import Flags, Floats
from tracker.analysis.detect import model
from tracker.analysis.detect.model import MODEL

# A step is to be missed on one night in ten. So many of the misses come from luck, and the rest from what
# is not weighed here, such as a run that had begun the night before.
MISSED = 0.07
_HALVINGS = 9  # They give the size to within about 1% of itself.


def smallest_step(rows: Floats, noise: Floats, floor: Floats, keen: Flags, is_paired: Flags) -> Floats:
    """How far the point after each row must be raised. The rows are turned so that higher is worse.

    It is the height at which one point is suspected, plus what a lucky night takes off. `noise` is the rows'.
    """
    counts, levels = arrays.counts(rows), _running_medians(rows)
    youth = np.where(keen, 1, np.minimum(1, (counts + 1) / MODEL.enough))
    height = _suspected_at(rows - levels, model.doubted(noise, counts, floor, keen), floor, youth, is_paired)
    found: Floats = height + _luck(rows, levels, noise)
    return found


def _suspected_at(heights: Floats, noise: Floats, floor: Floats, youth: Floats, is_paired: Flags) -> Floats:
    """`heights` are those of the earlier points above their own levels."""
    weights = model.visit_weights(1, np.arange(heights.shape[1], 0, -1)).astype(heights.dtype)
    least = model.for_worth(floor, is_paired)
    low = np.maximum(floor, 1e-12)
    highest = np.fmax.reduce(heights, axis=1, initial=0)
    high: Floats = np.maximum(MODEL.full_size * low, MODEL.reach * noise) / youth + 2 * highest
    for _ in range(_HALVINGS):
        middle = np.sqrt(low * high)
        is_visit = heights >= model.visit_height(middle, noise).astype(heights.dtype)[:, None]
        evidence = youth * model.worth(1, middle, middle, noise, least) / (1 + is_visit @ weights)
        is_suspected = evidence >= MODEL.suspect
        low, high = np.where(is_suspected, low, middle), np.where(is_suspected, middle, high)
    return high


def _luck(rows: Floats, levels: Floats, noise: Floats) -> Floats:
    """How far below the level before it the luckiest points have come. With few points, the noise says."""
    surprises = np.sort(rows[:, 3:] - levels[:, :-3], axis=1)  # NaN sorts last.
    counts = arrays.counts(surprises)
    seen = -surprises[np.arange(len(rows)), (MISSED * counts).astype(int)]
    found: Floats = np.fmax(seen, np.where(MISSED * counts < 1, NormalDist().inv_cdf(1 - MISSED) * noise, 0))
    return found


def _running_medians(rows: Floats) -> Floats:
    """The median of the five points around each. It follows a step, and no burst of one or two points."""
    a, b, c, d, e = (rows[:, first : rows.shape[1] - 4 + first] for first in range(5))
    # Of four values, these are the middle two. Comparing is ten times as fast as sorting.
    one, other = np.fmax(np.fmin(a, b), np.fmin(c, d)), np.fmin(np.fmax(a, b), np.fmax(c, d))
    medians = np.fmax(np.fmin(one, other), np.fmin(np.fmax(one, other), e))
    return np.pad(medians, ((0, 0), (2, 2)), mode="edge")
