"""Run all ranks of a trial on this machine's first GPU, over NCCL. Its figures mean nothing."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.measure.launchers.base import Job
from tracker.measure.launchers.local import Local
from tracker.measure.machine import Machine, this_machine

MOST_RANKS = 64


def _first_gpu_for_every_rank() -> Machine:
    machine = this_machine()
    return replace(machine, gpus=machine.gpus[:1] * MOST_RANKS)


@dataclass(frozen=True)
class SharedGpu(Local):
    machine: Machine = field(default_factory=_first_gpu_for_every_rank)

    def wrap(self, job: Job, scratch: Path) -> Job:
        env = {
            # The ranks share one GPU's hardware queues. When those run out, CUDA says "out of memory".
            "CUDA_DEVICE_MAX_CONNECTIONS": "8",
            **job.env,
            "NCCL_SOCKET_IFNAME": "lo",
            "NCCL_IB_DISABLE": "1",
            "TRACKER_REHEARSAL": "1",  # for model_suites/workloads/startup/sitecustomize.py
        }
        return job._replace(env=env)
