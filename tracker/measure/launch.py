"""The command line and environment of one trial."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker import bundled
from tracker.domain.plans import CasePlan
from tracker.measure import attaching, imports
from tracker.measure.gpu.devices import Gpu, selecting
from tracker.measure.launchers.base import Job, Launcher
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
class Resumable:
    """Where a long case keeps its checkpoint, and when it must pause."""

    checkpoint: Path
    should_pause: Callable[[], bool]


@dataclass(frozen=True)
class TrialContext:
    """What a case's trials share."""

    workspace: Workspace
    folder: Path  # where they run, unless the suite names a folder in it
    launcher: Launcher
    compile_cache: Path  # empty before the first trial
    data: Path | None = None
    resumable: Resumable | None = None
    profile: Path | None = None  # a folder for a profile of a few steps
    only_counts: bool = False  # The launch is a short one beside the trials, for a command's counts.
    shared_gpu: bool = False  # other processes on it are expected
    port: int | None = None  # of the case's server

    @property
    def only_records(self) -> bool:
        """Whether the launch is for counts or a profile, and not for figures."""
        return self.only_counts or self.profile is not None


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    env: Mapping[str, str]
    gpus: Sequence[Gpu]
    output: Path
    results: Path | None
    stop: Path  # asks a long case to pause


def gpus_of(plan: CasePlan, gpus: Sequence[Gpu]) -> Sequence[Gpu]:
    """A case with no topology sees every GPU."""
    wanted = gpus if plan.topology is None else gpus[: plan.topology.ranks if plan.topology.on_gpu else 0]
    return tuple(dict.fromkeys(wanted))  # In a rehearsal one GPU stands for several.


def prepare(plan: CasePlan, context: TrialContext, scratch: Path) -> Launch:
    gpus, output, stop = gpus_of(plan, context.launcher.machine.own_gpus), scratch / "ranks", scratch / "stop"
    output.mkdir()
    spec = {
        "params": dict(plan.case.params),
        "device": plan.topology and ("cuda" if plan.topology.on_gpu else "cpu"),
        "data": context.data and str(context.data),
        "timing": dict(plan.timing),
        "tolerance": plan.tolerance,
        "output": str(output),
        "checkpoint": context.resumable and str(context.resumable.checkpoint),
        "profile": context.profile and str(context.profile),
        "counts": plan.counts,
        "loss_steps": plan.loss_steps,
        "energy": plan.metric("step_energy") is not None,
        "port": context.port,
        "stop": str(stop),
        "gpus": plan.gpus,
        "ranks": plan.processes,
        "shared_gpu": context.shared_gpu,
        "launched_at": time.time(),
    }
    (scratch / "trial.json").write_text(json.dumps(spec))
    values = _values(plan, context, scratch)
    job = Job(
        _command(plan, values, scratch),
        _trial_environment(plan, context, gpus, values, scratch),
        nodes=plan.topology.nodes if plan.topology else 1,
        gpus=plan.gpus,
    )
    job = context.launcher.wrap(job, scratch)
    results = context.folder / plan.folder / placeholders.fill(plan.results, values) if plan.results else None
    return Launch(job.command, job.env, gpus, output, results, stop)


def server_job(plan: CasePlan, context: TrialContext, scratch: Path) -> Job:
    """The server has the same GPUs, folder and `env` as the case's trials."""
    assert plan.server
    gpus, values = gpus_of(plan, context.launcher.machine.own_gpus), _values(plan, context, scratch)
    command = [placeholders.fill(word, values) for word in plan.server.command]
    env = _environment(replace(plan, workload=None), context, gpus, values)
    env = imports.with_orders(env, context.workspace, scratch)
    return context.launcher.wrap(Job(command, env, gpus=plan.gpus), scratch)


def _values(plan: CasePlan, context: TrialContext, scratch: Path) -> dict[str, str]:
    """What the suite's placeholders stand for."""
    values = {
        "cache": str(context.workspace.cache),
        "data": str(context.data),  # A parameter of the same name goes before these two.
        **plan.spelled,
        "python": context.workspace.python,
        "checkout": str(context.folder),
        "suite_dir": str(plan.suite_file.parent),
        "scratch": str(scratch),
    }
    if context.port:
        values["port"] = str(context.port)
    return values


def _trial_environment(
    plan: CasePlan, context: TrialContext, gpus: Sequence[Gpu], values: Mapping[str, str], scratch: Path
) -> dict[str, str]:
    env = _environment(plan, context, gpus, values) | {"TRACKER_TRIAL": str(scratch / "trial.json")}
    env |= attaching.environment(plan, scratch, context.only_records)
    if plan.loss_steps:  # The order of a set, such as a vocabulary, depends on the hashes' seed.
        env = {"TRACKER_SEEDED": "1", "PYTHONHASHSEED": "0"} | env
    # A result file, or one that a command's programs pass on, may count on Python's end to close it.
    if plan.tolerance and plan.workload and not plan.results:
        env["TRACKER_SHORT_TRIAL"] = "1"
    env = imports.with_orders(env, context.workspace, scratch)
    return env | ONE_RANK if plan.workload and _is_one_rank(plan) else env


def _environment(
    plan: CasePlan, context: TrialContext, gpus: Sequence[Gpu], values: Mapping[str, str]
) -> dict[str, str]:
    env = dict(context.workspace.env) | {
        "PYTHONUNBUFFERED": "1",
        "TORCHINDUCTOR_CACHE_DIR": str(context.compile_cache / "inductor"),
        "TRITON_CACHE_DIR": str(context.compile_cache / "triton"),
        "VLLM_CACHE_ROOT": str(context.compile_cache / "vllm"),
    }
    if plan.topology and plan.workload:
        env["OMP_NUM_THREADS"] = "1"  # torchrun sets this only for several ranks, which would skew scaling.
    env |= {name: placeholders.fill(value, values) for name, value in plan.env.items()}
    if "CUDA_VISIBLE_DEVICES" not in plan.env:
        if context.launcher.machine.is_remote:
            env.pop("CUDA_VISIBLE_DEVICES", None)  # The scheduler sets it.
        elif plan.topology or gpus:
            env |= selecting(gpus)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(bundled.HARNESS)]))
    return env


def _is_one_rank(plan: CasePlan) -> bool:
    """It is started directly. torchrun would import torch once more, for seconds, only to set ONE_RANK."""
    return plan.topology is not None and (plan.topology.nodes, plan.topology.ranks) == (1, 1)


def _command(plan: CasePlan, values: Mapping[str, str], scratch: Path) -> list[str]:
    topology, python = plan.topology, values["python"]
    if plan.workload is None:
        return [placeholders.fill(word, values) for word in plan.command]
    if topology is None or _is_one_rank(plan):
        return [python, str(plan.workload)]
    # This has the effect of -P, in any Python. `-m` would put the checkout first on the path, and a
    # checkout of PyTorch would then shadow the torch that was built from it.
    torchrun = "import sys; del sys.path[0]; from torch.distributed.run import main; main()"
    if topology.nodes == 1:
        flags = ["--standalone", "--local-addr=127.0.0.1"]
    else:
        flags = [f"--nnodes={topology.nodes}", RENDEZVOUS]
    flags += [f"--nproc-per-node={topology.ranks}", "--log-dir", str(scratch / "torchrun")]
    return [python, "-c", torchrun, *flags, str(plan.workload)]
