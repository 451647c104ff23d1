"""`tracker nightly`: obey the comments, measure, post, investigate, and post again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Run
from tracker.domain.shards import Shard
from tracker.errors import ServiceError
from tracker.history import History, demands, project, storage
from tracker.investigate import bridge, investigation, runs
from tracker.investigate.pacing import Allowance
from tracker.jobs import shares, time_limit
from tracker.jobs.bisect import investigate
from tracker.jobs.delivery import Delivery
from tracker.jobs.parts import Parts
from tracker.measure.revisions.base import LocalRevision
from tracker.store.database import Database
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
    history: Path | None = None  # for a shard: a copy of the main database


def nightly(settings: Settings, request: Request, progress: Progress, show: Callable[[str], None]) -> None:
    """`show` gets the report."""
    ends_at = time_limit.measuring_ends_at(settings.time_limit_s)
    with storage.for_measuring(settings):
        _night(settings, request, ends_at, progress, show)


def _night(
    settings: Settings, request: Request, ends_at: float, progress: Progress, show: Callable[[str], None]
) -> None:
    delivery = Delivery(settings, request.post, progress, request.night or settings.today())
    if request.shard and not storage.is_shared(settings):  # It has no incidents, so it answers no comments.
        parts = Parts(settings, progress, request.trials)
    else:
        with time_limit.until(ends_at, progress):
            delivery.listen(is_first=True)
        parts = Parts(settings, progress, request.trials, delivery.listen, is_shard=bool(request.shard))
    with storage.for_reading(settings) as database:  # A bad one is refused here, before a long set-up.
        project.check(database, settings)
    shares.check(settings, request.history)
    run = None
    with time_limit.until(ends_at, progress), parts.holding_machine():
        local, run = _set_up(parts, request)
        plans = parts.builder.plans(local, request.only)
        with History.open(settings, create=True) as every_branch:
            history = every_branch.on(run.line)
            cases = _measure(parts, history.database, request, local, run, plans, ends_at)
            if settings.search_budget_s:
                _bridge(parts, history, run, cases)
                _post_and_investigate(parts, history, delivery, run, cases)
    if run is None:
        raise ServiceError("The time limit came before anything could be measured. Check `time_limit_s`.")
    delivery.finish(run, show)


def _set_up(parts: Parts, request: Request) -> tuple[LocalRevision, Run]:
    """Tonight's revision, and its run: a new one, or one that was interrupted."""
    night, testbed = request.night or parts.settings.today(), parts.testbed

    def interrupted(run: Run) -> date | None:
        with storage.for_reading(parts.settings) as database:
            found = interrupted_night(database, run, datetime.now(UTC) - RESUME_WITHIN)
        return found if not request.again and request.night in (None, found) else None

    local = parts.source.set_up(
        parts.logs(night) / "setup.log",
        lambda revision: interrupted(Run(night, revision, testbed)) is not None,
        parts.past.tracked_commits,
    )
    run = parts.new_run(local, night)
    if local.tracked and not run.tracked:
        main = parts.past.main_branch
        parts.progress.note(f"This database first tracked {main}, so {run.branch} gets series of its own.")
    return local, replace(run, night=interrupted(run) or night)


def _measure(
    parts: Parts,
    database: Database,
    request: Request,
    local: LocalRevision,
    run: Run,
    plans: list[CasePlan],
    ends_at: float,
) -> list[str]:
    """Returns the cases that were due, which can be measured again."""
    settings = parts.settings
    if request.any_day:
        plans = [replace(plan, days=()) for plan in plans]
    project.remember(database, settings)
    if settings.sync:
        storage.drop_old_curves(database, run.night)
    own = History(database, settings, run.line)  # A History remembers which nights it has seen.
    with shares.earlier_nights(own, request.history) as earlier:
        if request.shard:
            plans, claims = shares.take(own, earlier, request.shard, run, plans)
        else:
            claims = demands.of_cases(earlier, run.testbed.name, run.night, plans)
        allowance = Allowance(
            claims, settings.night_budget_s, ends_at, settings.search_budget_s, str(request.shard or "")
        )
        references, logs = parts.references(earlier, run.night, run.revision.sha), parts.logs(run.night)
        return runs.measure(
            parts.builder, database, local, run, plans, logs, request.again, allowance, references
        )


def _bridge(parts: Parts, history: History, run: Run, cases: Sequence[str]) -> None:
    """Give each case that has a new form tonight a baseline in that form."""
    if parts.repository and (commits := bridge.last_commits(history.table(run.night, run.night), run, cases)):
        bridge.measure(parts.backfill_builder, history.database, run, commits, parts.logs(run.night))


def _post_and_investigate(
    parts: Parts, history: History, delivery: Delivery, run: Run, cases: Sequence[str]
) -> None:
    """The tables go first, and then each finding as it is made, so that a long search delays nothing."""
    if incidents := investigation.unsettled(history, run, cases):
        delivery.post_if_possible()
        for _ in investigate(parts, history, run.night, incidents):
            delivery.post_if_possible()
