"""A comment with commands in it, from when it is read until it has been answered."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Measurement:
    """A command that needs the machine: a search for an incident, or a comparison of a pull request."""

    incident: int = 0
    head: str = ""
    bases: tuple[str, ...] = ()  # the names under which the clone may have the base
    only: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    comment: int
    issue: int
    answers: tuple[str, ...] = ()
    waiting: tuple[Measurement, ...] = ()
    has_mistake: bool = False
    asked_at: datetime | None = None
    patches: tuple[int, ...] = ()  # the incidents whose patches are still to be opened as pull requests

    @property
    def is_ready(self) -> bool:
        return not self.waiting and not self.patches
