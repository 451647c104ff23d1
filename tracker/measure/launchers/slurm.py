"""Run trials on compute nodes through srun. The cache folder must be one that they all see."""

import sys
import tempfile
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracker.errors import ServiceError
from tracker.measure.launchers import remote
from tracker.measure.launchers.base import Job
from tracker.measure.machine import Machine
from tracker.measure.process import child


@dataclass(frozen=True)
class Slurm:
    shared: Path
    options: tuple[str, ...] = ()
    queue_timeout_s: float = 3600
    gpus_per_node: int = 0
    nodes_are_alike: bool = False  # Otherwise every job must include the node that was described.

    @cached_property
    def machine(self) -> Machine:
        """A first job describes the node that it gets."""
        with self.scratch_folder() as folder:
            scratch = Path(folder)
            command = remote.describe_command(scratch, "SLURMD_NODENAME", "SLURM_JOB_CPUS_PER_NODE")
            log = scratch / "log"
            job = self._srun(
                Job(command, child.child_environment(), gpus=self.gpus_per_node), node=None, cores=1
            )
            ended = child.run(job.command, cwd=scratch, env=job.env, log=log, timeout_s=self.queue_timeout_s)
            if not ended.ok or not (scratch / remote.DESCRIPTION).exists():
                problem = child.explain(ended, child.tail(log), self.queue_timeout_s)
                fix = f"Check the settings, and that nodes see {self.shared} and {sys.executable}."
                raise ServiceError(f"Slurm gave no node: {problem}. {fix}")
            return remote.described_machine(scratch)

    def scratch_folder(self) -> tempfile.TemporaryDirectory[str]:
        self.shared.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix="tracker-", dir=self.shared, ignore_cleanup_errors=True)

    def wrap(self, job: Job, scratch: Path) -> Job:
        command = remote.run_command(scratch, "SLURM_NODEID", job.command)
        node = None if self.nodes_are_alike else self.machine.name
        return self._srun(job._replace(command=command), node, self.machine.cores)

    def clock(self, scratch: Path, timeout_s: float) -> remote.QueueClock:
        return remote.QueueClock(scratch, timeout_s, self.queue_timeout_s)

    def _srun(self, job: Job, node: str | None, cores: int) -> Job:
        """The job's command is run once on each node."""
        name = f"tracker-{uuid.uuid4().hex[:12]}"
        srun = ["srun", f"--job-name={name}", f"--nodes={job.nodes}", "--ntasks-per-node=1"]
        srun += ["--kill-on-bad-exit=1", "--exclusive", "--quiet", "--export=ALL"]
        # By itself `--exclusive` gives the task one core and a share of the memory, and it refuses `--whole`.
        srun += [f"--cpus-per-task={cores}", "--cpu-bind=none"]
        if not any(
            option.startswith(("--mem=", "--mem-per-")) or option == "--mem" for option in self.options
        ):
            srun.append("--mem=0")
        if job.gpus:
            srun.append(f"--gpus-per-node={job.gpus}")
        if node:
            srun.append(f"--nodelist={node}")
        env = {**job.env, child.CANCEL_COMMAND: f"scancel\n--name={name}"}
        return job._replace(command=[*srun, *self.options, *job.command], env=env)
