"""Measure one revision's cases, and store each as it ends."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import DAYS, CasePlan
from tracker.domain.results import Result, Run, Status
from tracker.investigate.builder import Builder
from tracker.measure.revisions.base import LocalRevision
from tracker.measure.rig import Rig
from tracker.measure.server import ServerSlot, by_server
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
) -> list[str]:
    """It takes up a run that is stored, unless `again`. Returns the cases that can run here on its night."""
    pending = tuple(_pending(plan, builder.rig, run.night) for plan in plans)
    recording = Recording.begin(database, replace(run, results=pending), again)
    runnable = [result.case for result in pending if result.status is Status.MISSING]
    left = [plan for plan in plans if plan.case in recording.left and plan.case in runnable]
    name = file_name(f"{run.revision.sha[:12]}-{recording.run_id}")
    with builder.in_use():
        _measure(builder, local, left, recording, logs / name)
    return [case.name for case in runnable]


def _pending(plan: CasePlan, rig: Rig, night: date) -> Result:
    if reason := rig.lacking(plan):
        return plan.unmeasured(Status.SKIPPED, reason)
    if plan.long:
        return plan.unmeasured(Status.SKIPPED, reasons.say("long", text="tracker train"))
    if not plan.runs_on(night):
        days = ", ".join(DAYS[day][:3].title() for day in plan.days)
        return plan.unmeasured(Status.SKIPPED, reasons.say("other_day", text=days))
    return plan.unmeasured(Status.MISSING, reasons.say("not_run"))


def _measure(
    builder: Builder, local: LocalRevision, plans: Sequence[CasePlan], recording: Recording, logs: Path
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
    runnable = [plan for plan in plans if plan.case not in built.why_not]
    run = recording.run
    progress.note(
        f"Night {run.night}, {run.project} {run.revision.sha[:7]} on {run.testbed.name}: "
        f"{len(runnable)} to measure, {len(recording.left) - len(runnable)} skipped."
    )
    progress.planned(len(runnable))
    runner = builder.rig.case_runner(built.workspace, logs, built.why_not)
    with closing(ServerSlot()) as slot:
        for plan in by_server(runnable):
            builder.rig.between_cases()
            progress.started(plan.case.name)
            results, trials = runner.measure(plan, slot=slot)
            recording.save(*results, trials=trials)
            progress.finished(results[0], trials)
