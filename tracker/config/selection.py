"""Load the suites that the settings name, and choose the cases that `--only` asks for."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tracker.config import cases
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError


class Selection(NamedTuple):
    chosen: list[CasePlan]
    every: list[CasePlan]


def load_plans(
    suites: Sequence[str], only: Sequence[str], root: Path | None, checkout: Path | None, progress: Progress
) -> Selection:
    """`root` is the user's clone, and `checkout` holds the revision under test."""
    files = dict(_locate(suite, root, checkout, progress) for suite in suites)
    plans = [each for path, shown in files.items() for each in cases.load_suite(path, shown)]
    if clash := cases.first_clash(plans):
        one, other = clash
        raise TrackerError(
            f"{one.suite_file} and {other.suite_file} both have a case '{one.case.name}'. Rename one."
        )
    names = [each.case.name for each in plans]
    for pattern in only:
        if not any(name_matches(name, [pattern]) for name in names):
            raise TrackerError(f"--only '{pattern}' matches no case. {no_such_case(pattern, names)}")
    chosen = [each for each in plans if not only or name_matches(each.case.name, only)]
    return Selection(chosen, plans)


def _locate(suite: str, root: Path | None, checkout: Path | None, progress: Progress) -> tuple[Path, str]:
    """A suite that lives in the repository is read from the revision. Returns its path and its shown name."""
    if root and checkout and suite not in cases.built_in_suites():
        for path in (Path(suite).resolve(), (root / suite).resolve()):
            if path.is_relative_to(root) and (checkout / path.relative_to(root)).is_file():
                inside = path.relative_to(root)
                return checkout / inside, str(inside) if checkout == root else f"{checkout.name}:{inside}"
            if path.is_file():
                if path.is_relative_to(root):
                    progress.note(f"{suite} is not in this commit, so the working tree's copy is used.")
                return path, suite
    path = cases.find_suite(suite)
    return path, str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def check_data(folders: Mapping[str, Path], selection: Selection) -> None:
    """Refuse a mistyped name or path under `data`. The night would otherwise run on generated data."""
    wanted = {plan.data.name for plan in selection.chosen if plan.data}
    used = {plan.data.name for plan in selection.every if plan.data}
    for name in wanted:
        if name in folders and not folders[name].is_dir():
            raise TrackerError(f"{folders[name]}: is not a folder. Check `data.{name}` in tracker.yaml.")
    for name in folders.keys() - used:
        if near := difflib.get_close_matches(name, wanted - folders.keys(), n=1, cutoff=0.7):
            raise TrackerError(
                f"tracker.yaml: data.{name}: no suite uses this name. Did you mean '{near[0]}'?"
            )
