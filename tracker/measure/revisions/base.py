"""What the tracker needs of a source of revisions. docs/development.md shows how to add one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from tracker.domain.findings import Culprit, Obstacle
from tracker.domain.reasons import Reason
from tracker.domain.results import BuildFailure, Revision
from tracker.errors import TrackerError
from tracker.measure.revisions.workspace import Workspace

if TYPE_CHECKING:
    from tracker.measure.revisions.drafts import Drafts


class NoRange(TrackerError):
    """The revisions between two others cannot be listed."""

    def __init__(self, obstacle: Obstacle, message: str) -> None:
        super().__init__(message)
        self.obstacle: Obstacle = obstacle


class Unavailable(Exception):
    """This revision cannot be had, or cannot measure the case that was asked for."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class LocalRevision:
    """A revision whose files are on this machine. It may still need building."""

    revision: Revision
    project: str
    branch: str
    workspace: Workspace
    tracked: bool = True
    is_tip: bool | None = None
    is_draft: bool = False  # It shares its folder with other drafts.
    setup_failure: BuildFailure | None = None
    facts: Mapping[str, str] = field(default_factory=dict)  # to record beside the libraries' versions


class RevisionSource(Protocol):
    @property
    def work_tree(self) -> Path | None:
        """The user's clone, if there is one. A suite that lives in it is read from each revision."""

    @property
    def own_packages(self) -> frozenset[str]:
        """The installed packages that are the revision itself, and so are no dependency."""

    def names(self) -> tuple[str, str]:
        """The project, and its tracked branch."""

    def set_up(
        self,
        log: Path,
        is_resumed: Callable[[Revision], bool],
        once_tracked: Sequence[str],
        ref: str | None = None,
    ) -> LocalRevision:
        """Fetch the revision that the settings name, or else `ref`, and run the `setup` command.

        `is_resumed` says whether an unfinished run still needs a revision. `once_tracked` are the commits
        that have been measured on the tracked branch.
        """

    def fetch(self, sha: str) -> LocalRevision:
        """Fetch a revision to measure it again, with no `setup`. Raises Unavailable."""

    def build(self, local: LocalRevision, log: Path) -> BuildFailure | None:
        """A revision that is built already is left as it is."""

    def discard(self, local: LocalRevision) -> bool:
        """Make the next fetch and build start from nothing. It is False if that could change nothing."""

    def is_built(self, local: LocalRevision) -> bool:
        """Building another revision may have replaced this one."""

    def release(self) -> None:
        """The revision that was last used may now be removed from the cache."""

    def find(self, ref: str) -> str | None:
        """The full id of a revision, if the source has it."""

    def resolve(self, ref: str) -> Revision:
        """The revision that a user has named. Raises TrackerError."""

    def obstacle(self, good: str, bad: str) -> Obstacle:
        """Why these two revisions cannot both be fetched. It is empty if they can."""

    def between(self, good: str, bad: str) -> list[Revision]:
        """The revisions from `good` to `bad`, both included. Raises NoRange."""

    def changed_files(self, base: str, head: str) -> list[str]:
        """The files that differ between two revisions, relative to a checkout."""

    def described(self, culprit: Culprit) -> Culprit:
        """The culprit, with whatever else readers need to find it."""

    def drafts(self, sha: str) -> "Drafts | None":
        """Where to make up revisions from this one, which `fetch` then takes. Only a commit has any."""

    def tip(self, branch: str | None) -> str | None:
        """The newest commit of a branch, by default of the tracked one."""
