"""What a working tree has beside its commits, laid over a checkout so that no trial can spoil it."""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal

from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.snapshot import remove

# What is larger, such as a data set or an environment, is linked into a checkout and not copied.
MOST_COPIED_FILES, MOST_COPIED_BYTES = 2000, 100 << 20
# A training writes over its checkpoints, so these are never linked.
CHECKPOINTS = (".pt", ".pth", ".ckpt", ".safetensors", ".distcp", ".h5", ".keras", ".pth.tar")
MOST_CHECKPOINT_BYTES = 20 << 30
SMALLEST_CHECKPOINT_BYTES = 1 << 20  # An environment has small files whose names end in `.pth`.
_RECORDS_OF_RUNS = ("__pycache__", "lightning_logs", "tb_logs", "wandb", "mlruns")

_BUILT = re.compile(r"build|dist|target|.*\.(egg-info|so|o|a)")

Way = Literal["copy", "link", "leave out"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Uncommitted:
    repository: Repository
    cache: Path
    with_edits: bool  # Otherwise it is only what git does not track, where the commit lacks it.
    with_builds: bool = True  # What was built from the working tree must not stand in for a commit's own.

    always = frozenset[Path]()

    def digest(self) -> str:
        return self._digest

    def untracked(self) -> list[str]:
        """The names of the untracked files and folders that trials are given."""
        return [str(name) for name in self._untracked if any(True for _ in self._files(name))]

    def lay_over(self, checkout: Path) -> None:
        for name, way in self._ways.items():
            source, target = self.repository.root / name, checkout / name
            if os.path.lexists(target) and not self.with_edits:
                continue
            remove(target)
            if way == "leave out":
                fix = "If they need it, name it under `data` in tracker.yaml."
                _log.warning(
                    "warning: %s holds too many checkpoints to copy, so trials lack it. %s", source, fix
                )
            elif way == "link":
                target.parent.mkdir(parents=True, exist_ok=True)
                target.symlink_to(source.resolve())
            else:
                self._copy(name, checkout)

    def note_made_by_a_trial(self, names: Iterable[str]) -> None:
        """The user's own run leaves the same files, such as a cache. A trial must not start with them."""
        known = self._read_outputs()
        if new := [name for name in islice(names, MOST_COPIED_FILES) if name not in known]:
            self._record.write_text(json.dumps([*known, *new][-10 * MOST_COPIED_FILES :]))

    def _copy(self, name: Path, checkout: Path) -> None:
        root = self.repository.root
        if (root / name).is_dir() and not (root / name).is_symlink():
            (checkout / name).mkdir(parents=True)
        for file in self._files(name):
            source, target = root / file, checkout / file
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_file() and not source.is_symlink() and os.access(source, os.R_OK):
                shutil.copy2(source, target)
            elif source.resolve() != source and source.resolve().is_relative_to(root):
                target.symlink_to(checkout / source.resolve().relative_to(root))
            else:
                target.symlink_to(source.resolve())

    @cached_property
    def _untracked(self) -> list[Path]:
        root = self.repository.root
        names = self.repository.untracked_entries()
        return [
            name
            for name in names
            if name.name not in _RECORDS_OF_RUNS
            and not self.cache.resolve().is_relative_to(root / name)
            and (self.with_builds or not self._is_built(name))
        ]

    def _is_built(self, name: Path) -> bool:
        return bool(_BUILT.fullmatch(name.name)) or os.path.lexists(
            self.repository.root / name / "CMakeCache.txt"
        )

    @cached_property
    def _ways(self) -> dict[Path, Way]:
        edited = self.repository.edited_files() if self.with_edits else []
        ways: dict[Path, Way] = dict.fromkeys(edited, "copy")
        return ways | {name: self._way(name) for name in self._untracked}

    def _way(self, name: Path) -> Way:
        if name.name.startswith(".env"):
            return "link"  # It holds secrets, which must not be left in the cache.
        sizes = {file: size for file, size, _ in self._states(name)}
        has_few, total = len(sizes) <= MOST_COPIED_FILES, sum(sizes.values())
        if has_few and total <= MOST_COPIED_BYTES:
            return "copy"
        large = (file for file, size in sizes.items() if size >= SMALLEST_CHECKPOINT_BYTES)
        if not has_few or not any(file.endswith(CHECKPOINTS) for file in large):
            return "link"
        return "copy" if total <= MOST_CHECKPOINT_BYTES else "leave out"

    @cached_property
    def _digest(self) -> str:
        states = [(str(name), way, way == "copy" and self._states(name)) for name, way in self._ways.items()]
        return hashlib.sha256(repr((self.with_edits, states)).encode()).hexdigest()

    def _states(self, name: Path) -> list[tuple[str, int, int]]:
        """The size and time of each file there, up to one more than are copied."""
        files = islice(self._files(name), MOST_COPIED_FILES + 1)
        found = ((str(file), (self.repository.root / file).lstat()) for file in files)
        return [(file, about.st_size, about.st_mtime_ns) for file, about in found]

    def _files(self, name: Path) -> Iterator[Path]:
        path = self.repository.root / name
        if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            if os.path.lexists(path) and (str(name) not in self._outputs or name in self._tracked):
                yield name
        elif path.name not in _RECORDS_OF_RUNS:
            for each in sorted(path.iterdir()):
                yield from self._files(name / each.name)

    @cached_property
    def _tracked(self) -> set[Path]:
        return set(self.repository.tracked_files())

    @cached_property
    def _outputs(self) -> set[str]:
        return set(self._read_outputs())

    def _read_outputs(self) -> dict[str, None]:
        try:
            return dict.fromkeys(json.loads(self._record.read_bytes()))
        except (OSError, ValueError):
            return {}

    @property
    def _record(self) -> Path:
        key = hashlib.sha256(os.fsencode(self.repository.root)).hexdigest()[:12]
        return self.cache / "checkouts" / f"outputs-{key}.json"
