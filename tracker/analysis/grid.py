"""One letter for each case and night, from which the dashboard draws its grid."""

from collections.abc import Iterable, Sequence

import numpy as np

from tracker.analysis.baselines import Episode, Ints
from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.detect.partition import Floats
from tracker.domain.metrics import Metric
from tracker.domain.results import Status

# Of several marks for one night, the last in this order stands. No result, skipped, missing, disturbed, no
# baseline, steady; better and then worse, each by less than 5%, less than 20%, or more; failed.
MARKS = ".smdn=abc123x"
SIZES = (0.05, 0.2)

_LETTERS = np.frombuffer(MARKS.encode(), np.uint8)
_OF_STATUS = {Status.SKIPPED: "s", Status.MISSING: "m", Status.OK: "d"}


def of_changes(
    metric: Metric, values: Floats, baselines: Floats, widths: Floats, episodes: Sequence[Episode]
) -> Ints:
    """Each point's place in MARKS. `widths` are half the noise band's."""
    if len(values) < FEWEST:
        return np.full(len(values), MARKS.index("n"))
    gap, level, width = values - baselines, np.abs(baselines), widths.copy()
    for each in episodes:  # many nights, or many cases, show a step that one night alone would not
        span = slice(each.first, each.end)
        width[span] = np.minimum(width[span], abs(each.after - each.before) / 2)
    size = sum(np.abs(gap) >= share * level for share in SIZES)
    is_worse = gap > 0 if metric.better == "lower" else gap < 0
    changed = np.where(is_worse, MARKS.index("1"), MARKS.index("a")) + size
    marks = np.where(np.abs(gap) > width, changed, MARKS.index("="))
    return np.where(np.isnan(baselines), MARKS.index("n"), marks)


def of_lapses(statuses: Iterable[Status]) -> Ints:
    return np.array([MARKS.index(_OF_STATUS.get(status, "x")) for status in statuses], np.int64)


def by_night(marks: Ints, nights: Ints, count: int) -> str:
    """`nights` holds the number of each mark's night."""
    worst = np.zeros(count, np.int64)
    np.maximum.at(worst, nights, marks)
    return spelled(worst)


def spelled(marks: Ints) -> str:
    return _LETTERS[marks].tobytes().decode()
