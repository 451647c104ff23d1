"""Keep two trackers from doing the same thing at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from tracker.errors import TrackerError
from tracker.jobs.progress import Progress


@contextmanager
def held(path: Path, doing: str, progress: Progress) -> Iterator[None]:
    """The kernel releases the lock if this process dies."""
    lock = filelock.FileLock(path, mode=0o666)
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress.note(f"Another tracker is {doing}; waiting for it ({path}).")
            lock.acquire()
    except OSError as error:
        raise TrackerError(f"{path}: cannot be locked: {error.strerror}. Check its permissions.") from None
    try:
        yield
    finally:
        lock.release()
