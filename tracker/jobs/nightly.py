"""`tracker nightly`: obey the comments, measure, post, investigate, and post again."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.progress import Progress
from tracker.domain.results import Revision, Run
from tracker.domain.shards import Shard, shard_of
from tracker.history import History, project
from tracker.investigate import bridge, investigation, runs
from tracker.jobs.delivery import Delivery
from tracker.store import reading, shards
from tracker.store.database import Database
from tracker.store.paths import logs_folder
from tracker.store.recording import interrupted_night

# A run restarted after midnight keeps its night; the next scheduled run starts a night of its own.
RESUME_WITHIN = timedelta(hours=12)


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    night: date | None = None
    again: bool = False
    any_day: bool = False
    shard: Shard | None = None
    trials: int | None = None
    post: bool = False


def nightly(
    settings: Settings,
    request: Request,
    progress: Progress,
    display: Callable[[], AbstractContextManager[Progress]],
    show: Callable[[str], None],
) -> None:
    """`display` gives the progress for the time of the measuring, and `show` gets the report."""
    delivery = Delivery(settings, request.post, progress, request.night or settings.today())
    is_whole = request.shard is None  # A shard's database holds no incidents.
    if is_whole:
        delivery.listen(is_first=True)
    with display() as shown:
        listen = delivery.listen if is_whole else None
        context = Context(settings, shown, trials=request.trials, between_cases=listen)
        run, cases = measure_night(context, request)
    with History.open(settings) as every_branch:
        history = every_branch.on(run.line)
        bridge.measure(history, context, run, cases)
        # The tables go first, and then each finding as it is made, so that a long search delays nothing.
        if incidents := investigation.unsettled(history, run, cases):
            delivery.post_if_possible()
            for _ in investigation.investigate(history, context, run.night, incidents):
                delivery.post_if_possible()
    delivery.finish(run, show)


def measure_night(context: Context, request: Request) -> tuple[Run, list[str]]:
    """Returns the run that was measured or resumed, without its results, and the cases that were due."""
    settings, progress = context.settings, context.progress
    night, testbed = request.night or settings.today(), context.testbed
    # A bad database is refused here, before a long set-up.
    with Database.open(settings.db) as database, database.read() as connection:
        _, main = reading.latest_names(connection)
        once_tracked = reading.tracked_commits(connection, settings.branch)

    with Database.open(settings.db) as database:
        project.check(database, settings)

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
        plans = [replace(plan, days=()) if request.any_day else plan for plan in plans]
        run = context.new_run(local, night)
        run = replace(run, night=interrupted(run) or night)
        if local.tracked and not run.tracked:
            progress.note(f"This database first tracked {main}, so {run.branch} gets series of its own.")
        with Database.open(settings.db, create=True) as database:
            with database.write() as connection:
                project.remember(connection, settings)
            if shard := request.shard:
                with database.write() as connection:
                    shards.put_plan(connection, shards.Plan(shard, tuple(plan.case for plan in plans)))
                plans = [plan for plan in plans if shard_of(plan.case.name, shard.of) == shard.number]
            return run, runs.measure(context, database, local, run, plans, request.again)
