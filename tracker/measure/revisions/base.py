"""What the tracker needs of a source of revisions. docs/development.md shows how to add one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tracker.domain.findings import Obstacle
from tracker.domain.reasons import Reason
from tracker.domain.results import BuildFailure, Revision
from tracker.errors import TrackerError
from tracker.measure.revisions.workspace import Workspace

NO_HISTORY = (
    "Only commits of a repository can be built and measured, not wheels. "
    "Add --repo DIR, or `repo: .` to tracker.yaml."
)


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
    setup_failure: BuildFailure | None = None


class RevisionSource(Protocol):
    @property
    def work_tree(self) -> Path | None:
        """The user's clone, if there is one. A suite that lives in it is read from each revision."""

    @property
    def has_history(self) -> bool:
        """Whether revisions other than the present one can be fetched."""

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
