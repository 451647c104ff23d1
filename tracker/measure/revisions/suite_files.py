"""With no `repo`, the revision is torch's. The suites' own code is under test all the same."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from tracker import bundled
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.measure.revisions.overlay import SOURCE
from tracker.measure.revisions.snapshot import remove

# What is larger, such as a data set or an environment, is linked into a checkout and not copied.
MOST_COPIED_FILES, MOST_COPIED_BYTES = 2000, 100 << 20


def folders_of(suites: Sequence[str]) -> list[Path]:
    """Those that hold the user's own suites."""
    files = (Path(suite).resolve() for suite in suites if Path(suite).is_file())
    return list(dict.fromkeys(file.parent for file in files if not bundled.is_the_trackers(file)))


def repository_of(folder: Path) -> Repository | None:
    """It is None outside git, and before the first commit."""
    root = work_tree_of(folder)
    return Repository(root) if root and Repository(root).find("HEAD") else None


def searched(suites: Sequence[str]) -> Repository | None:
    """The first repository that holds a suite. With no `repo`, its commits are searched too."""
    return next(filter(None, map(repository_of, folders_of(suites))), None)


def digest_of_edits(folders: Sequence[Path], searched: Repository | None) -> str:
    """It changes with the suites' code, wherever no commit of the `searched` repository holds the change."""
    found: list[object] = []
    for folder in folders:
        repository = repository_of(folder)
        if repository is None:
            packages = (each.parent for each in folder.glob("*/__init__.py"))
            files = [*folder.iterdir(), *(file for package in packages for file in package.rglob("*"))]
            files = [file for file in files if file.suffix in SOURCE]
        else:
            new = (file for file in repository.untracked_files() if file.suffix in SOURCE)
            files = [repository.root / file for file in (*repository.edited_files(), *new)]
            found += [] if repository == searched else [repository.find("HEAD")]
        found += [(str(file), _content(file)) for file in sorted(files)[:MOST_COPIED_FILES]]
    return hashlib.sha256(repr(found).encode()).hexdigest()[:12] if found else ""


def _content(file: Path) -> str:
    if not file.is_file() or not os.access(file, os.R_OK):
        return ""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


@dataclass(frozen=True)
class Uncommitted:
    """What a working tree has beside its commits, to be laid over a checkout."""

    repository: Repository
    cache: Path
    with_edits: bool  # Otherwise it is only what git does not track, where the commit lacks it.

    always = frozenset[Path]()

    def digest(self) -> str:
        return self._digest

    def lay_over(self, checkout: Path) -> None:
        for name in self._names:
            source, target = self.repository.root / name, checkout / name
            if os.path.lexists(target) and not self.with_edits:
                continue
            remove(target)
            if not os.path.lexists(source):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if _states(source) is None:
                target.symlink_to(source.resolve())
            elif source.is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy2(source, target)

    @cached_property
    def _names(self) -> list[Path]:
        root, edited = self.repository.root, self.repository.edited_files() if self.with_edits else []
        return [
            name
            for name in (*edited, *self.repository.untracked_entries())
            if name.name != "__pycache__" and not self.cache.resolve().is_relative_to(root / name)
        ]

    @cached_property
    def _digest(self) -> str:
        states = [(str(name), _states(self.repository.root / name)) for name in self._names]
        return hashlib.sha256(repr((self.with_edits, states)).encode()).hexdigest()


def _states(path: Path) -> list[tuple[str, int, int]] | None:
    """The size and time of each file there. It is None if they are too many, too large or not plain."""
    states = []
    for file in islice(_files(path), MOST_COPIED_FILES + 1):
        if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
            return None
        states.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
    is_small = len(states) <= MOST_COPIED_FILES and sum(each[1] for each in states) <= MOST_COPIED_BYTES
    return states if is_small else None


def _files(path: Path) -> Iterator[Path]:
    if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        yield path
    elif path.name != "__pycache__":
        for each in sorted(path.iterdir()):
            yield from _files(each)
