"""A night's run: find the revision, build it, measure each case and store it as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker import __version__, reasons
from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.results import BuildFailure, Result, Revision, Run, Status
from tracker.errors import TrackerError
from tracker.jobs import locks, planning
from tracker.jobs import subject as subjects
from tracker.jobs.measuring import Bench, file_name
from tracker.jobs.progress import Progress
from tracker.measure import machine
from tracker.store import reading
from tracker.store.database import Database, sqlite_path
from tracker.store.recording import Recording, interrupted_night

# A run restarted after midnight keeps its night; the next scheduled run starts a night of its own.
RESUME_WITHIN = timedelta(hours=12)


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    night: date | None = None
    again: bool = False
    trials: int | None = None


def measure_night(settings: Settings, request: Request, progress: Progress) -> Run:
    """Returns the run that was measured or resumed, without its results."""
    night, here = request.night or settings.today(), machine.this_machine()
    testbed = here.testbed(settings.testbed)
    logs = sqlite_path(settings.db).parent / "logs"
    # A bad database is refused here, before a long set-up.
    with Database.open(settings.db) as database, database.read() as connection:
        last_project, _ = reading.latest_names(connection)
    try:
        settings.cache.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TrackerError(f"{settings.cache}: cannot be created: {error.strerror}. Set `cache`.") from None

    def interrupted(run: Run) -> date | None:
        with Database.open(settings.db) as database:
            found = interrupted_night(database, run, datetime.now(UTC) - RESUME_WITHIN)
        return found if not request.again and request.night in (None, found) else None

    def is_interrupted(revision: Revision) -> bool:
        return interrupted(Run(night, revision, testbed)) is not None

    with locks.held(settings.lock, "measuring on this machine", progress):
        subject = subjects.find(settings, logs / str(night) / "setup.log", is_interrupted, progress)
        root = subject.checkout.repository.root if subject.checkout else None
        plans = planning.load_plans(settings, request.only, root, subject.workspace.checkout, progress)
        plans = [replace(plan, trials=request.trials or plan.trials) for plan in plans]
        run = Run(
            night, subject.revision, testbed, subject.project, subject.branch, subject.tracked, __version__
        )
        run = replace(run, night=interrupted(run) or night)
        if last_project not in ("", run.project):
            progress.note(f"This database last tracked {last_project}. Give {run.project} its own with --db.")
        with Database.open(settings.db, create=True) as database:
            pending = tuple(_pending(plan, here) for plan in plans)
            recording = Recording.begin(database, replace(run, results=pending), request.again)
            name = file_name(f"{run.revision.sha[:12]}-{recording.run_id}")
            left = [plan for plan in plans if plan.case in recording.left]
            _measure(left, subject, here, settings, recording, logs / str(run.night) / name, progress)
    return run


def _pending(plan: CasePlan, here: machine.Machine) -> Result:
    if reason := machine.lacking_hardware(plan, here):
        return Result(plan.case, Status.SKIPPED, reason)
    return Result(plan.case, Status.MISSING, reasons.say("not_run"))


def _measure(
    left: Sequence[CasePlan],
    subject: subjects.Subject,
    here: machine.Machine,
    settings: Settings,
    recording: Recording,
    logs: Path,
    progress: Progress,
) -> None:
    plans = [plan for plan in left if not machine.lacking_hardware(plan, here)]
    if not plans:
        progress.note("No case is left that this machine can run. --again measures finished ones anew.")
        return
    workspace = subject.workspace
    failure = subjects.build(subject, settings, logs / "build.log", progress)
    software = machine.Software() if failure else machine.probe(workspace.python, workspace.env, plans, here)
    failure = failure or (BuildFailure(software.error, "") if software.error else None)
    data = ", ".join(f"{name}: {folder.name}" for name, folder in settings.data.items())
    recording.describe(
        {**software.versions, **here.environment(), **({"data": data} if data else {})}, failure
    )
    if failure:
        progress.note(f"The build failed: {failure.reason}")
        recording.save(*(Result(plan.case, Status.MISSING, reasons.say("build_failed")) for plan in plans))
        return
    why_not = {plan.case: machine.why_not(plan, here, software, workspace.env) for plan in plans}
    recording.save(*(Result(case, Status.SKIPPED, reason) for case, reason in why_not.items() if reason))
    runnable = [plan for plan in plans if not why_not[plan.case]]
    run = recording.run
    progress.note(
        f"Night {run.night}, {run.project} {run.revision.sha[:7]} on {run.testbed.name}: "
        f"{len(runnable)} to measure, {len(left) - len(runnable)} skipped."
    )
    progress.planned(len(runnable))
    bench = Bench(workspace, here.gpus, settings.data, logs)
    for plan in runnable:
        progress.started(plan.case.name)
        results, trials = bench.measure(plan)
        recording.save(*results, trials=trials)
        progress.finished(results[0], trials)
