"""End a job's measuring early enough that it can still post what it has."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tracker.domain.progress import Progress
from tracker.errors import TimeIsUp

FOR_POSTING, MOST_FOR_POSTING_S = 0.1, 600
AGAIN_AFTER_S = 30  # Python drops an exception that is raised inside a finaliser.


def measuring_ends_at(limit_s: float | None) -> float:
    """On the monotonic clock, for a job that starts now."""
    if limit_s is None:
        return math.inf
    return time.monotonic() + limit_s - min(FOR_POSTING * limit_s, MOST_FOR_POSTING_S)


@contextmanager
def until(ends_at: float, progress: Progress) -> Iterator[None]:
    """Leave the block at that time, as a cancelled job would, be it in a wait, a build or a trial."""
    if ends_at == math.inf:
        yield
        return

    def interrupt(*_: object) -> None:
        raise TimeIsUp

    earlier = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, max(ends_at - time.monotonic(), 0.001), AGAIN_AFTER_S)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeIsUp:
        progress.note("The job's time limit is near, so measuring ends here.")
    finally:
        signal.signal(signal.SIGALRM, earlier)
