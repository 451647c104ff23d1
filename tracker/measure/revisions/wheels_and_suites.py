"""torch's wheels, measured by suites whose own repository has commits. Either may be what changed.

A night is filed under its wheel, and records the suites' commit beside it. A wheel is measured with the
working tree as it is, and a commit of the suites with the installed wheel.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain.findings import Culprit, Obstacle
from tracker.domain.results import SUITE_COMMIT, BuildFailure, Revision
from tracker.measure.revisions.base import LocalRevision, RevisionSource
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.workspace import Recipe, Workspace


@dataclass
class WheelsAndSuites:
    recipe: Recipe
    wheels: RevisionSource
    commits: RevisionSource
    tonight: RevisionSource  # It lays the working tree's edits over a checkout too.

    def __post_init__(self) -> None:
        self._head = self.commits.resolve("HEAD")

    @property
    def own_packages(self) -> frozenset[str]:
        return self.wheels.own_packages

    @property
    def work_tree(self) -> Path | None:
        return self.commits.work_tree

    def names(self) -> tuple[str, str]:
        return self.wheels.names()

    def set_up(
        self,
        log: Path,
        is_resumed: Callable[[Revision], bool],
        once_tracked: Sequence[str],
        ref: str | None = None,
    ) -> LocalRevision:
        return self._with_suites(self.wheels.set_up(log, is_resumed, once_tracked))

    def fetch(self, sha: str) -> LocalRevision:
        if not self._is_commit(sha):
            return self._with_suites(self.wheels.fetch(sha))
        self.tonight.release()
        local = self.commits.fetch(sha)
        workspace = _in_checkout(self.recipe.workspace(None), local.workspace)
        return replace(local, workspace=workspace)

    def build(self, local: LocalRevision, log: Path) -> BuildFailure | None:
        commits, own = self._suites_of(local)
        return commits.build(own, log)

    def discard(self, local: LocalRevision) -> bool:
        return False

    def is_built(self, local: LocalRevision) -> bool:
        commits, own = self._suites_of(local)
        return commits.is_built(own)

    def release(self) -> None:
        for source in (self.wheels, self.commits, self.tonight):
            source.release()

    def find(self, ref: str) -> str | None:
        return self.wheels.find(ref) or self.commits.find(ref)

    def resolve(self, ref: str) -> Revision:
        return self._source_of(ref).resolve(ref)

    def obstacle(self, good: str, bad: str) -> Obstacle:
        return self._source_of(bad).obstacle(good, bad)

    def between(self, good: str, bad: str) -> list[Revision]:
        return self._source_of(bad).between(good, bad)

    def changed_files(self, base: str, head: str) -> list[str]:
        return self.commits.changed_files(base, head) if all(map(self._is_commit, (base, head))) else []

    def described(self, culprit: Culprit) -> Culprit:
        return self._source_of(culprit.sha).described(culprit)

    def drafts(self, sha: str) -> Drafts | None:
        self.tonight.release()
        return self._source_of(sha).drafts(sha)

    def tip(self, branch: str | None) -> str | None:
        return self._head.sha

    def _is_commit(self, ref: str) -> bool:
        return self.wheels.find(ref) is None and self.commits.find(ref) is not None

    def _source_of(self, ref: str) -> RevisionSource:
        return self.commits if self._is_commit(ref) else self.wheels

    def _with_suites(self, wheel: LocalRevision) -> LocalRevision:
        self.commits.release()
        workspace = _in_checkout(wheel.workspace, self.tonight.fetch(self._head.sha).workspace)
        return replace(wheel, workspace=workspace, facts={**wheel.facts, SUITE_COMMIT: self._head.sha})

    def _suites_of(self, local: LocalRevision) -> tuple[RevisionSource, LocalRevision]:
        """The two may want one commit's folder, so only one of them holds a checkout at a time."""
        if SUITE_COMMIT in local.facts:
            self.commits.release()
            return self.tonight, replace(local, revision=self._head)
        self.tonight.release()
        return self.commits, local


def _in_checkout(workspace: Workspace, suites: Workspace) -> Workspace:
    return replace(workspace, checkout=suites.checkout, restore=suites.restore, holds_only_suites=True)
