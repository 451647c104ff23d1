"""The one revision that there is without a repository: the torch that is installed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.findings import Obstacle
from tracker.domain.progress import Progress
from tracker.domain.results import Revision
from tracker.errors import TrackerError
from tracker.measure import software
from tracker.measure.revisions.base import NO_HISTORY, LocalRevision, NoRange, Unavailable
from tracker.measure.revisions.workspace import Recipe

TORCH_URL = "https://github.com/pytorch/pytorch"


@dataclass(frozen=True)
class InstalledTorch:
    recipe: Recipe
    progress: Progress
    project: str | None = None
    branch: str | None = None
    repo_url: str | None = None

    work_tree = None
    has_history = False

    def set_up(
        self,
        log: Path,
        is_resumed: Callable[[Revision], bool],
        once_tracked: Sequence[str],
        ref: str | None = None,
    ) -> LocalRevision:
        local = self._installed()
        # Upgrading torch now would leave an interrupted run without its revision.
        if self.recipe.setup and not is_resumed(local.revision):
            failure = self.recipe.set_up(local.workspace, log, self.progress)
            local = replace(self._installed(), setup_failure=failure)
        if local.revision.sha:
            return local
        if local.setup_failure:
            return replace(local, revision=Revision("unknown"))
        raise TrackerError(
            f"{local.workspace.python} does not run or has no torch, so there is nothing to measure. "
            "Check `python` in tracker.yaml, or name a repository with --repo."
        )

    def fetch(self, sha: str) -> LocalRevision:
        local = self._installed()
        if local.revision.sha != sha:
            raise Unavailable(reasons.say("not_installed"))
        return local

    def build(self, local: LocalRevision, log: Path) -> None:
        return None

    def is_built(self, local: LocalRevision) -> bool:
        return True

    def release(self) -> None:
        return None

    def find(self, ref: str) -> None:
        return None

    def resolve(self, ref: str) -> Revision:
        raise TrackerError(NO_HISTORY)

    def obstacle(self, good: str, bad: str) -> Obstacle:
        return "wheel"

    def between(self, good: str, bad: str) -> list[Revision]:
        raise NoRange("wheel", NO_HISTORY)

    def _installed(self) -> LocalRevision:
        """The revision's SHA is empty where there is no torch."""
        workspace = self.recipe.workspace(None)
        found = software.probe(workspace.python, workspace.env)
        version = found.versions.get("torch", "")
        revision = Revision(
            found.torch_commit or version, f"torch {version}", None, self.repo_url or TORCH_URL
        )
        return LocalRevision(revision, self.project or "PyTorch", self.branch or "main", workspace)
