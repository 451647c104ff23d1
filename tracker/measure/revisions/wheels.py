"""Without a repository, the revisions are torch's wheels: the installed one, and those in its index.

A wheel is named by the commit that it was built from, or by its version until it has been fetched.
Its subject holds the version that the wheel calls itself, which may have a label that the index leaves out.
"""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from tracker.domain import reasons
from tracker.domain.findings import Culprit, Obstacle
from tracker.domain.packages import night_of
from tracker.domain.progress import Progress
from tracker.domain.results import MAIN_COMMIT, WHEELS, Revision
from tracker.domain.shas import same_commit
from tracker.errors import TrackerError
from tracker.measure import software
from tracker.measure.packages import companions
from tracker.measure.packages.environments import Environments
from tracker.measure.packages.index import as_listed, between, parsed
from tracker.measure.process import child
from tracker.measure.revisions.base import LocalRevision, NoRange, Unavailable
from tracker.measure.revisions.workspace import Recipe, Workspace

TORCH_URL = "https://github.com/pytorch/pytorch"
SUBJECT = "torch "  # and then the version
GIT_TIMEOUT_S = 60
_MAIN_COMMIT_OF = """
git init -q --bare .
git fetch -q --depth=1 --filter=tree:0 -- "$1" "$2"
git log -1 --format=%s FETCH_HEAD
"""


@dataclass
class TorchWheels:
    recipe: Recipe
    progress: Progress
    environments: Environments | None  # None if the settings allow no other wheel to be fetched
    stored_subjects: Callable[[], Mapping[str, str]]  # of the revisions that have been measured, by SHA
    project: str | None = None
    branch: str | None = None
    repo_url: str | None = None
    _fetched: dict[str, LocalRevision] = field(default_factory=dict)  # by version
    _main_commits: dict[str, str] = field(default_factory=dict)

    work_tree = None
    own_packages = frozenset({"torch"})

    def names(self) -> tuple[str, str]:
        return self.project or "PyTorch", self.branch or "main"

    def set_up(
        self,
        log: Path,
        is_resumed: Callable[[Revision], bool],
        once_tracked: Sequence[str],
        ref: str | None = None,
    ) -> LocalRevision:
        workspace = self.recipe.workspace(None)
        local = self._revision_in(workspace)
        # Upgrading torch now would leave an interrupted run without its revision.
        if self.recipe.setup and not is_resumed(local.revision):
            failure = self.recipe.set_up(local.workspace, log, self.progress)
            local = replace(self._revision_in(workspace), setup_failure=failure)
        if local.revision.sha:
            local = self._with_main_commit(local)
            facts = {WHEELS: "nightly"} if self._follows_nightlies(local) else {}
            return replace(local, facts={**local.facts, **facts})
        if local.setup_failure:
            return replace(local, revision=Revision("unknown"))
        raise TrackerError(
            f"{local.workspace.python} does not run or has no torch, so there is nothing to measure. "
            "Check `python` in tracker.yaml, or name a repository with --repo."
        )

    def fetch(self, sha: str) -> LocalRevision:
        installed = self._revision_in(self.recipe.workspace(None))
        if sha in (installed.revision.sha, _version_of(installed.revision)):
            return self._fetched.setdefault(_version_of(installed.revision), installed)
        version = self._version(sha)
        if version is None or self.environments is None:
            raise Unavailable(reasons.say("not_installed"))
        if version not in self._fetched:
            self.progress.note(f"Fetching torch {version}.")
            self._fetched[version] = self._swapped_in(self.environments, installed.workspace, version)
        return self._fetched[version]

    def build(self, local: LocalRevision, log: Path) -> None:
        return None

    def discard(self, local: LocalRevision) -> bool:
        return False

    def is_built(self, local: LocalRevision) -> bool:
        return True

    def release(self) -> None:
        self._fetched.clear()

    def find(self, ref: str) -> str | None:
        return next((sha for sha in self._known_versions if same_commit(sha, ref)), None)

    def resolve(self, ref: str) -> Revision:
        sha = self.find(ref) or ref
        if (version := self._version(sha)) is None:
            raise TrackerError(
                f"'{ref}' is neither a version of torch nor a wheel that has been measured. If these are "
                "commits and not wheels, add --repo DIR, or `repo: .` to tracker.yaml."
            )
        return Revision(sha, SUBJECT + version, None, self.repo_url or TORCH_URL)

    def obstacle(self, good: str, bad: str) -> Obstacle:
        try:
            self.between(good, bad)
        except NoRange as error:
            return error.obstacle
        return ""

    def between(self, good: str, bad: str) -> list[Revision]:
        """Nightly wheels lie between two nightly ones, and releases between two releases."""
        first, last = (parsed(self._version(sha)) for sha in (good, bad))
        if first is None or last is None or (start := as_listed(self._in_index, first)) is None:
            raise self._not_listed(str(first or good[:7]))
        # The last may be installed, and no longer listed. It is then taken to be built as the first is.
        end = as_listed(self._in_index, last) or (last if start.local else Version(last.public))
        if start >= end:
            raise NoRange(
                "wheel", f"torch {first} is not older than {last}. Name an older one as the good one."
            )
        inner = (Revision(text, SUBJECT + text) for text in between(self._in_index, str(start), str(end)))
        return [self.resolve(good), *inner, self.resolve(bad)]

    def changed_files(self, base: str, head: str) -> list[str]:
        return []

    def drafts(self, sha: str) -> None:
        return None

    def tip(self, branch: str | None) -> None:
        return None

    def described(self, culprit: Culprit) -> Culprit:
        try:
            parent, own = (self._with_main_commit(self.fetch(sha)) for sha in (culprit.parent, culprit.sha))
        except Unavailable:
            return culprit
        self._known_versions.update({each.revision.sha: _version_of(each.revision) for each in (parent, own)})
        on_main = tuple(each.facts[MAIN_COMMIT] for each in (parent, own) if MAIN_COMMIT in each.facts)
        return replace(
            culprit,
            sha=own.revision.sha,
            parent=parent.revision.sha,
            versions=(_version_of(parent.revision), _version_of(own.revision)),
            on_main=on_main if len(on_main) == 2 else (),
        )

    @cached_property
    def _known_versions(self) -> dict[str, str]:
        subjects = self.stored_subjects().items()
        return {
            sha: subject.removeprefix(SUBJECT) for sha, subject in subjects if subject.startswith(SUBJECT)
        }

    @cached_property
    def _in_index(self) -> list[str]:
        try:
            return (
                self.environments.index(self.recipe.workspace(None)).versions("torch")
                if self.environments
                else []
            )
        except Unavailable as error:
            self.progress.note(f"torch's wheels cannot be listed: {error.reason}")
            return []

    def _version(self, sha: str) -> str | None:
        """A SHA of digits alone would also read as a version."""
        return self._known_versions.get(sha) or (sha if "." in sha and parsed(sha) else None)

    def _not_listed(self, version: str) -> NoRange:
        if self.environments is None:
            return NoRange("wheel", f"torch {version} cannot be fetched, since `bisect_packages` is false.")
        night, nightlies = (
            night_of(version),
            {day: each for each in self._in_index if (day := night_of(each))},
        )
        if night and nightlies and night < min(nightlies):
            oldest = nightlies[min(nightlies)]
            return NoRange(
                "expired",
                f"The nightly index keeps only its newest wheels, and has dropped torch {version}. "
                f"The oldest that can still be measured is {oldest}.",
            )
        return NoRange("wheel", f"pip's index has no torch {version}. Check `pip_options`.")

    def _swapped_in(self, environments: Environments, workspace: Workspace, version: str) -> LocalRevision:
        listed = str(as_listed(self._in_index, Version(version)) or version)
        wanted = {"torch": listed, **companions.of_torch(environments, workspace, listed)}
        swaps = environments.index(workspace).resolve(wanted)
        local = self._revision_in(environments.make(workspace, swaps))
        # A wheel that is listed with no label may be another build, such as for CUDA in place of the CPU.
        if as_listed(list(filter(parsed, [_version_of(local.revision)])), Version(version)) is None:
            raise Unavailable(reasons.say("not_in_index", text=SUBJECT + version))
        return local

    def _follows_nightlies(self, local: LocalRevision) -> bool:
        """Whether `setup` is there to bring a new wheel each night. One that names this wheel is not."""
        night = night_of(_version_of(local.revision))
        return bool(night and self.recipe.setup and f"{night:%Y%m%d}" not in str(self.recipe.setup))

    def _with_main_commit(self, local: LocalRevision) -> LocalRevision:
        """A nightly wheel is built from a squashed commit, whose subject names the commit of main."""
        sha = local.revision.sha
        if not night_of(_version_of(local.revision)) or not re.fullmatch(r"[0-9a-f]{40}", sha):
            return local
        if sha not in self._main_commits:
            with tempfile.TemporaryDirectory(prefix="tracker-") as folder:
                command, log = (
                    ["sh", "-ec", _MAIN_COMMIT_OF, "-", local.revision.repo_url, sha],
                    Path(folder, "log"),
                )
                env = {**local.workspace.env, "GIT_TERMINAL_PROMPT": "0", "GIT_DIR": folder}
                child.run(command, cwd=Path(folder), env=env, log=log, timeout_s=GIT_TIMEOUT_S)
                match = re.search(r"nightly release \(([0-9a-f]{40})\)", child.tail(log))
            self._main_commits[sha] = match[1] if match else ""
        on_main = self._main_commits[sha]
        return replace(local, facts={MAIN_COMMIT: on_main}) if on_main else local

    def _revision_in(self, workspace: Workspace) -> LocalRevision:
        """The revision's SHA is empty where there is no torch."""
        found = software.probe(workspace.python, workspace.env)
        version = found.versions.get("torch", "")
        revision = Revision(
            found.torch_commit or version, SUBJECT + version, None, self.repo_url or TORCH_URL
        )
        return LocalRevision(revision, *self.names(), workspace)


def _version_of(revision: Revision) -> str:
    return revision.subject.removeprefix(SUBJECT)
