"""Choose the Python that runs the cases. The tracker may be installed beside the team's torch, or apart."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker import bundled
from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.measure.packages import pythons
from tracker.measure.packages.own_torch import OwnTorch
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.text import placeholders

_INSTALLS = re.compile(r"\{python\}\W+(m\W+pip|setup\.py\W+(install|develop))|--python\W+python\}")
_IMPORTS_TORCH = r"^[[:space:]]*(import|from) .*torch"


@dataclass(frozen=True)
class Choice:
    python: str | None  # None for the tracker's own
    note: str = ""  # says which it is, where the user could not know
    own_torch: OwnTorch | None = None  # It must be made before anything is measured.


def choose(settings: Settings) -> Choice:
    if settings.python:
        return Choice(settings.python)
    root = work_tree_of(settings.repo) if settings.repo else None
    is_prepared = settings.setup or settings.build
    if root and not is_prepared and (started := _started_by_path(_plans(settings, root))):
        return Choice(started)
    if settings.torch or settings.torch_index:
        return _in_the_cache(settings)
    if pythons.own_has_torch(for_built_in_suites=True):
        return Choice(None)
    return _without_torch_at_hand(settings, root)


def _without_torch_at_hand(settings: Settings, root: Path | None) -> Choice:
    plans = _plans(settings, root)
    are_built_in = all(bundled.is_the_trackers(plan.suite_file) for plan in plans)
    if pythons.own_has_torch(are_built_in):
        return Choice(None)
    # Nothing is installed into a Python that the user has not named.
    is_changed = _INSTALLS.search(f"{settings.setup} {settings.build}")
    theirs = None if is_changed else _started_by_path(plans) or pythons.in_shell()
    borrowed = Choice(theirs, f"Measuring with {theirs}. The setting `python` names another.")
    needs_torch = _needs_torch(settings, plans, root)
    may_use_torch = needs_torch or any(plan.is_attached for plan in plans)
    if theirs and may_use_torch and pythons.has_torch(theirs, are_built_in):
        return borrowed
    if needs_torch:
        return _in_the_cache(settings)
    return borrowed if theirs and pythons.is_a_tool() else Choice(None)


def of_the_team() -> str:
    """The shell's Python, if it has torch and the tracker's own has none. Otherwise it is empty."""
    python = None if pythons.own_has_torch() else pythons.in_shell()
    return python if python and python != sys.executable and pythons.has_torch(python) else ""


def _in_the_cache(settings: Settings) -> Choice:
    own = OwnTorch(settings.cache, settings.torch, settings.torch_index)
    note = f"Measuring with the tracker's own torch, in {own.folder}. To use yours, set `python`."
    return Choice(placeholders.escape(own.python), note, own)


def _needs_torch(settings: Settings, plans: Sequence[CasePlan], root: Path | None) -> bool:
    """With no repository, the revision itself is torch's."""
    if settings.repo is None or any(plan.workload for plan in plans):
        return True
    commands = [(*plan.command, *(plan.server.command if plan.server else ())) for plan in plans]
    if not any("{python}" in word for command in commands for word in command):
        return False
    # A script may import torch through a library, or the command may do so itself.
    if any(plan.is_attached and not plan.has_patterns for plan in plans) or "torch" in str(commands):
        return True
    return root is None or Repository(root).has_line(_IMPORTS_TORCH, "*.py")


def _started_by_path(plans: Sequence[CasePlan]) -> str | None:
    """The one Python that every case's command starts by its full path, if there is one."""
    program, *others = {plan.command[0] if plan.command else "" for plan in plans} or {""}
    return program if not others and re.fullmatch(r"/[^{}]*/python[\d.]*", program) else None


def _plans(settings: Settings, root: Path | None) -> list[CasePlan]:
    try:
        return selection.load_plans(settings.suites, (), root, root, Progress()).every
    except TrackerError:
        if settings.repo is None and not settings.setup:
            raise
        return []  # It is raised again if the revision's own suites have the same fault.
