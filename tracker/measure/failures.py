"""Decide whether a trial failed, and why: from how its process ended, and from what it reported."""

import re
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.outputs import LOSS
from tracker.domain.plans import CasePlan
from tracker.domain.results import Status
from tracker.domain.work import COUNTS, Counts
from tracker.measure import attaching, limits, protocol
from tracker.measure.process import child
from tracker.measure.protocol import Failure
from tracker.measure.readings import Readings

# These exist only on some devices or for some workloads, so their absence is no failure.
OPTIONAL_METRICS = {"memory", "torch_memory", "input_wait", "peak_share", "step_energy"}
_OUT_OF_MEMORY = re.compile(r"out of memory|OutOfMemory|\bMemoryError|bad_alloc|can't allocate memory", re.I)
_TORCHRUN_FAILED = re.compile(r"^.*failed \(exitcode: (-?\d+)\) local_rank", re.MULTILINE)


def of_process(
    plan: CasePlan, ended: child.Exit, output: protocol.Output, log: Path, kernel_killed: bool
) -> Failure | None:
    error = output.first_error()
    if ended.ok:
        if output.unreadable:
            return Failure(Status.FAILED, output.unreadable)
        if output.unfinished and not error:
            return Failure(Status.FAILED, reasons.say("unfinished", rank=min(output.unfinished)))
        return error
    text, worker_code = own_output(log, lines=200)
    code = ended.code if worker_code is None else worker_code
    if code in (-9, 137) and kernel_killed and not ended.timed_out:
        return Failure(Status.OOM, reasons.say("oom_killed"))
    # A rank that a signal ended wrote no error; the errors of the others only follow from its death.
    if error and (code > 0 or ended.timed_out or not output.unfinished or error.status is Status.OOM):
        return error
    return of_exit(child.Exit(code, ended.timed_out, 0, None), text, plan.timeout_s)


def of_exit(ended: child.Exit, text: str, timeout_s: float) -> Failure:
    """`text` is the end of the process's output."""
    reason = child.explain(ended, text, timeout_s)
    if ended.timed_out:
        return Failure(Status.TIMEOUT, reason)
    if line := next((line for line in text.splitlines()[-30:] if _OUT_OF_MEMORY.search(line)), None):
        return Failure(Status.OOM, reasons.quote(line))
    return Failure(Status.FAILED, reason)


def own_output(log: Path, lines: int) -> tuple[str, int | None]:
    """The end of the log without torchrun's summary, and the exit code of the worker that it blames.

    torchrun itself exits with 1 whatever the cause.
    """
    text = child.tail(log, lines=1000, size=64_000)
    failed = _TORCHRUN_FAILED.search(text)
    own = (text[: failed.start()] if failed else text).splitlines()
    kept = [line[:300] for line in own if "torch/distributed/elastic" not in line][-lines:]
    return "\n".join(kept), int(failed[1]) if failed else None


def of_attaching(
    plan: CasePlan, seen: attaching.Seen, ended: child.Exit, output: protocol.Output
) -> Failure | None:
    """A script that reports its own figures needs no step to be seen."""
    if not plan.is_attached or (output.has_records and not seen.took_a_step):
        return None
    if ended.timed_out and seen.imported_torch and not (seen.took_a_step or seen.error or plan.has_patterns):
        return Failure(Status.TIMEOUT, reasons.say("timeout_no_step", seconds=f"{plan.timeout_s:.10g}"))
    needed = {source.metric.name for source in plan.metrics if not source.is_optional} - OPTIONAL_METRICS
    lacking = {name for name in plan.attached_metrics if name in needed and name not in output.readings}
    if not ended.ok or output.unreadable or not lacking:
        return None
    if "step" not in output.notes:
        return Failure(Status.FAILED, seen.why_no_step(plan))
    return Failure(Status.FAILED, reasons.say("no_loss" if LOSS in lacking else "no_batch_size"))


def of_samples(plan: CasePlan, readings: Readings) -> Failure | None:
    for source in plan.metrics:
        metric = source.metric
        values = readings.extremes(metric.name)
        if not values and not source.is_optional and metric.name not in OPTIONAL_METRICS:
            return Failure(Status.FAILED, reasons.say("no_metric", text=metric.name))
        for value in values:
            if not metric.admits(value):
                return Failure(Status.FAILED, reasons.say("bad_value", text=f"{metric.name} = {value:g}"))
        if reason := limits.broken(plan.limits, metric.name, values):
            return Failure(Status.FAILED, reason)
    if not plan.results and not any(source.metric.name in readings for source in plan.metrics):
        return Failure(Status.FAILED, reasons.say("no_metric", text=plan.metrics[0].metric.name))
    return None


def of_counts(plan: CasePlan, counts: Counts) -> Failure | None:
    """A limit on a count that is absent has not been checked, so it fails too."""
    metrics = {source.metric.name for source in plan.metrics} | set(plan.file_metrics)
    for name in (name for name in plan.limits if name in COUNTS and name not in metrics):
        if name not in counts:
            return Failure(Status.FAILED, reasons.say("no_metric", text=name))
        if reason := limits.broken(plan.limits, name, [counts[name]]):
            return Failure(Status.FAILED, reason)
    return None


def oom_kills() -> int:
    """How often the kernel has killed a process for memory; the victim itself sees only SIGKILL."""
    path = Path("/proc/vmstat")
    match = re.search(r"^oom_kill (\d+)", path.read_text(), re.MULTILINE) if path.exists() else None
    return int(match[1]) if match else 0
