"""The command line and environment of one trial."""

import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker import bundled
from tracker.domain.plans import CasePlan
from tracker.measure.gpu.devices import Gpu
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.revisions.workspace import Workspace
from tracker.text import placeholders

RENDEZVOUS = "--where-the-nodes-meet"  # each node's agent puts its own words in place of this
ONE_RANK = {
    **dict.fromkeys(("RANK", "LOCAL_RANK", "GROUP_RANK", "ROLE_RANK"), "0"),
    **dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE", "GROUP_WORLD_SIZE", "ROLE_WORLD_SIZE"), "1"),
    "MASTER_ADDR": "127.0.0.1",
    "MASTER_PORT": "0",  # any free one
}


@dataclass(frozen=True)
class Stretch:
    """One launch of a long case."""

    checkpoint: Path
    should_pause: Callable[[], bool]


@dataclass(frozen=True)
class Setting:
    """What a case's trials share."""

    workspace: Workspace
    folder: Path  # where they run
    gpus: Sequence[Gpu]
    compile_cache: Path  # empty before the first trial
    data: Path | None = None
    stretch: Stretch | None = None
    profile: Path | None = None  # a folder for a profile of a few steps
    shared_gpu: bool = False  # other processes on it are expected
    slurm: Slurm | None = None


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    gpus: Sequence[Gpu]
    output: Path
    results: Path | None
    stop: Path  # asks a long case to pause


def gpus_of(plan: CasePlan, gpus: Sequence[Gpu]) -> Sequence[Gpu]:
    topology = plan.topology
    return gpus[: topology.ranks if topology.on_gpu else 0] if topology else gpus


def prepare(plan: CasePlan, setting: Setting, scratch: Path) -> Launch:
    topology, python = plan.topology, setting.workspace.python
    gpus, output, stop = gpus_of(plan, setting.gpus), scratch / "ranks", scratch / "stop"
    output.mkdir()
    spec = {
        "params": dict(plan.case.params),
        "device": topology and ("cuda" if topology.on_gpu else "cpu"),
        "data": setting.data and str(setting.data),
        "timing": dict(plan.timing),
        "output": str(output),
        "checkpoint": setting.stretch and str(setting.stretch.checkpoint),
        "profile": setting.profile and str(setting.profile),
        "stop": str(stop),
        "gpus": plan.gpus,
        "ranks": plan.processes,
        "shared_gpu": setting.shared_gpu,
        "launched_at": time.time(),
    }
    (scratch / "trial.json").write_text(json.dumps(spec))
    values = {
        **plan.spelled,
        "python": python,
        "checkout": str(setting.folder),
        "suite_dir": str(plan.suite_file.parent),
        "scratch": str(scratch),
    }
    env = dict(setting.workspace.env) | {
        "TRACKER_TRIAL": str(scratch / "trial.json"),
        "PYTHONUNBUFFERED": "1",
        "TORCHINDUCTOR_CACHE_DIR": str(setting.compile_cache / "inductor"),
        "TRITON_CACHE_DIR": str(setting.compile_cache / "triton"),
    }
    if setting.slurm:
        env.pop("CUDA_VISIBLE_DEVICES", None)  # Slurm sets it
    elif topology or gpus:
        # By UUID, so that the GPUs used are the GPUs watched: CUDA and NVML number them differently.
        env["CUDA_VISIBLE_DEVICES"] = ",".join(gpu.uuid for gpu in gpus)
    if topology and plan.workload:
        env["OMP_NUM_THREADS"] = "1"  # torchrun sets this only for several ranks, which would skew scaling
    env |= {name: placeholders.fill(value, values) for name, value in plan.env.items()}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(bundled.HARNESS)]))
    if plan.workload is None:
        command = [placeholders.fill(word, values) for word in plan.command]
    elif topology is None:
        command = [python, str(plan.workload)]
    elif (topology.nodes, topology.ranks) == (1, 1):
        # torchrun would import torch once more, for seconds, only to set these.
        command, env = [python, str(plan.workload)], env | ONE_RANK
    else:
        # -P's effect, for any Python: `-m` would put the checkout first on the path, and a checkout of
        # PyTorch would then shadow the torch that was built from it.
        torchrun = "import sys; del sys.path[0]; from torch.distributed.run import main; main()"
        alone, together = (
            ["--standalone", "--local-addr=127.0.0.1"],
            [f"--nnodes={topology.nodes}", RENDEZVOUS],
        )
        ranks = [*(alone if topology.nodes == 1 else together), f"--nproc-per-node={topology.ranks}"]
        command = [python, "-c", torchrun, *ranks, "--log-dir", str(scratch / "torchrun"), str(plan.workload)]
    if setting.slurm:
        command, env = setting.slurm.job(
            topology.nodes if topology else 1, plan.gpus, scratch, ["run", *command], env
        )
    results = setting.folder / placeholders.fill(plan.results, values) if plan.results else None
    return Launch(command, env, gpus, output, results, stop)
