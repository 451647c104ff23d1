"""Windows and medians over many series at once.

A matrix has a row for each point in question. The row holds the points before it, oldest first, and is padded
with NaN on the left.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def counts(rows: Floats) -> Ints:
    """How many of each row's values are not NaN."""
    found = np.full(len(rows), rows.shape[1])
    has_gaps = np.isnan(np.einsum("ij->i", rows))  # This sum is the quickest way to see one.
    found[has_gaps] -= np.isnan(rows[has_gaps]).sum(axis=1)
    return found


def medians(rows: Floats) -> Floats:
    """Each row's median, leaving out NaN."""
    ordered = np.sort(rows, axis=1)  # NaN sorts last
    count, row = np.full(len(rows), rows.shape[1]), np.arange(len(rows))
    has_gaps = np.isnan(ordered[:, -1])
    count[has_gaps] -= np.isnan(ordered[has_gaps]).sum(axis=1)
    found: Floats = (ordered[row, (count - 1) // 2] + ordered[row, count // 2]) / 2
    return found


def before_each(values: Floats, points: Ints, firsts: Ints, width: int) -> Floats:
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
