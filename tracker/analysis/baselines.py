"""The baseline at every point of a series, and the band of noise around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tracker.analysis.detect.changes import JUMP_IN_SIGMAS, SUSPECT
from tracker.analysis.detect.partition import Floats
from tracker.analysis.shifts import RECENT
from tracker.domain.rules import Floor

Ints = NDArray[np.int64]
NEARBY = 31  # jumps from one point to the next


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


def band(values: Floats, eras: Ints, episodes: Sequence[Episode], floor: Floor) -> tuple[Floats, Floats]:
    """Half the width within which one night raises no suspicion, at each point: a share, and a least amount.

    The noise is the whole series', or that of the nights nearby where they are noisier. Steps are no noise.
    """
    is_ratio = bool(values.min() > 0)
    jumps = np.abs(np.diff(np.log(values) if is_ratio else values))
    edges = [n - 1 for each in episodes for n in (each.first, each.end) if 0 < n < len(values)]
    jumps[edges] = jumps[eras[1:] != eras[:-1]] = np.nan
    places = np.flatnonzero(~np.isnan(jumps))
    # The lower median, and none of a single jump: in so few points a step may have no incident yet.
    noise = np.full(len(values), np.sort(jumps[places])[(len(places) - 1) // 2] if len(places) > 1 else 0.0)
    if len(places) > NEARBY:
        local = np.sort(sliding_window_view(jumps[places], NEARBY), axis=1)[:, NEARBY // 2]
        centres = places[NEARBY // 2 : len(places) - NEARBY // 2]
        noise = np.maximum(noise, np.interp(np.arange(len(values)), centres, local))
    reach = SUSPECT * noise / JUMP_IN_SIGMAS
    return np.maximum(floor.relative or 0, reach * is_ratio), np.maximum(
        floor.absolute or 0, reach * (not is_ratio)
    )


def _first_of_run(labels: Ints) -> Ints:
    """For each point, where its unbroken run of equal labels begins."""
    is_first = np.concatenate([[True], labels[1:] != labels[:-1]])
    return np.maximum.accumulate(np.where(is_first, np.arange(len(labels)), 0))
