"""`tracker plan`: which cases there are, and which of them this machine can run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.jobs.parts import Parts


@dataclass(frozen=True)
class Planned:
    case: str
    runnable: bool
    reason: str | None


def plan(settings: Settings, only: Sequence[str], progress: Progress) -> list[Planned]:
    """It reads the suites as they are in the working tree, and builds nothing."""
    parts = Parts(settings, progress)
    root = parts.repository.root if parts.repository else None
    found = selection.load_plans(settings.suites, only, root, root, progress)
    selection.check_data(settings.data, found)
    workspace = parts.recipe.workspace(root)
    software = parts.rig.probe(workspace, found.chosen)
    if software.error:
        progress.note(f"{workspace.python} does not run yet, so this plan is for the tracker's own Python.")
        software = parts.rig.probe(replace(parts.recipe, python=None).workspace(root), found.chosen)
    planned = []
    for each in found.chosen:
        reason = parts.rig.why_not(each, software, workspace)
        planned.append(Planned(each.case.name, reason is None, str(reason) if reason else None))
    return planned
