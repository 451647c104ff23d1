"""`tracker plan`: which cases there are, and which of them this machine can run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.progress import Progress
from tracker.measure import needs
from tracker.measure.revisions.git import Repository


@dataclass(frozen=True)
class Planned:
    case: str
    runnable: bool
    reason: str | None


def plan(settings: Settings, only: Sequence[str], progress: Progress) -> list[Planned]:
    """It reads the suites as they are in the working tree, and builds nothing."""
    context = Context(settings, progress)
    root = Repository.open(settings.repo).root if settings.repo else None
    found = selection.load_plans(settings.suites, only, root, root, progress)
    selection.check_data(settings.data, found)
    workspace = context.recipe.workspace(root)
    software = context.probe(workspace, found.chosen)
    if software.error:
        progress.note(f"{workspace.python} does not run yet, so this plan is for the tracker's own Python.")
        software = context.probe(replace(context.recipe, python=None).workspace(root), found.chosen)
    planned = []
    for each in found.chosen:
        reason = needs.why_not(each, context.machine, software, workspace.env) or context.lacking(each)
        planned.append(Planned(each.case.name, reason is None, str(reason) if reason else None))
    return planned
