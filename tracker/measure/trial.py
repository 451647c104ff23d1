"""Run one trial in a fresh process and decide how it ended."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.results import Sample, Status, Trial
from tracker.errors import TrackerError
from tracker.measure import launch, limits, patterns, protocol
from tracker.measure.gpu.devices import GpuWatch
from tracker.measure.gpu.disturbance import Conditions
from tracker.measure.launchers.slurm import Queue, scratch_folder
from tracker.measure.process import child, logs

# These exist only on some devices or for some workloads, so their absence is no failure.
OPTIONAL_METRICS = {"memory", "torch_memory", "input_wait"}
PAUSE_WITHIN_S = 300
GPU_IN_USE_MIB = 32  # any CUDA context takes more

_OUT_OF_MEMORY = re.compile(r"out of memory|OutOfMemory|\bMemoryError|bad_alloc|can't allocate memory", re.I)
_TORCHRUN_FAILED = re.compile(r"^.*failed \(exitcode: (-?\d+)\) local_rank", re.MULTILINE)


def run_trial(
    plan: CasePlan, setting: launch.Setting, log: Path, read_results: Callable[[Path], list[Sample]]
) -> Trial:
    """`read_results` is called with the suite's result file, if it has one and the trial ended well."""
    log.unlink(missing_ok=True)
    slurm = setting.slurm
    with scratch_folder(slurm) as scratch:
        started = launch.prepare(plan, setting, Path(scratch))
        watch, oom_kills = GpuWatch(started.gpus), _oom_kills()
        stale, conditions = (
            _stamp(started.results),
            Conditions(started.gpus if plan.gpus else (), plan.processes),
        )
        queue = Queue(Path(scratch), plan.timeout_s, slurm.queue_timeout_s) if slurm else None
        pause = _Pause(setting.stretch, started.stop)

        def poll() -> bool:
            watch.poll()
            conditions.poll()
            return pause.is_overdue() or (queue is not None and queue.is_overdue())

        ended = child.run(
            started.command,
            cwd=setting.folder,
            env=started.env,
            log=log,
            timeout_s=math.inf if queue else plan.timeout_s,
            poll=poll,
        )
        if queue and ended.timed_out and queue.started_at is None:
            return Trial(
                Status.MISSING, reasons.say("queued", seconds=f"{queue.queue_timeout_s:g}"), log=str(log)
            )
        ended = replace(ended, duration_s=ended.duration_s - (queue.waited_s() if queue else 0))
        for written in started.output.glob("*.jsonl"):
            logs.mask(written, started.env)
        output = protocol.read(started.output)
        if ended.ok and not output.errors:
            try:
                output.samples += patterns.samples(plan.metrics, log)
                if started.results and _stamp(started.results) in (None, stale):
                    raise patterns.Unmatched(reasons.say("no_file", text=plan.results))
                output.samples += read_results(started.results) if started.results else []
            except patterns.Unmatched as error:
                output.unreadable = str(error)
            except TrackerError as error:
                output.unreadable = reasons.say("bad_output", text=error)
    details = output.notes | watch.details()
    details |= conditions.details(output.warm_at, output.ended_at, setting.shared_gpu)
    if pause.asked_at and ended.timed_out and ended.duration_s < plan.timeout_s:
        return Trial(Status.MISSING, reasons.say("paused"), (), ended.duration_s, str(log), details)
    samples = output.samples + [
        Sample(name, value) for name, value in output.peaks.items() if name not in ("rss", "gpu")
    ]
    if not any(sample.metric == "memory" for sample in samples):
        source, memory = _memory(
            plan, watch, output.peaks.get("gpu"), output.peaks.get("rss", ended.peak_rss_mib)
        )
        samples += [] if memory is None else [Sample("memory", memory)]
        details["memory_source"] = source
    failure = _failure(plan, ended, output, log, _oom_kills() > oom_kills) or _unusable(plan, samples)
    status, reason = failure or (Status.OK, "")
    if status.is_failure:
        details["log_tail"] = _own_output(log, lines=20)[0]
    return Trial(status, reason, tuple(samples), ended.duration_s, str(log), details)


@dataclass
class _Pause:
    """Asks a long case to stop, and gives it time to save."""

    stretch: launch.Stretch | None
    stop: Path
    asked_at: float | None = None

    def is_overdue(self) -> bool:
        if self.asked_at is None and self.stretch and self.stretch.should_pause():
            self.stop.touch()
            self.asked_at = time.monotonic()
        return self.asked_at is not None and time.monotonic() - self.asked_at > PAUSE_WITHIN_S


def _stamp(path: Path | None) -> int | None:
    """Tells a file that this trial wrote from one that an earlier trial left."""
    return path.stat().st_mtime_ns if path and path.is_file() else None


def _memory(
    plan: CasePlan, watch: GpuWatch, on_nodes: float | None, rss_mib: float | None
) -> tuple[str, float | None]:
    peak = watch.peak_mib() if on_nodes is None else on_nodes
    if plan.topology:
        on_gpu = plan.topology.on_gpu
    else:
        on_gpu = "gpu" in plan.needs.machine or bool(watch.error) or (peak or 0) >= GPU_IN_USE_MIB
    return ("gpu", peak) if on_gpu else ("rss", rss_mib)


def _failure(
    plan: CasePlan, ended: child.Exit, output: protocol.Output, log: Path, kernel_killed: bool
) -> tuple[Status, str] | None:
    error = output.first_error()
    if ended.ok:
        if output.unreadable:
            return Status.FAILED, output.unreadable
        if output.unfinished and not error:
            return Status.FAILED, reasons.say("unfinished", rank=min(output.unfinished))
        return error
    text, worker_code = _own_output(log, lines=200)
    code = ended.code if worker_code is None else worker_code
    if code in (-9, 137) and kernel_killed and not ended.timed_out:
        return Status.OOM, reasons.say("oom_killed")
    # A rank that a signal ended wrote no error; the errors of the others only follow from its death.
    if error and (code > 0 or ended.timed_out or not output.unfinished or error[0] is Status.OOM):
        return error
    reason = child.explain(child.Exit(code, ended.timed_out, 0, None), text, plan.timeout_s)
    if ended.timed_out:
        return Status.TIMEOUT, reason
    if line := next((line for line in text.splitlines()[-30:] if _OUT_OF_MEMORY.search(line)), None):
        return Status.OOM, reasons.one_line(line)
    return Status.FAILED, reason


def _own_output(log: Path, lines: int) -> tuple[str, int | None]:
    """The end of the log without torchrun's summary, and the exit code of the worker that it blames.

    torchrun itself exits with 1 whatever the cause.
    """
    text = child.tail(log, lines=1000, size=64_000)
    failed = _TORCHRUN_FAILED.search(text)
    own = (text[: failed.start()] if failed else text).splitlines()
    kept = [line[:300] for line in own if "torch/distributed/elastic" not in line][-lines:]
    return "\n".join(kept), int(failed[1]) if failed else None


def _unusable(plan: CasePlan, samples: Sequence[Sample]) -> tuple[Status, str] | None:
    for source in plan.metrics:
        metric = source.metric
        values = [sample.value for sample in samples if sample.metric == metric.name and not sample.warmup]
        if not values and metric.name not in OPTIONAL_METRICS:
            return Status.FAILED, reasons.say("no_metric", text=metric.name)
        for value in values:
            if not metric.admits(value):
                return Status.FAILED, reasons.say("bad_value", text=f"{metric.name} = {value:g}")
        if reason := limits.broken(plan.limits, metric.name, values):
            return Status.FAILED, reason
    if not plan.results and not {source.metric.name for source in plan.metrics} & {
        sample.metric for sample in samples
    }:
        return Status.FAILED, reasons.say("no_metric", text=plan.metrics[0].metric.name)
    return None


def _oom_kills() -> int:
    """How often the kernel has killed a process for memory; the victim itself sees only SIGKILL."""
    path = Path("/proc/vmstat")
    match = re.search(r"^oom_kill (\d+)", path.read_text(), re.MULTILINE) if path.exists() else None
    return int(match[1]) if match else 0
