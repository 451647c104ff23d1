"""Revisions that are the commits of a git repository."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain.findings import Culprit, Obstacle
from tracker.domain.progress import Progress
from tracker.domain.results import BuildFailure, Revision
from tracker.measure.revisions.base import LocalRevision
from tracker.measure.revisions.checkout import Checkout
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.overlay import Overlay
from tracker.measure.revisions.workspace import Recipe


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
    overlay: Overlay | None = None
    _claimed: Checkout | None = None

    own_packages = frozenset[str]()  # The probe leaves out a package that was made from the checkout.

    @property
    def work_tree(self) -> Path:
        return self.repository.root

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
        return self._fetch(sha, ())

    def build(self, local: LocalRevision, log: Path) -> BuildFailure | None:
        checkout, workspace = self._checkout(local.revision.sha), local.workspace
        if not checkout.is_built:
            packages = workspace.packages_stamp()
            commands = [self.recipe.build] if self.recipe.build else []
            if (checkout.path / ".gitmodules").exists():
                commands.insert(0, ("git", "submodule", "update", "--init", "--recursive"))
            if commands:
                self.progress.note(f"Building {local.revision.sha[:7]} (log: {log}).")
            for command in commands:
                if failure := workspace.run(command, log, self.recipe.build_timeout_s):
                    return failure
            checkout.mark_built(self._is_shared(has_installed=packages != workspace.packages_stamp()))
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
        return self.repository.find(ref)

    def resolve(self, ref: str) -> Revision:
        return self.repository.revision(ref)

    def obstacle(self, good: str, bad: str) -> Obstacle:
        if self.find(good) and self.find(bad):
            return ""
        return "shallow" if self.repository.is_shallow() else "vanished"

    def between(self, good: str, bad: str) -> list[Revision]:
        return self.repository.first_parent_range(good, bad)

    def changed_files(self, base: str, head: str) -> list[str]:
        replaced = self.overlay.always if self.overlay else ()
        return [file for file in self.repository.changed_files(base, head) if Path(file) not in replaced]

    def described(self, culprit: Culprit) -> Culprit:
        return replace(culprit, author=self.repository.author(culprit.sha))

    def _fetch(self, ref: str, once_tracked: Sequence[str]) -> LocalRevision:
        repository = self.repository
        revision = repository.revision(ref)
        sha, branch = revision.sha, repository.tracked_branch(self.branch)
        tracked = repository.is_on(sha, branch, once_tracked)
        if ref == "HEAD" and repository.has_edits():
            self.progress.note(f"Uncommitted changes in {repository.root} are not measured; {sha[:7]} is.")
        checkout = self._checkout(sha)
        if not checkout.is_built:
            checkout.refresh()
            if lacking := self.repository.fetch_lfs_files(checkout.path):
                self.progress.note(lacking)
            if self.overlay:
                self.overlay.lay_over(checkout.path)
        return LocalRevision(
            revision=replace(revision, repo_url=self.repo_url or revision.repo_url),
            project=self.project or repository.name(),
            branch=branch if tracked else repository.branch_of(ref, sha, branch),
            workspace=self.recipe.workspace(checkout.path),
            tracked=tracked,
            is_tip=repository.is_tip(sha, branch),
        )

    def _checkout(self, sha: str) -> Checkout:
        """It is claimed until the next one is. With only one at a time, two trackers cannot deadlock."""
        if self._claimed is None or self._claimed.sha != sha:
            self.release()
            recipe = self.recipe
            how = (recipe.build, recipe.python, recipe.env, recipe.shared_build)
            key = (how, self.overlay.digest()) if self.overlay else how
            self._claimed = Checkout(recipe.cache, self.repository, sha, key)
            self._claimed.claim(self.progress)
        return self._claimed

    def _is_shared(self, has_installed: bool) -> bool:
        """Whether the build seems to leave something outside its checkout, which the next one overwrites."""
        recipe = self.recipe
        if recipe.shared_build is not None or not recipe.build:
            return bool(recipe.shared_build)
        words, has_own_python = repr((recipe.build, recipe.env)), "{checkout}" in (recipe.python or "")
        return "{cache}" in words or (not has_own_python and (has_installed or "install" in words))
