"""Keep two trackers from doing the same thing at once."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import filelock

from tracker.domain.progress import Progress
from tracker.errors import TrackerError


@contextmanager
def held(path: Path, doing: str, progress: Progress, urgent: bool = False) -> Iterator[None]:
    """The kernel releases the lock if this process dies. An `urgent` wait asks a long job to give it up."""
    lock = filelock.FileLock(path, mode=0o666)
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress.note(f"Another tracker is {doing}; waiting for it ({path}).")
            with _queue(path) if urgent else nullcontext():
                lock.acquire()
    except OSError as error:
        raise TrackerError(f"{path}: cannot be locked: {error.strerror}. Check its permissions.") from None
    try:
        yield
    finally:
        lock.release()


def is_wanted(path: Path) -> bool:
    """Whether someone is waiting urgently for the lock."""
    try:
        with _queue(path).acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True


def _queue(path: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(f"{path}.wanted", mode=0o666)
