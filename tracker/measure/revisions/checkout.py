"""Each commit's own folder, kept with its build for as long as there is room."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracker.domain.progress import Progress
from tracker.measure.locks import Lock
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.git import GitError, Repository
from tracker.measure.revisions.snapshot import Snapshot, remove

# A build may take a file that it left for a sign that it has nothing to do. So a quick one starts from
# nothing whenever it runs again, and only a longer one is trusted to go by its files' times.
QUICK_BUILD_S = 30
STAMP, SPARES, RECORD, LOCK, DRAFTS = ".built", ".spares", ".files", ".lock", ".drafts"


class Checkout:
    """A *shared* build installs somewhere outside its folder, so it lasts only until the next build.

    A stamp beside the folder is written before the folder is made. It marks the folder as the tracker's.
    """

    def __init__(self, cache: Path, repository: Repository, sha: str, recipe: object, builder: str) -> None:
        """`builder` names this command. Anyone may have overwritten what an earlier one installed."""
        self.repository, self.sha, self.builder = repository, sha, builder
        names = (cache.resolve() / "checkouts" / sha[:length] for length in range(12, len(sha) + 1))
        self.path = next(path for path in names if _is_ours(path) or not os.path.lexists(path))
        self.snapshot = Snapshot(
            self.path, self.path.with_suffix(SPARES), self.path.with_suffix(RECORD), repository, sha
        )
        self.lock = Lock(self.path.with_suffix(LOCK))
        self._stamp = self.path.with_suffix(STAMP)
        self._latest = self.path.parent / "latest-build.json"
        self._key = hashlib.sha256(repr((sha, recipe)).encode()).hexdigest()
        self._recipe = hashlib.sha256(repr(recipe).encode()).hexdigest()
        self._earlier_s = 0.0  # how long the build from nothing took, while it is being run again

    @property
    def is_built(self) -> bool:
        if not self._was_built:
            return False
        return not _read(self._stamp)["shared"] or _read(self._latest) == self._as_latest

    def claim(self, progress: Progress) -> None:
        """Keep other trackers from using or removing it."""
        if not self.lock.take(wait=False):
            progress.note(f"Another tracker is using {self.path}; waiting for it.")
            self.lock.take()

    def discard(self) -> None:
        self._stamp.write_text(json.dumps({"key": ""}))

    def refresh(self) -> bool:
        """Get the folder ready for a build. Returns whether it now holds nothing but the commit."""
        was_built = self._was_built
        is_kept = was_built and _read(self._stamp)["seconds"] > QUICK_BUILD_S
        self._earlier_s = _read(self._stamp)["seconds"] if is_kept else 0
        self.discard()
        if not was_built:
            remove(self.path)
            self.repository.check_out(self.sha, self.path)
            return True
        self.snapshot.restore()
        if not is_kept:
            Repository(self.path).clean(self.sha)
        self._touch(self._files_to_build_again())
        return not is_kept

    def mark_building(self) -> None:
        """A build that fails may have installed a part."""
        self._latest.write_text("{}")

    def mark_built(self, shared: bool, seconds: float) -> None:
        size, seconds = self.snapshot.take(), max(seconds, self._earlier_s)
        self._latest.write_text(json.dumps(self._as_latest))
        stamp = {"key": self._key, "shared": shared, "bytes": size, "seconds": seconds}
        self._stamp.write_text(json.dumps(stamp | {"sha": self.sha, "recipe": self._recipe}))

    def make_room(self, limit_bytes: float) -> None:
        """Keep this one, and the others from the most recently used for as long as they fit."""
        self._stamp.touch()
        used = 0
        for stamp in sorted(self.path.parent.glob(f"*{STAMP}"), key=lambda path: -path.stat().st_mtime_ns):
            folder, size = stamp.with_suffix(""), _read(stamp).get("bytes")
            if _is_ours(folder):
                used += size or 0
                if folder != self.path and (size is None or used > limit_bytes):
                    _remove_unless_in_use(folder)

    @property
    def _was_built(self) -> bool:
        has_files = self.path.is_dir() and self.snapshot.record.is_file()
        return has_files and _read(self._stamp).get("key") == self._key

    @property
    def _as_latest(self) -> dict[str, str]:
        return {"key": self._key, "sha": self.sha, "builder": self.builder}

    def _files_to_build_again(self) -> list[Path]:
        """Those that differ in the commit that was installed last. Changing branch touches them too."""
        latest = _read(self._latest)
        if latest.get("builder") == self.builder:
            return list(map(Path, self.repository.changed_files(latest["sha"], self.sha)))
        return Repository(self.path).tracked_files()

    def _touch(self, names: Iterable[Path]) -> None:
        for path in (self.path / name for name in names):
            is_submodule = path.is_dir() and not path.is_symlink()
            for file in (
                [path / each for each in Repository(path).tracked_files()] if is_submodule else [path]
            ):
                if os.path.lexists(file):
                    os.utime(file, follow_symlinks=False)


class DraftCheckout(Checkout):
    """A draft takes over the folder of its home, with whatever was last built there, even after a failure.

    A commit never inherits a draft's build: it finds another key in the stamp, and starts from nothing.
    """

    def __init__(self, cache: Path, drafts: Drafts, sha: str, recipe: object, builder: str) -> None:
        super().__init__(cache, drafts.repository, drafts.home, recipe, builder)
        self.drafts, self.sha, self._key = drafts, sha, f"{self._key}-{sha}"
        self.snapshot = replace(self.snapshot, sha=sha)

    def refresh(self) -> bool:
        stamp = _read(self._stamp)
        self._stamp.write_text(json.dumps(stamp | {"key": ""}))
        if stamp.get("recipe") == self._recipe and self.path.is_dir() and self.snapshot.record.is_file():
            with contextlib.suppress(GitError):
                self._switch(stamp["sha"], stamp["seconds"])
                return True
        self.discard()
        remove(self.path)
        self.repository.check_out(self.drafts.home, self.path)
        self.drafts.check_out(self.sha, self.path)
        return True

    def mark_building(self) -> None:
        self._latest.write_text(json.dumps(self._as_latest | {"key": ""}))

    @property
    def _as_latest(self) -> dict[str, str]:
        """No commit can tell in which files it differs from a draft, so it must see another builder."""
        return {"key": self._key, "sha": self.drafts.home, "builder": f"{self.builder}-{self.drafts.home}"}

    def _switch(self, built: str, seconds: float) -> None:
        own = Repository(self.path)
        last_tried = own.find("HEAD") or built
        replace(self.snapshot, sha=built).restore()
        self.drafts.check_out(self.sha, self.path)
        if seconds <= QUICK_BUILD_S:
            own.clean(self.sha)
            return
        self._earlier_s, latest = seconds, _read(self._latest)
        if latest.get("builder") not in (self.builder, self._as_latest["builder"]):
            self._touch(own.tracked_files())
            return
        # What is installed may come from another commit, or in part from a draft that did not build.
        pairs = [
            (latest["sha"], self.drafts.home),
            *([(last_tried, self.sha)] if last_tried != built else []),
        ]
        self._touch(Path(name) for pair in pairs for name in own.changed_files(*pair))


def _is_ours(folder: Path) -> bool:
    return "key" in _read(folder.with_suffix(STAMP))


def _remove_unless_in_use(folder: Path) -> None:
    """Another project may share the cache, and measure under another `lock`."""
    with contextlib.closing(Lock(folder.with_suffix(LOCK))) as lock, contextlib.suppress(PermissionError):
        if lock.take(wait=False):
            for suffix in (RECORD, SPARES, "", DRAFTS, STAMP, LOCK):
                remove(folder.with_suffix(suffix))


def _read(stamp: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(stamp.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
