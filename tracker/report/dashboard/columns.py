"""The short forms in which the dashboard's files hold their longest lists."""

import numpy as np

from tracker.domain.dashboard import Column
from tracker.domain.reasons import Reason

File = tuple[str, object]  # a name and its content


class Reasons(dict[Reason, int]):
    """Gives each reason a number when it is first asked for."""

    def __missing__(self, reason: Reason) -> int:
        self[reason] = len(self)
        return self[reason]


def gaps(numbers: Column) -> Column:
    """Each number as its distance from the one before. Most are then 1, and compress to nothing."""
    return np.diff(numbers, prepend=0)


def unless_alike(column: Column) -> Column:
    """A column whose items are all the same is cut down to one."""
    return column[:1] if (column == column[:1]).all() else column


def short(values: Column) -> Column:
    """Use single precision unless that would spoil a value.

    It prints as about seven digits, which halves the files. NaN prints as null.
    """
    size = np.abs(values)
    is_too_large = size >= 1e7
    is_too_small = (size > 0) & (size < 1e-30)
    if (is_too_large | is_too_small).any():
        return values
    return values.astype(np.float32)


def rounded(values: Column, digits: int) -> Column:
    """To so many significant digits, for what is never printed."""
    size = np.where(np.isfinite(values) & (values != 0), np.abs(values), 1)
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(size)))
    return short(np.round(values * scale) / scale)
