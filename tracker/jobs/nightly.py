"""`tracker nightly`: find the revision, build it, measure each case and store it as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker.context import Context
from tracker.domain import reasons
from tracker.domain.plans import DAYS, CasePlan
from tracker.domain.results import Result, Revision, Run, Status
from tracker.domain.shards import Shard, shard_of
from tracker.measure.revisions.base import LocalRevision
from tracker.store import reading, shards
from tracker.store.database import Database
from tracker.store.paths import logs_folder
from tracker.store.recording import Recording, interrupted_night
from tracker.text.sanitise import file_name

# A run restarted after midnight keeps its night; the next scheduled run starts a night of its own.
RESUME_WITHIN = timedelta(hours=12)


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    night: date | None = None
    again: bool = False
    trials: int | None = None
    any_day: bool = False
    shard: Shard | None = None


def measure_night(context: Context, request: Request) -> tuple[Run, list[str]]:
    """Returns the run that was measured or resumed, without its results, and the cases that were due."""
    settings, progress = context.settings, context.progress
    night, testbed = request.night or settings.today(), context.testbed
    # A bad database is refused here, before a long set-up.
    with Database.open(settings.db) as database, database.read() as connection:
        last_project, _ = reading.latest_names(connection)
        once_tracked = reading.tracked_commits(connection)

    def interrupted(run: Run) -> date | None:
        with Database.open(settings.db) as database:
            found = interrupted_night(database, run, datetime.now(UTC) - RESUME_WITHIN)
        return found if not request.again and request.night in (None, found) else None

    def is_interrupted(revision: Revision) -> bool:
        return interrupted(Run(night, revision, testbed)) is not None

    with context.holding_machine():
        local = context.source.set_up(
            logs_folder(settings.db, night) / "setup.log", is_interrupted, once_tracked
        )
        plans = context.plans(local, request.only)
        plans = [replace(plan, trials=request.trials or plan.trials) for plan in plans]
        plans = [replace(plan, days=()) if request.any_day else plan for plan in plans]
        run = context.new_run(local, night)
        run = replace(run, night=interrupted(run) or night)
        if last_project not in ("", run.project):
            progress.note(f"This database last tracked {last_project}. Give {run.project} its own with --db.")
        with Database.open(settings.db, create=True) as database:
            if shard := request.shard:
                with database.write() as connection:
                    shards.put_plan(connection, shards.Plan(shard, tuple(plan.case for plan in plans)))
                plans = [plan for plan in plans if shard_of(plan.case.name, shard.of) == shard.number]
            pending = tuple(_pending(plan, context, run.night) for plan in plans)
            recording = Recording.begin(database, replace(run, results=pending), request.again)
            name = file_name(f"{run.revision.sha[:12]}-{recording.run_id}")
            due = recording.left & {result.case for result in pending if result.status is Status.MISSING}
            left = [plan for plan in plans if plan.case in due]
            _measure(context, local, left, recording, logs_folder(settings.db, run.night) / name)
    return run, [result.case.name for result in pending if result.status is Status.MISSING]


def _pending(plan: CasePlan, context: Context, night: date) -> Result:
    if reason := context.lacking(plan):
        return plan.unmeasured(Status.SKIPPED, reason)
    if plan.long:
        return plan.unmeasured(Status.SKIPPED, reasons.say("long", text="tracker train"))
    if not plan.runs_on(night):
        days = ", ".join(DAYS[day][:3].title() for day in plan.days)
        return plan.unmeasured(Status.SKIPPED, reasons.say("other_day", text=days))
    return plan.unmeasured(Status.MISSING, reasons.say("not_run"))


def _measure(
    context: Context, local: LocalRevision, plans: Sequence[CasePlan], recording: Recording, logs: Path
) -> None:
    progress = context.progress
    if not plans:
        progress.note("No case is left that this machine can run. --again measures finished ones anew.")
        return
    built = context.build(local, plans, logs / "build.log")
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
    runner = context.case_runner(local.workspace, logs)
    for plan in runnable:
        progress.started(plan.case.name)
        results, trials = runner.measure(plan)
        recording.save(*results, trials=trials)
        progress.finished(results[0], trials)
