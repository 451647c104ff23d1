"""Keep two trackers from doing the same thing at once, whichever users run them.

The kernel releases a lock when its process dies. The filelock library is not used, because it refuses
another user's lock file in a folder such as /tmp, and has no shared locks.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tracker.domain.progress import Progress
from tracker.errors import TrackerError


class Lock:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: int | None = None

    def take(self, wait: bool = True, shared: bool = False) -> bool:
        """Returns whether it was had. Taking it again changes its kind, and lets go of it in between."""
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            while True:
                if self._file is None:
                    self._file = _open(self.path)
                fcntl.flock(self._file, kind if wait else kind | fcntl.LOCK_NB)
                if self.path.exists() and os.path.samestat(os.fstat(self._file), self.path.stat()):
                    return True
                self.close()  # Its last holder has removed the file.
        except BlockingIOError:
            return False
        except OSError as error:
            raise TrackerError(
                f"{self.path}: cannot be locked: {error.strerror}. Check its permissions."
            ) from None

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None


@contextmanager
def held(path: Path, doing: str, progress: Progress, urgent: bool = False) -> Iterator[None]:
    """An `urgent` wait asks a long job to give the lock up."""
    with closing(Lock(path)) as lock:
        if not lock.take(wait=False):
            progress.note(f"Another tracker is {doing}; waiting for it ({path}).")
            with closing(_queue(path)) as queue:
                if urgent:
                    queue.take()
                lock.take()
        yield


def is_wanted(path: Path) -> bool:
    """Whether someone is waiting urgently for the lock."""
    with closing(_queue(path)) as queue:
        return not queue.take(wait=False)


def check(path: Path) -> None:
    """Raises what taking the lock would. It creates nothing."""
    for lock in (Lock(path), _queue(path)):
        if os.path.lexists(lock.path):
            with closing(lock):
                lock.take(wait=False, shared=True)


def _queue(path: Path) -> Lock:
    return Lock(Path(f"{path}.wanted"))


def _open(path: Path) -> int:
    """In a sticky folder Linux refuses O_CREAT on another user's file, even on one that all may write."""
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
        except FileExistsError:
            return _open(path)
        os.fchmod(file, 0o666)  # whatever the umask
        return file
    # Reading is enough for a lock, except on NFS.
    return os.open(path, (os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY) | os.O_NOFOLLOW)
