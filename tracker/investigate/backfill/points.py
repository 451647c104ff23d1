"""Spread some points over a range of commits, and measure those that are not yet stored."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from tracker.context import Context
from tracker.domain.results import Case, Revision, Status
from tracker.investigate import runs
from tracker.measure.revisions.git import Repository
from tracker.store import reading
from tracker.store.database import Database
from tracker.store.paths import logs_folder


def spread(commits: Sequence[Revision], points: int) -> list[Revision]:
    """Both ends are among them."""
    numbers = {round(number * (len(commits) - 1) / (points - 1)) for number in range(points)}
    return [commits[number] for number in sorted(numbers)]


def measure(
    context: Context, repository: Repository, commits: Sequence[Revision], only: Sequence[str]
) -> None:
    """Each is stored under the day of its commit, so that it takes its place in time."""
    settings, source, night = context.settings, context.source, date.min
    with context.holding_machine(), Database.open(settings.db, create=True) as database:
        with database.read() as connection:
            once_tracked = reading.tracked_commits(connection, settings.branch)
        log = logs_folder(settings.db, settings.today()) / "setup.log"
        setup_failure = source.set_up(log, lambda _: False, once_tracked, commits[-1].sha).setup_failure
        for number, commit in enumerate(commits, 1):
            night = min(max(night, repository.date(commit.sha)), settings.today())
            context.progress.note(f"[{number}/{len(commits)}] {commit.sha[:7]}, of {night}")
            local = replace(source.fetch(commit.sha), setup_failure=setup_failure)
            done = _measured(context, database, commit.sha)
            plans = [
                replace(plan, days=()) for plan in context.plans(local, only, quiet=True) if not plan.long
            ]
            if left := [plan for plan in plans if plan.case not in done and not context.lacking(plan)]:
                runs.measure(context, database, local, context.new_run(local, night), left)


def _measured(context: Context, database: Database, sha: str) -> set[Case]:
    with database.read() as connection:
        stored = [
            run for run in reading.runs(connection, line=None, sha=sha) if run.testbed == context.testbed
        ]
    return {result.case for run in stored for result in run.results if result.status is not Status.MISSING}
