"""Which cases there are, and which of them this machine can run."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.config import cases
from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.measure import machine
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.workspace import Workspace


@dataclass(frozen=True)
class Planned:
    case: str
    runnable: bool
    reason: str | None


def plan(settings: Settings, only: Sequence[str], progress: Progress) -> list[Planned]:
    """Reads the suites as they are in the working tree, and builds nothing."""
    root = Repository.open(settings.repo).root if settings.repo else None
    plans = load_plans(settings, only, root, root, progress)
    here = machine_for(settings)
    workspace = workspace_for(settings, root)
    software = machine.probe(workspace.python, workspace.env, plans, here)
    if software.error:
        progress.note(f"{workspace.python} does not run yet, so this plan is for the tracker's own Python.")
        own = workspace_for(settings.model_copy(update={"python": None}), root)
        software = machine.probe(own.python, own.env, plans, here)
    verdicts = (
        (each.case.name, machine.why_not(each, here, software, workspace.env) or lacking_data(each, settings))
        for each in plans
    )
    return [Planned(name, reason is None, reason) for name, reason in verdicts]


def lacking_data(plan: CasePlan, settings: Settings) -> str | None:
    if plan.data and not plan.data.make and plan.data.name not in settings.data:
        return reasons.say("no_data", text=f"data.{plan.data.name}")
    return None


def machine_for(settings: Settings) -> machine.Machine:
    """Where trials run. A `testbed` in the settings says that Slurm's nodes are alike, and any will do."""
    if settings.launcher == "local":
        return machine.this_machine()
    own = settings.slurm
    slurm = Slurm(settings.cache / "jobs", tuple(own.options), own.queue_timeout_s, own.gpus_per_node)
    return machine.compute_node(slurm, stay=settings.testbed is None)


def workspace_for(settings: Settings, checkout: Path | None) -> Workspace:
    return Workspace.of(settings.cache, checkout, settings.python, settings.env, settings.pass_env)


def load_plans(
    settings: Settings, only: Sequence[str], root: Path | None, checkout: Path | None, progress: Progress
) -> list[CasePlan]:
    files = dict(_locate(suite, root, checkout, progress) for suite in settings.suites)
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
    _check_data(settings, *({each.data.name for each in some if each.data} for some in (chosen, plans)))
    return chosen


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


def _check_data(settings: Settings, wanted: set[str], used: set[str]) -> None:
    """A mistyped name or path must not lead to a night on generated data."""
    for name in wanted:
        if name in settings.data and not settings.data[name].is_dir():
            raise TrackerError(
                f"{settings.data[name]}: is not a folder. Check `data.{name}` in tracker.yaml."
            )
    for name in settings.data.keys() - used:
        if near := difflib.get_close_matches(name, wanted - settings.data.keys(), n=1, cutoff=0.7):
            raise TrackerError(
                f"tracker.yaml: data.{name}: no suite uses this name. Did you mean '{near[0]}'?"
            )
