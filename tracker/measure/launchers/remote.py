"""The tracker's side of what it exchanges with agent.py, through a folder that every node sees."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.measure.gpu.devices import Gpu
from tracker.measure.machine import Machine

STARTED = "started"  # The first node writes this file, with the address at which the ranks meet.
DESCRIPTION = "node.json"


def describe_command(scratch: Path, name_variable: str, cores_variable: str) -> list[str]:
    """The scheduler gives the node's name, and how many cores a job has there, in these variables."""
    return _agent(scratch, "describe", name_variable, cores_variable)


def run_command(scratch: Path, number_variable: str, command: Sequence[str]) -> list[str]:
    """The scheduler gives each node its number, from 0, in the environment variable `number_variable`."""
    return _agent(scratch, "run", number_variable, *command)


def described_machine(scratch: Path) -> Machine:
    facts = json.loads((scratch / DESCRIPTION).read_bytes())
    gpus = tuple(Gpu(uuid, name, total_mib, None) for uuid, name, total_mib in facts.pop("gpus"))
    return Machine(gpus, **facts, is_remote=True)


def _agent(scratch: Path, *task: str) -> list[str]:
    return [sys.executable, "-I", "-m", "tracker.measure.launchers.agent", str(scratch), *task]


@dataclass
class QueueClock:
    """A job's time-out runs from its start on the nodes."""

    scratch: Path
    timeout_s: float
    queue_timeout_s: float
    queued_at: float = field(default_factory=time.monotonic)
    started_at: float | None = None

    def is_overdue(self) -> bool:
        # The folder is listed, because NFS remembers for a while that a file was absent.
        if self.started_at is None and any(path.name == STARTED for path in self.scratch.iterdir()):
            self.started_at = time.monotonic()
        if self.started_at is None:
            return time.monotonic() - self.queued_at > self.queue_timeout_s
        return time.monotonic() - self.started_at > self.timeout_s

    def waited_s(self) -> float:
        return self.started_at - self.queued_at if self.started_at else 0

    def why_not_started(self) -> Reason | None:
        return None if self.started_at else reasons.say("queued", seconds=f"{self.queue_timeout_s:g}")
