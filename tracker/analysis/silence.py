"""The testbeds that used to report, and no longer do."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low

from tracker.domain.night import Silent
from tracker.domain.results import IMPORTED, Run

REGULAR = 3  # A testbed with fewer nights was only tried out.
PACE_NIGHTS = 8  # the last nights, from which a testbed's pace is taken


def overdue(runs: Iterable[Run], night: date) -> list[Silent]:
    """Each testbed is held to its own pace, so a weekly one is not missed on the six nights between."""
    nights: defaultdict[str, set[date]] = defaultdict(set)
    for run in runs:
        if not run.is_backfill:
            nights[run.testbed.name].add(run.night)
    every = set().union(*nights.values())
    if night not in every:
        return []  # The report of such a night says that it has no results at all.
    # History that was imported before any measuring is no machine, and nobody waits for it.
    others = [min(own) for name, own in nights.items() if name != IMPORTED]
    if others and max(nights.get(IMPORTED, {date.max})) <= min(others):
        del nights[IMPORTED]
    found = []
    for testbed, own in sorted(nights.items()):
        recent = sorted(own)[-PACE_NIGHTS:]
        if len(recent) < REGULAR:
            continue
        due = recent[-1] + timedelta(median_low((b - a).days for a, b in pairwise(recent)))
        if due <= night:
            found.append(Silent(testbed, recent[-1], is_new=not any(due <= each < night for each in every)))
    return found
