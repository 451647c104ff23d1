"""The baseline at every point of a series, and the band of noise around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.changes import SUSPECT, scaled
from tracker.analysis.segments import Floats
from tracker.analysis.shifts import RECENT
from tracker.domain.rules import Floor

Ints = NDArray[np.int64]
FEWEST = 3  # points from which noise can be told


@dataclass(frozen=True)
class Episode:
    """An incident as one series saw it: the baseline stays at `before` from `first` up to `end`."""

    first: int
    end: int
    before: float
    after: float
    stays: bool  # the new level became the baseline


def baselines(values: Floats, nights: Ints, eras: Ints, episodes: Sequence[Episode]) -> Floats:
    """As in a night's report: the median of the earlier nights' last points at the present level.

    NaN where there are none. Nothing carries over from one era to the next.
    """
    count = len(values)
    starts, fallback = _first_of_run(eras), np.full(count, np.nan)
    for each in episodes:
        later = (np.arange(count) >= each.end) & (eras == eras[each.first])
        starts[later] = np.maximum(starts[later], each.first if each.stays else each.end)
        fallback[later] = each.after if each.stays else each.before
    places = _first_of_run(nights)[:, None] - np.arange(1, RECENT + 1)
    usable = places >= starts[:, None]
    recent = np.sort(np.where(usable, values[np.maximum(places, 0)], np.nan), axis=1)  # NaN sorts last
    rows, known = np.arange(count), usable.sum(axis=1)
    found = np.where(known, (recent[rows, (known - 1) // 2] + recent[rows, known // 2]) / 2, fallback)
    for each in reversed(episodes):
        found[each.first : each.end] = each.before
    return found


def band(values: Floats, floor: Floor) -> tuple[float, float] | None:
    """Half the width within which a single night raises no suspicion: a share, and at least an amount."""
    if len(values) < FEWEST:
        return None
    relative, absolute = floor.relative or 0, floor.absolute or 0
    reach = SUSPECT * scaled(values, 0)[1] if values.any() else 0
    if values.min() > 0:
        return max(relative, reach), absolute
    return relative, max(absolute, reach * float(np.abs(values).max()))


def _first_of_run(labels: Ints) -> Ints:
    """For each point, where its unbroken run of equal labels begins."""
    is_first = np.concatenate([[True], labels[1:] != labels[:-1]])
    return np.maximum.accumulate(np.where(is_first, np.arange(len(labels)), 0))
