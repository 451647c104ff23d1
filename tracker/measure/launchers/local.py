"""Run trials on this machine."""

import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from tracker.measure.launchers.base import Job
from tracker.measure.machine import Machine, this_machine


@dataclass(frozen=True)
class LocalClock:
    timeout_s: float
    started_at: float = field(default_factory=time.monotonic)

    def is_overdue(self) -> bool:
        return time.monotonic() - self.started_at > self.timeout_s

    def waited_s(self) -> float:
        return 0

    def why_not_started(self) -> None:
        return None


@dataclass(frozen=True)
class Local:
    machine: Machine = field(default_factory=this_machine)

    def scratch_folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="tracker-", ignore_cleanup_errors=True)

    def wrap(self, job: Job, scratch: Path) -> Job:
        return job

    def clock(self, scratch: Path, timeout_s: float) -> LocalClock:
        return LocalClock(timeout_s)
