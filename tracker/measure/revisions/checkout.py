"""Each commit's own folder, kept with its build for as long as there is room."""

import contextlib
import hashlib
import json
import os
import shutil
from pathlib import Path

from tracker.domain.progress import Progress
from tracker.measure.locks import Lock
from tracker.measure.revisions.git import Repository


class Checkout:
    """A *shared* build installs somewhere outside its folder, so it lasts only until the next build."""

    def __init__(self, cache: Path, repository: Repository, sha: str, recipe: object) -> None:
        self.repository, self.sha = repository, sha
        self.path = cache / "checkouts" / sha[:12]
        self._stamp = self.path.with_suffix(".built")
        self.lock = Lock(self.path.with_suffix(".lock"))  # shared while it is in use; exclusive to change it
        self._latest = self.path.parent / "latest"
        self._key = hashlib.sha256(repr((sha, recipe)).encode()).hexdigest()

    @property
    def is_built(self) -> bool:
        stamp = _read(self._stamp)
        if not self.path.is_dir() or stamp.get("key") != self._key:
            return False
        return not stamp["shared"] or _read(self._latest).get("key") == self._key

    def claim(self, progress: Progress) -> None:
        """Keep other trackers from removing it. One that is not built is claimed for this tracker alone."""
        for shared in (True, False):
            if not self.lock.take(wait=False, shared=shared):
                progress.note(f"Another tracker is using {self.path}; waiting for it.")
                self.lock.take(shared=shared)
            if self.is_built:
                self.lock.take(shared=True)
                return

    def discard(self) -> None:
        """It waits for any other tracker that is using the build."""
        self.lock.take()
        self._stamp.unlink(missing_ok=True)

    def refresh(self) -> None:
        """Get the folder ready for a build. What an earlier build of this commit left is kept, for speed."""
        is_reusable = self.path.is_dir() and _read(self._stamp).get("key") == self._key
        self._stamp.unlink(missing_ok=True)
        self._latest.unlink(missing_ok=True)
        if not is_reusable:
            shutil.rmtree(self.path, ignore_errors=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.repository.check_out(self.sha, self.path)

    def mark_built(self, shared: bool) -> None:
        stamp = json.dumps({"key": self._key, "shared": shared, "bytes": _size(self.path)})
        self._latest.write_text(stamp)
        self._stamp.write_text(stamp)
        self.lock.take(shared=True)

    def make_room(self, limit_bytes: float) -> None:
        """Keep this one, and the others from the most recently used for as long as they fit."""
        self._stamp.touch()
        stamps = sorted(self.path.parent.glob("*.built"), key=lambda path: -path.stat().st_mtime_ns)
        kept, used = {self.path}, 0
        for stamp in stamps:
            used += int(_read(stamp).get("bytes", 0))
            if used <= limit_bytes:
                kept.add(stamp.with_suffix(""))
        for folder in self.path.parent.iterdir():
            if folder.is_dir() and folder not in kept:
                _remove_unless_in_use(folder)


def _remove_unless_in_use(folder: Path) -> None:
    """Another project may share the cache, and measure under another `lock`."""
    with contextlib.closing(Lock(folder.with_suffix(".lock"))) as lock:
        if lock.take(wait=False):
            folder.with_suffix(".built").unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            lock.path.unlink()


def _read(stamp: Path) -> dict[str, str | int]:
    try:
        return dict(json.loads(stamp.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
