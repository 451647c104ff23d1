"""Revisions that are the commits of a git repository."""

import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.domain.findings import Culprit, Obstacle
from tracker.domain.progress import Progress
from tracker.domain.results import BuildFailure, Revision
from tracker.errors import TrackerError
from tracker.measure.revisions.base import LocalRevision
from tracker.measure.revisions.checkout import DRAFTS, Checkout, DraftCheckout
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.overlay import Overlay
from tracker.measure.revisions.shared_builds import is_shared
from tracker.measure.revisions.uncommitted import Uncommitted
from tracker.measure.revisions.workspace import Recipe, Workspace


@dataclass
class Commits:
    repository: Repository
    recipe: Recipe
    progress: Progress
    ref: str = "HEAD"
    # Git knows these three, unless the settings give them.
    project: str | None = None
    branch: str | None = None
    repo_url: str | None = None
    overlay: Overlay | Uncommitted | None = None
    fetches_submodules: bool = True  # those that the user's clone lacks
    untracked: Uncommitted | None = None  # laid over each commit after the `overlay`
    _claimed: Checkout | None = None
    _drafts: dict[str, Drafts] = field(default_factory=dict)  # by their homes
    _builder: str = field(default_factory=lambda: uuid.uuid4().hex)

    own_packages = frozenset[str]()  # The probe leaves out a package that was made from the checkout.

    @property
    def work_tree(self) -> Path:
        return self.repository.root

    def names(self) -> tuple[str, str]:
        self.repository.revision(self.ref)  # A repository with no commit has no branch either.
        return self.project or self.repository.name(), self.repository.tracked_branch(self.branch)

    def set_up(
        self,
        log: Path,
        is_resumed: Callable[[Revision], bool],
        once_tracked: Sequence[str],
        ref: str | None = None,
    ) -> LocalRevision:
        local = self._fetch(ref or self.ref, once_tracked)
        return replace(local, setup_failure=self.recipe.set_up(local.workspace, log, self.progress))

    def fetch(self, sha: str) -> LocalRevision:
        return self._fetch_draft(sha) if self._drafts_with(sha) else self._fetch(sha, ())

    def build(self, local: LocalRevision, log: Path) -> BuildFailure | None:
        checkout, workspace = self._checkout(local.revision.sha), local.workspace
        if not checkout.is_built:
            commands = [self.recipe.build] if self.recipe.build else []
            if (checkout.path / ".gitmodules").exists() and self.fetches_submodules:
                commands.insert(0, ("git", "submodule", "update", "--init", "--recursive"))
            if commands:
                self.progress.note(f"Building {local.revision.sha[:7]} (log: {log}).")
            started_at = time.monotonic()
            checkout.mark_building()
            for command in commands:
                if failure := workspace.run(command, log, self.recipe.build_timeout_s):
                    return failure
            checkout.mark_built(is_shared(self.recipe), time.monotonic() - started_at)
        checkout.make_room(self.recipe.build_cache_gb * 1e9)
        return None

    def discard(self, local: LocalRevision) -> bool:
        if self.recipe.build:
            self._checkout(local.revision.sha).discard()
        return bool(self.recipe.build)

    def is_built(self, local: LocalRevision) -> bool:
        return self._checkout(local.revision.sha).is_built

    def release(self) -> None:
        if self._claimed:
            self._claimed.lock.close()
            self._claimed = None

    def find(self, ref: str) -> str | None:
        return ref if self._drafts_with(ref) else self.repository.find(ref)

    def resolve(self, ref: str) -> Revision:
        return self.repository.revision(ref)

    def obstacle(self, good: str, bad: str) -> Obstacle:
        if self.find(good) and self.find(bad):
            return ""
        return "shallow" if self.repository.is_shallow() else "vanished"

    def between(self, good: str, bad: str) -> list[Revision]:
        return self.repository.line_between(good, bad)

    def changed_files(self, base: str, head: str) -> list[str]:
        replaced = self.overlay.always if self.overlay else ()
        return [file for file in self.repository.changed_files(base, head) if Path(file) not in replaced]

    def described(self, culprit: Culprit) -> Culprit:
        return replace(culprit, author=self.repository.author(culprit.sha))

    def drafts(self, sha: str) -> Drafts | None:
        if self.repository.find(sha) is None:
            return None
        folder = self._checkout(sha).path.with_suffix(DRAFTS)
        if sha not in self._drafts or not folder.is_dir():
            self._drafts[sha] = Drafts(folder, self.repository, sha)
        return self._drafts[sha]

    def tip(self, branch: str | None) -> str | None:
        repository = self.repository
        name = branch or repository.tracked_branch(self.branch)
        return next((sha for sha in repository.tips(name) if repository.is_tip(sha, name)), None)

    def _drafts_with(self, sha: str) -> Drafts | None:
        return next((each for each in self._drafts.values() if sha in each.made), None)

    def _fetch_draft(self, sha: str) -> LocalRevision:
        return LocalRevision(Revision(sha), "", "", self._workspace(sha), tracked=False, is_draft=True)

    def _fetch(self, ref: str, once_tracked: Sequence[str]) -> LocalRevision:
        repository = self.repository
        revision = repository.revision(ref)
        sha, branch = revision.sha, repository.tracked_branch(self.branch)
        tracked = repository.is_on(sha, branch, once_tracked)
        if ref == "HEAD" and repository.has_edits():
            self.progress.note(f"Uncommitted changes in {repository.root} are not measured; {sha[:7]} is.")
        return LocalRevision(
            revision=replace(revision, repo_url=self.repo_url or revision.repo_url),
            project=self.project or repository.name(),
            branch=branch if tracked else repository.branch_of(ref, sha, branch),
            workspace=self._workspace(sha),
            tracked=tracked,
            is_tip=repository.is_tip(sha, branch),
        )

    def _workspace(self, sha: str) -> Workspace:
        checkout = self._checkout(sha)
        if checkout.is_built:
            self._restore(sha)  # A tracker that was killed has not tidied up.
        elif checkout.refresh():
            if lacking := self.repository.fetch_lfs_files(checkout.path):
                self.progress.note(lacking)
            for overlay in self._overlays:
                overlay.lay_over(checkout.path)
        return replace(self.recipe.workspace(checkout.path), restore=lambda: self._restore(sha))

    def _checkout(self, sha: str) -> Checkout:
        """It is claimed until the next one is. With only one at a time, two trackers cannot deadlock."""
        if self._claimed is None or self._claimed.sha != sha:
            self.release()
            recipe = self.recipe
            how = (recipe.build, recipe.python, recipe.env, recipe.shared_build)
            key = (how, *(each.digest() for each in self._overlays)) if self._overlays else how
            if drafts := self._drafts_with(sha):
                self._claimed = DraftCheckout(recipe.cache, drafts, sha, key, self._builder)
            else:
                self._claimed = Checkout(recipe.cache, self.repository, sha, key, self._builder)
            self._claimed.claim(self.progress)
        return self._claimed

    def _restore(self, sha: str) -> None:
        try:
            new = self._checkout(sha).snapshot.restore()
        except OSError as error:
            raise TrackerError(
                f"{error.filename}: a trial left this, and it cannot be put back: {error.strerror}. "
                "Remove it, and have the command write under {scratch} or {cache}."
            ) from None
        for overlay in self._overlays:
            if isinstance(overlay, Uncommitted):
                overlay.note_made_by_a_trial(new)

    @property
    def _overlays(self) -> list[Overlay | Uncommitted]:
        return [each for each in (self.overlay, self.untracked) if each]
