"""Run one trial in a fresh process, watch it, and gather its samples."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.results import Sample, Status, Trial
from tracker.domain.work import COUNTS, Counts
from tracker.errors import TrackerError
from tracker.measure import attaching, cpu, failures, imports, launch, patterns, protocol
from tracker.measure.process import child, logs
from tracker.measure.process.secrets import Secrets
from tracker.measure.server import Server
from tracker.measure.traces import files as trace_files
from tracker.measure.watch import TrialWatch

PAUSE_WITHIN_S = 300
PATTERNS_WITHIN_S = 60

ReadResults = Callable[[Path, Secrets], list[Sample]]


def run_trial(
    plan: CasePlan,
    context: launch.TrialContext,
    log: Path,
    read_results: ReadResults,
    server: Server | None = None,
) -> Trial:
    """`read_results` is called with the suite's result file, if it has one and the trial ended well."""
    trial, script = _launch(plan, context, log, read_results, server)
    if trial is None:  # The profiler has crashed or hung, which is no fault of the case's.
        again = run_trial(
            replace(plan, counts=False), replace(context, profile=None), log, read_results, server
        )
        return replace(again, details={**again.details, "not_counted": "the process ended while counting"})
    if trial.status is not Status.OK:
        return trial
    # A script that came to its own end may have left no steps to record. Now it is known how many it takes.
    shorter = replace(plan, steps=script.steps_taken or plan.steps)
    if context.profile:
        if script.steps_taken:
            _launch(shorter, context, log, read_results, server)
        return trial
    may_have_steps = script.took_a_step if plan.is_attached else script.imported_torch and plan.has_patterns
    if plan.counts and may_have_steps and not trial.counts:
        trial = replace(trial, counts=_counted_apart(shorter, context, log, read_results))
    if failure := failures.of_counts(plan, trial.counts):
        details = {**trial.details, "log_tail": failures.own_output(log, lines=20)[0]}
        return replace(trial, status=failure.status, reason=failure.reason, details=details)
    return trial


def _counted_apart(
    plan: CasePlan, context: launch.TrialContext, log: Path, read_results: ReadResults
) -> Counts:
    """One short launch serves all the trials that share a compile cache."""
    kept = context.compile_cache / "counts.json"
    if not kept.exists():
        only_counts = replace(context, only_counts=True)
        trial, _ = _launch(plan, only_counts, log.with_suffix(".counts.log"), read_results, None)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(trial.counts if trial else {}))
    return dict(json.loads(kept.read_bytes()))


def _launch(
    plan: CasePlan, context: launch.TrialContext, log: Path, read_results: ReadResults, server: Server | None
) -> tuple[Trial | None, attaching.Seen]:
    """The checkout is then put back as it was built. A server needs its files, and does that as it ends."""
    with context.launcher.scratch_folder() as folder:
        found = _run(plan, context, Path(folder), log, read_results, server), attaching.seen(Path(folder))
    if server is None:
        context.workspace.restore()
    return found


def _run(
    plan: CasePlan,
    context: launch.TrialContext,
    scratch: Path,
    log: Path,
    read_results: ReadResults,
    server: Server | None,
) -> Trial | None:
    """It is None if the process ended while its work was being counted."""
    log.unlink(missing_ok=True)
    gives_figures = not (plan.can_attach and context.only_records)
    with logs.raw_output(log) as raw:
        profile = context.profile and scratch / "profile"
        own = replace(context, port=server.port if server else None, profile=profile)
        started = launch.prepare(plan, own, scratch)
        oom_kills, stale = failures.oom_kills(), _stamp(started.results)
        watch = TrialWatch(plan, started.gpus, server, is_local=not context.launcher.machine.is_remote)
        pause = _Pause(context.resumable, started.stop)
        clock = context.launcher.clock(scratch, plan.timeout_s)

        def poll() -> bool:
            watch.poll()
            if not context.launcher.machine.is_remote and attaching.is_over(scratch):
                return True  # On another machine its agent does this, and then reports what it saw.
            return pause.is_overdue() or clock.is_overdue() or bool(server and server.has_ended)

        ended = child.run(
            started.command,
            cwd=context.folder / plan.folder,
            env=started.env,
            log=log,
            timeout_s=math.inf,
            poll=poll,
            raw=raw,
        )
        if attaching.is_over(scratch):
            ended = replace(ended, code=0, timed_out=False)
        if server and server.has_ended:  # Its client may have ended well, with figures that mean nothing.
            return server.why_it_ended()
        if ended.timed_out and (reason := clock.why_not_started()):
            return Trial(Status.MISSING, reason, log=str(log))
        if reason := imports.refusal(context.workspace, scratch, *([server.scratch] if server else [])):
            return Trial(Status.FAILED, reason, log=str(log))
        ended, secrets = replace(ended, duration_s=ended.duration_s - clock.waited_s()), Secrets(started.env)
        if profile and context.profile:
            _keep_masked(profile, context.profile, secrets)
        output = protocol.read(started.output, secrets)
        output.counts = {**trace_files.read_counts(started.output), **output.counts}
        readings = output.readings
        if ended.ok and not output.errors and gives_figures:
            try:
                patterns.read(plan.metrics, raw, readings, secrets, min(plan.timeout_s, PATTERNS_WITHIN_S))
                if started.results:
                    if _stamp(started.results) in (None, stale):
                        raise patterns.Unmatched(reasons.say("no_file", text=plan.results))
                    in_the_suite = " ".join([plan.case.name, *plan.spelled.values(), *plan.command])
                    for sample in read_results(started.results, Secrets(started.env, in_the_suite)):
                        readings.add(sample.metric, sample.value)
            except patterns.Unmatched as error:
                output.unreadable = error.reason
            except TrackerError as error:
                output.unreadable = reasons.say("bad_output", text=secrets.mask(str(error)))

    seen = watch.conditions.summary(output.warm_at, output.ended_at, context.shared_gpu)
    details = output.notes | output.digest() | watch.gpu_memory.details() | seen.details
    details |= watch.cpu.details(output.warm_at, output.ended_at)
    trial = Trial(Status.OK, reasons.NONE, (), ended.duration_s, str(log), details)
    counts = {name: output.counts[name] for name in COUNTS if name in output.counts}
    trial = replace(trial, disturbance=seen.disturbance or output.disturbance, counts=counts)
    curve = output.curve() if plan.loss_steps else ()
    if output.counting and plan.counts:
        return None
    if pause.asked_at and ended.timed_out and ended.duration_s < plan.timeout_s:
        return replace(trial, status=Status.MISSING, reason=reasons.say("paused"))
    for name in sorted(output.peaks.keys() - {"rss", "gpu"}):
        readings.add(name, output.peaks[name])
    if "memory" not in readings:
        details["memory_source"], memory = watch.memory(output, ended.peak_rss_mib)
        if memory is not None:
            readings.add("memory", memory)
    if "step_energy" not in readings and (joules := watch.step_joules(output)):
        readings.add("step_energy", joules)
    if server:
        readings.forget("prepare")
        readings.add("prepare", server.start_up_s)
    kernel_killed = failures.oom_kills() > oom_kills
    failure = failures.of_process(plan, ended, output, log, kernel_killed)
    if gives_figures:
        script = attaching.seen(scratch)
        script = replace(script, error=secrets.mask(script.error))
        failure = failures.of_attaching(plan, script, ended, output) or failure
        failure = failure or failures.of_samples(plan, readings)
    if failure is None:
        return cpu.checked(replace(trial, samples=readings.samples(plan.metrics), curve=curve), plan)
    if failure.status.is_failure:
        details["log_tail"], _ = failures.own_output(log, lines=20)
    return replace(
        trial, status=failure.status, reason=failure.reason, samples=readings.samples(plan.metrics)
    )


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


def _keep_masked(written: Path, kept: Path, secrets: Secrets) -> None:
    """A profile holds the compiler's messages, and whatever else the script has put into it."""
    kept.mkdir(parents=True, exist_ok=True)
    for file in filter(Path.is_file, written.glob("*")):
        logs.copy_masked(file, kept / file.name, secrets)


def _stamp(path: Path | None) -> int | None:
    """This tells a file that this trial wrote from one that an earlier trial left."""
    return path.stat().st_mtime_ns if path and path.is_file() else None
