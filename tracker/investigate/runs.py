"""Measure one revision's cases, and store each as it ends."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

from tracker.analysis import agenda
from tracker.domain import reasons
from tracker.domain.plans import DAYS, CasePlan
from tracker.domain.reasons import Reason
from tracker.domain.results import Result, Run, Status, Trial
from tracker.errors import TimeIsUp
from tracker.investigate.builder import Builder
from tracker.investigate.pacing import Allowance, Pacer
from tracker.investigate.references import References
from tracker.measure import points
from tracker.measure.case import CaseRunner
from tracker.measure.revisions.base import LocalRevision
from tracker.measure.rig import Rig
from tracker.measure.server import ServerSlot
from tracker.store.database import Database
from tracker.store.recording import Recording
from tracker.text.sanitise import file_name


def measure(
    builder: Builder,
    database: Database,
    local: LocalRevision,
    run: Run,
    plans: Sequence[CasePlan],
    logs: Path,
    again: bool = False,
    allowance: Allowance | None = None,
    references: References | None = None,
) -> list[str]:
    """It takes up a run that is stored, unless `again`. Returns the cases that can run here on its night."""
    pending = tuple(_pending(plan, builder.rig, run.night) for plan in plans)
    recording = Recording.begin(database, replace(run, results=pending), again)
    runnable = [result.case for result in pending if result.status is Status.MISSING]
    left = [plan for plan in plans if plan.case in recording.left and plan.case in runnable]
    name = file_name(f"{run.revision.sha[:12]}-{recording.run_id}")
    with builder.in_use():
        allowance = allowance or Allowance()
        if references and not local.setup_failure:
            ready, allowance = references.before_a_night(left, allowance)
            _put_off(recording, [plan for plan in left if plan.case not in {each.case for each in ready}])
            left = ready
        _measure(builder, local, left, recording, logs / name, allowance)
    return [case.name for case in runnable]


def why_not_due(plan: CasePlan, night: date) -> Reason | None:
    if plan.long:
        return reasons.say("long", text="tracker train")
    if not plan.runs_on(night):
        return reasons.say("other_day", text=", ".join(DAYS[day][:3].title() for day in plan.days))
    return None


def _pending(plan: CasePlan, rig: Rig, night: date) -> Result:
    if reason := rig.lacking(plan) or why_not_due(plan, night):
        return plan.unmeasured(Status.SKIPPED, reason)
    return plan.unmeasured(Status.MISSING, reasons.say("not_run"))


def _measure(
    builder: Builder,
    local: LocalRevision,
    plans: Sequence[CasePlan],
    recording: Recording,
    logs: Path,
    allowance: Allowance,
) -> None:
    progress = builder.progress
    if not plans:
        progress.note("No case is left that this machine can run. --again measures finished ones anew.")
        return
    built = builder.build(local, plans, logs / "build.log")
    recording.describe(built.environment, built.failure, built.packages)
    if failure := built.failure:
        progress.note(f"The build failed: {failure.reason}")
        recording.save(*(plan.unmeasured(Status.MISSING, reasons.say("build_failed")) for plan in plans))
        return
    recording.save(
        *(p.unmeasured(Status.SKIPPED, built.why_not[p.case]) for p in plans if p.case in built.why_not)
    )
    pacer = Pacer([plan for plan in plans if plan.case not in built.why_not], allowance)
    run, booked, put_off = recording.run, pacer.upcoming(), pacer.put_off()
    skipped = len(recording.left) - len(booked) - len(put_off)
    progress.note(
        f"Night {run.night}, {run.project} {run.revision.sha[:7]} on {run.testbed.name}: "
        f"{len(booked)} to measure, {f'{len(put_off)} put off, ' if put_off else ''}{skipped} skipped."
    )
    progress.planned(len(booked))
    _put_off(recording, put_off)  # If the job is killed, these are not missing.
    runner = builder.rig.case_runner(built.workspace, logs, built.why_not)
    with closing(ServerSlot()) as slot:
        while upcoming := pacer.upcoming():
            plan, booking = upcoming[0]
            progress.remaining(len(upcoming), agenda.total_s([each for _, each in upcoming]))
            builder.rig.between_cases()
            progress.started(plan.case.name)
            started_at = time.monotonic()
            try:
                results, trials = _in_rounds(runner, plan, booking.rounds, slot)
            except TimeIsUp:
                # It has had its turn. Otherwise a case that outlasts the job would go first on every night.
                cut_off = plan.unmeasured(Status.MISSING, reasons.say("time_limit"))
                trial = Trial(cut_off.status, cut_off.reason, spent_s=time.monotonic() - started_at)
                _put_off(recording, [each for each in pacer.waiting() if each is not plan])
                recording.save(cut_off, trials=[replace(trial, shard=allowance.shard)])
                raise
            recording.save(*results, trials=[replace(each, shard=allowance.shard) for each in trials])
            pacer.ran(plan, (time.monotonic() - started_at) / booking.rounds)
            progress.finished(results[0], trials)
    progress.remaining(0, None)
    _put_off(recording, pacer.waiting())


def _put_off(recording: Recording, plans: Sequence[CasePlan]) -> None:
    if plans:
        recording.save(*(plan.unmeasured(Status.SKIPPED, reasons.say("put_off")) for plan in plans))


def _in_rounds(
    runner: CaseRunner, plan: CasePlan, rounds: int, slot: ServerSlot
) -> tuple[list[Result], list[Trial]]:
    """Each round is the case's whole experiment, from an empty compile cache.

    Further trials of one round would find the cache warm, and so move the figures away from other nights'.
    """
    measured, trials = [], []
    for number in range(1, rounds + 1):
        own = runner if number == 1 else replace(runner, logs=runner.logs / f"round-{number}")
        started_at = time.monotonic()
        results, made = own.measure(plan, slot=slot)
        spent_s = time.monotonic() - started_at
        measured.append(results)
        trials += [replace(each, spent_s=spent_s / len(made), round=number) for each in made]
        if results[0].status is not Status.OK or results[0].is_disturbed:
            break
    return points.of_rounds(measured), trials
