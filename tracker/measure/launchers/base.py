"""What the tracker needs of a launcher. docs/development.md shows how to add one."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tracker.domain.reasons import Reason
from tracker.measure.machine import Machine


class Job(NamedTuple):
    """One trial's command, and what it runs on."""

    command: Sequence[str]
    env: Mapping[str, str]
    nodes: int = 1
    gpus: int = 0  # on each node


class Clock(Protocol):
    """Times one trial from its real start, so that waiting in a queue does not count."""

    def is_overdue(self) -> bool: ...

    def waited_s(self) -> float: ...

    def why_not_started(self) -> Reason | None:
        """The reason, if the trial is still waiting for its machine."""


class Launcher(Protocol):
    @property
    def machine(self) -> Machine:
        """The machine that trials get."""

    def scratch_folder(self) -> tempfile.TemporaryDirectory[str]:
        """A new folder that both the tracker and its trials can see."""

    def wrap(self, job: Job, scratch: Path) -> Job:
        """The job as a command to start here. It ends when the trial does, with the trial's output."""

    def clock(self, scratch: Path, timeout_s: float) -> Clock:
        """Called just before the wrapped command starts."""
