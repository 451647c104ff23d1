"""One letter for each case and night, from which the dashboard draws its grid."""

from collections.abc import Iterable

import numpy as np

from tracker.analysis.detect.partition import Floats, Ints
from tracker.analysis.judge import SAME, WORSE, Judgement
from tracker.domain.results import Status

# If a night has several marks, the one that comes last in MARKS is shown.
#   .  no result      d  disturbed      a b c  better by less than 5%, by less than 20%, by more
#   s  skipped        n  no baseline    1 2 3  worse by the same amounts
#   m  missing        =  steady         x      failed
MARKS = ".smdn=abc123x"
SIZES = (0.05, 0.2)

_LETTERS = np.frombuffer(MARKS.encode(), np.uint8)
_OF_STATUS = {Status.SKIPPED: "s", Status.MISSING: "m", Status.OK: "d"}


def of_points(values: Floats, judged: Judgement) -> Ints:
    """Each point's place in MARKS."""
    # How many of SIZES the change reaches: 0, 1 or 2.
    size = sum(np.abs(values - judged.baselines) >= share * np.abs(judged.baselines) for share in SIZES)
    changed = np.where(judged.verdicts == WORSE, MARKS.index("1"), MARKS.index("a")) + size
    marks = np.where(judged.verdicts == SAME, MARKS.index("="), changed)
    return np.where(judged.is_judged, marks, MARKS.index("n"))


def of_unusable_results(statuses: Iterable[Status]) -> Ints:
    return np.array([MARKS.index(_OF_STATUS.get(status, "x")) for status in statuses], np.int64)


def by_night(marks: Ints, nights: Ints, count: int) -> str:
    """Spell the mark that is shown for each of `count` nights. `nights` has the index of each mark's."""
    worst = np.zeros(count, np.int64)
    np.maximum.at(worst, nights, marks)
    return spelled(worst)


def spelled(marks: Ints) -> str:
    return _LETTERS[marks].tobytes().decode()
