"""Which points could end a step. Most series are quiet on most nights, and need no closer look."""

import numpy as np

from tracker.analysis.detect import habits
from tracker.analysis.detect.departure import LASTING, LEVEL, LONG
from tracker.analysis.detect.habits import Flags
from tracker.analysis.detect.partition import Floats

# For the newest so many points, how far their median must be from the level before, in units of noise.
_RUNS = {1: 3.5, 2: 2.8, LASTING: 2.5, LONG: 2.0}
_JUMP = 5.0  # from the very last point, which may be a level of its own
_DRIFT = 2.0


def is_restless(earlier: Floats, newest: Floats, least: Floats, with_drift: bool) -> Flags:
    """`earlier` is a matrix as in `habits`, and all three are on one scale."""
    rows, least = np.hstack([earlier, newest[:, None]]), 0.9 * least
    recent = rows if with_drift else rows[:, -LONG - LEVEL :]
    moves: Flags = np.fmax.reduce(recent, axis=1) - np.fmin.reduce(recent, axis=1) >= least
    rows, least = rows[moves], least[moves]
    noise = habits.noise_of(rows[:, :-1])

    def beyond(gaps: Floats, times_noise: float) -> Flags:
        found: Flags = np.abs(gaps) >= np.maximum(least, times_noise * noise)
        return found

    gaps = {n: habits.medians(rows[:, -n:]) - habits.medians(rows[:, -n - LEVEL : -n]) for n in _RUNS}
    restless = beyond(rows[:, -1] - rows[:, -2], _JUMP)
    for count, times_noise in _RUNS.items():
        restless |= beyond(gaps[count], times_noise)
    for side in (rows, -rows):  # however noisy it is, the newest points may all lie beyond those before
        is_clear = side[:, -LASTING:].min(axis=1) > np.fmax.reduce(
            side[:, -LASTING - LONG : -LASTING], axis=1
        )
        restless |= is_clear & beyond(gaps[LASTING], 0)
    if with_drift:
        oldest = np.argmin(np.isnan(rows), axis=1)[:, None] + np.arange(LEVEL)
        first_level = habits.medians(np.take_along_axis(rows, np.minimum(oldest, rows.shape[1] - 1), axis=1))
        restless |= beyond(habits.medians(rows[:, -LONG:]) - first_level, _DRIFT)
    moves[moves] = restless
    return moves
