"""With no `repo`, the revision is torch's. The suites' own code is under test all the same."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from tracker import bundled
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.measure.revisions.overlay import SOURCE

MOST_READ_FILES = 2000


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


def digest_of_edits(folders: Sequence[Path], searched: Repository | None, untracked: Sequence[str]) -> str:
    """It changes with the suites' code, wherever no commit of the `searched` repository holds the change.

    It also changes when one of that repository's `untracked` files or folders comes or goes.
    """
    found: list[object] = list(untracked)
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
        found += [(str(file), _content(file)) for file in sorted(files)[:MOST_READ_FILES]]
    return hashlib.sha256(repr(found).encode()).hexdigest()[:12] if found else ""


def _content(file: Path) -> str:
    if not file.is_file() or not os.access(file, os.R_OK):
        return ""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
