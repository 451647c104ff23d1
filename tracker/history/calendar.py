"""Which nights count. One that is dated far ahead by mistake must not become the latest."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

LEAP = timedelta(14)  # a date in the future that follows on from the others is a clock or a zone, not a slip
FAR_LEAP = timedelta(300)


def misdated(arrivals: Sequence[date], today: date) -> list[date]:
    """`arrivals` are the nights in the order in which they were stored.

    A night is set aside if it leaps ahead of the others into the future. So is a single one that leapt
    about a year, once the nights stored after it have gone on from where the others were.
    """
    nights = sorted(arrivals)
    for number, (earlier, later) in enumerate(pairwise(nights), 1):
        if later - earlier > LEAP and later > today + timedelta(1):
            return nights[number:]
    if len(nights) > 2 and nights[-1] - nights[-2] > FAR_LEAP and today - nights[-1] > LEAP:
        stored = arrivals.index(nights[-1])
        if 0 < stored < arrivals.index(nights[-2]):
            return nights[-1:]
    return []
