"""Run one trial in a fresh process, watch it, and gather its samples."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.results import Sample, Status, Trial
from tracker.domain.work import COUNTS
from tracker.errors import TrackerError
from tracker.measure import failures, launch, patterns, protocol
from tracker.measure.process import child, logs
from tracker.measure.server import Server
from tracker.measure.traces import files as trace_files
from tracker.measure.watch import TrialWatch

PAUSE_WITHIN_S = 300
PATTERNS_WITHIN_S = 60

ReadResults = Callable[[Path], list[Sample]]


def run_trial(
    plan: CasePlan,
    context: launch.TrialContext,
    log: Path,
    read_results: ReadResults,
    server: Server | None = None,
) -> Trial:
    """`read_results` is called with the suite's result file, if it has one and the trial ended well."""
    log.unlink(missing_ok=True)
    with context.launcher.scratch_folder() as scratch:
        started = launch.prepare(plan, replace(context, port=server.port if server else None), Path(scratch))
        oom_kills, stale = failures.oom_kills(), _stamp(started.results)
        watch = TrialWatch(plan, started.gpus, server)
        pause = _Pause(context.resumable, started.stop)
        clock = context.launcher.clock(Path(scratch), plan.timeout_s)

        def poll() -> bool:
            watch.poll()
            return pause.is_overdue() or clock.is_overdue() or bool(server and server.has_ended)

        ended = child.run(
            started.command, cwd=context.folder, env=started.env, log=log, timeout_s=math.inf, poll=poll
        )
        if server and server.has_ended:  # Its client may have ended well, with figures that mean nothing.
            return server.why_it_ended()
        if ended.timed_out and (reason := clock.why_not_started()):
            return Trial(Status.MISSING, reason, log=str(log))
        ended = replace(ended, duration_s=ended.duration_s - clock.waited_s())
        for written in started.output.glob("*.jsonl"):
            logs.mask(written, started.env)
        output = protocol.read(started.output)
        output.counts = {**trace_files.read_counts(started.output), **output.counts}
        if ended.ok and not output.errors:
            try:
                output.samples += patterns.samples(plan.metrics, log, min(plan.timeout_s, PATTERNS_WITHIN_S))
                if started.results:
                    if _stamp(started.results) in (None, stale):
                        raise patterns.Unmatched(reasons.say("no_file", text=plan.results))
                    output.samples += read_results(started.results)
            except patterns.Unmatched as error:
                output.unreadable = error.reason
            except TrackerError as error:
                output.unreadable = reasons.say("bad_output", text=error)

    seen = watch.conditions.summary(output.warm_at, output.ended_at, context.shared_gpu)
    details = output.notes | output.digest() | watch.gpu_memory.details() | seen.details
    trial = Trial(Status.OK, reasons.NONE, (), ended.duration_s, str(log), details)
    counts = {name: output.counts[name] for name in COUNTS if name in output.counts}
    trial = replace(trial, disturbance=seen.disturbance or output.disturbance, counts=counts)
    if output.counting and plan.counts:  # The profiler has crashed or hung, which is no fault of the case's.
        again = run_trial(
            replace(plan, counts=False), replace(context, profile=None), log, read_results, server
        )
        return replace(again, details={**again.details, "not_counted": "the process ended while counting"})
    if pause.asked_at and ended.timed_out and ended.duration_s < plan.timeout_s:
        return replace(trial, status=Status.MISSING, reason=reasons.say("paused"))
    samples = list(output.samples)
    samples += [Sample(name, value) for name, value in output.peaks.items() if name not in ("rss", "gpu")]
    reported = {sample.metric for sample in samples}
    if "memory" not in reported:
        details["memory_source"], memory = watch.memory(output, ended.peak_rss_mib)
        if memory is not None:
            samples.append(Sample("memory", memory))
    if "step_energy" not in reported and (joules := watch.step_joules(output)):
        samples.append(Sample("step_energy", joules))
    if server:
        samples = [sample for sample in samples if sample.metric != "prepare"]
        samples.append(Sample("prepare", server.start_up_s))
    kernel_killed = failures.oom_kills() > oom_kills
    failure = (
        failures.of_process(plan, ended, output, log, kernel_killed)
        or failures.of_samples(plan, samples)
        or (None if context.profile else failures.of_counts(plan, counts))
    )
    if failure is None:
        return replace(trial, samples=tuple(samples))
    if failure.status.is_failure:
        details["log_tail"], _ = failures.own_output(log, lines=20)
    return replace(trial, status=failure.status, reason=failure.reason, samples=tuple(samples))


@dataclass
class _Pause:
    """Asks a long case to stop, and gives it time to save."""

    resumable: launch.Resumable | None
    stop: Path
    asked_at: float | None = None

    def is_overdue(self) -> bool:
        if self.asked_at is None and self.resumable and self.resumable.should_pause():
            self.stop.touch()
            self.asked_at = time.monotonic()
        return self.asked_at is not None and time.monotonic() - self.asked_at > PAUSE_WITHIN_S


def _stamp(path: Path | None) -> int | None:
    """This tells a file that this trial wrote from one that an earlier trial left."""
    return path.stat().st_mtime_ns if path and path.is_file() else None
