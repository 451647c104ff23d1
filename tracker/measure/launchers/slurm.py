"""Run trials on compute nodes through srun. The cache folder must be one that they all see."""

import json
import sys
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tracker.errors import ServiceError
from tracker.measure.process import child

JOB_NAME = "TRACKER_SLURM_JOB"  # the warden cancels this job if it has to end srun
STARTED = "started"


@dataclass(frozen=True)
class Slurm:
    shared: Path
    options: tuple[str, ...] = ()
    queue_timeout_s: float = 3600
    gpus_per_node: int = 0
    node: str | None = None  # every job must include it

    def job(
        self, nodes: int, gpus: int, scratch: Path, task: Sequence[str], env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The command that runs a `task` of the agent once on each node, and its environment."""
        name = f"tracker-{uuid.uuid4().hex[:12]}"
        command = [
            "srun",
            f"--job-name={name}",
            f"--nodes={nodes}",
            "--ntasks-per-node=1",
            "--kill-on-bad-exit=1",
        ]
        command += ["--exclusive", "--quiet", "--export=ALL"]
        command += [f"--gpus-per-node={gpus}"] * bool(gpus) + [f"--nodelist={self.node}"] * bool(self.node)
        agent = [sys.executable, "-I", "-m", "tracker.measure.launchers.agent", str(scratch), *task]
        return [*command, *self.options, *agent], {**env, JOB_NAME: name}

    def describe(self, env: Mapping[str, str]) -> tuple[dict[str, Any], "Slurm"]:
        """What a compute node has, and the same settings tied to that node."""
        self.shared.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="tracker-", dir=self.shared) as folder:
            scratch = Path(folder)
            command, env = self.job(1, self.gpus_per_node, scratch, ["describe"], env)
            ended = child.run(
                command, cwd=scratch, env=env, log=scratch / "log", timeout_s=self.queue_timeout_s
            )
            if not ended.ok or not (scratch / "node.json").exists():
                problem = child.explain(ended, child.tail(scratch / "log"), self.queue_timeout_s)
                fix = f"Check the settings, and that nodes see {self.shared} and {sys.executable}."
                raise ServiceError(f"Slurm gave no node: {problem}. {fix}")
            facts = json.loads((scratch / "node.json").read_bytes())
        return facts, replace(self, node=facts["name"])


@dataclass
class Queue:
    """A job's time-out runs from its start on the nodes."""

    scratch: Path
    timeout_s: float
    queue_timeout_s: float
    started_at: float | None = None

    def __post_init__(self) -> None:
        self.queued_at = time.monotonic()

    def is_overdue(self) -> bool:
        # By listing the folder: NFS remembers for a while that a file was absent.
        if self.started_at is None and any(path.name == STARTED for path in self.scratch.iterdir()):
            self.started_at = time.monotonic()
        if self.started_at is None:
            return time.monotonic() - self.queued_at > self.queue_timeout_s
        return time.monotonic() - self.started_at > self.timeout_s

    def waited_s(self) -> float:
        return self.started_at - self.queued_at if self.started_at else 0


def scratch_folder(slurm: Slurm | None) -> tempfile.TemporaryDirectory[str]:
    """One that trials can see, wherever they run."""
    return tempfile.TemporaryDirectory(
        prefix="tracker-", dir=slurm.shared if slurm else None, ignore_cleanup_errors=True
    )
