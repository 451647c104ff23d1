"""Tell a benchmark's own files from the code under test, and lay today's over an old commit."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.domain.globs import name_matches
from tracker.domain.plans import CasePlan

# A file of these kinds is the code under test, unless it is the very script that the case runs.
SOURCE = {".py", ".pyi", ".pyx", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".rs", ".sh", ".md"}


def scripts(plan: CasePlan, root: Path) -> list[Path]:
    found = (
        [plan.workload]
        if plan.workload
        else [each for each in _named(plan, root) if each.suffix in (".py", ".sh")]
    )
    return [each for each in found if each.is_file()]


def inputs(plan: CasePlan, root: Path, files: Iterable[Path]) -> list[Path]:
    """Those of the files under `root` that the case's definition names, or its script quotes."""
    text = "".join(each.read_text(errors="replace") for each in scripts(plan, root))
    quoted, named = (
        {Path(word).name for word in re.findall(r"""["']([^"'\s]+)["']""", text)},
        _named(plan, root),
    )
    return [
        path
        for path in (root / file for file in files)
        if path.suffix not in SOURCE and (path.name in quoted or not named.isdisjoint([path, *path.parents]))
    ]


def only_measures(plan: CasePlan, script: Path, root: Path) -> bool:
    """Any other script, such as train.py, is itself the code under test."""
    is_beside_its_suite = script.parent == plan.suite_file.parent != root
    is_named_so = re.search(r"bench|perf", os.path.relpath(script, root), re.IGNORECASE) is not None
    return plan.workload is not None or is_beside_its_suite or is_named_so


def _named(plan: CasePlan, root: Path) -> set[Path]:
    given = " ".join([*plan.command, *plan.spelled.values(), *plan.env.values()])
    given = given.replace("{checkout}", str(root)).replace("{suite_dir}", str(plan.suite_file.parent))
    return {root / plan.folder / word for word in re.split(r"[\s=,;'\"]+", given)} - {
        root,
        root / plan.folder,
        plan.suite_file.parent,
    }


@dataclass(frozen=True)
class Overlay:
    """Files of the working tree, relative to its root."""

    root: Path
    always: frozenset[Path]
    if_absent: frozenset[Path]  # An old commit's own may be part of what is measured.

    @classmethod
    def of(
        cls, plans: Sequence[CasePlan], root: Path, files: Sequence[Path], patterns: Sequence[str]
    ) -> "Overlay":
        """`files` are all those of the working tree. `patterns` name more of the benchmark's own."""
        own = {path for plan in plans for path in (plan.suite_file, *scripts(plan, root))}
        folders = {path.parent for path in own} - {root}
        under_test = {
            path for plan in plans for path in scripts(plan, root) if not only_measures(plan, path, root)
        }
        read = under_test | {path for plan in plans for path in inputs(plan, root, files)}
        own -= under_test
        return cls(
            root,
            frozenset(file for file in files if root / file in own or name_matches(str(file), patterns)),
            frozenset(f for f in files if root / f in read or not folders.isdisjoint((root / f).parents)),
        )

    def digest(self) -> str:
        """It keeps a checkout with these files from being taken for one with others, or with none."""
        contents = ((str(file), (self.root / file).read_bytes()) for file in sorted(self.always))
        return hashlib.sha256(repr([*contents, sorted(self.if_absent)]).encode()).hexdigest()

    def lay_over(self, checkout: Path) -> None:
        for file in self.always | {each for each in self.if_absent if not (checkout / each).exists()}:
            (checkout / file).parent.mkdir(parents=True, exist_ok=True)
            (checkout / file).unlink(missing_ok=True)
            shutil.copy(self.root / file, checkout / file)
