"""`tracker backfill`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import Case, Revision, Status, Testbed
from tracker.errors import TrackerError
from tracker.history import History, project, releases, storage
from tracker.investigate import runs
from tracker.investigate.backfill import find_commits
from tracker.jobs.delivery import Delivery
from tracker.jobs.parts import Parts
from tracker.jobs.report import templates_for
from tracker.measure.revisions.git import Repository
from tracker.report.comparison import summary
from tracker.store import reading
from tracker.store.database import Database


def backfill(
    settings: Settings,
    ends: tuple[str, str],
    points: int,
    only: Sequence[str],
    post: bool,
    progress: Progress,
    show: Callable[[str], None],
) -> None:
    with storage.for_measuring(settings):
        delivery, parts = Delivery(settings, post, progress), Parts(settings, progress)
        if (repository := parts.repository) is None:
            raise TrackerError("A backfill needs a repository. Add --repo DIR, or `repo: .` to tracker.yaml.")
        first, last = (repository.revision(ref).sha for ref in ends)
        if first == last:
            raise TrackerError(
                f"--from and --to are the same commit, {first[:7]}. Name an older one as --from."
            )
        shas = _spread(repository.first_parent_range(first, last), points)
        with storage.for_reading(settings) as database:
            project.check(database, settings)
        delivery.recover()
        builder, other_steps = parts.backfill_builder, []
        with parts.holding_machine(), builder.in_use():
            with storage.for_storing(settings, create=True) as database:
                _measure(parts, repository, database, shas, only)
            if settings.search_budget_s:
                with History.open(settings) as history, parts.runner(builder) as runner:
                    other_steps = find_commits(history, runner, parts.testbed, shas)
        with History.open(settings) as history:
            text = summary.render(
                releases.summary(history, *ends, only), templates_for(settings), other_steps
            )
            show(text)
            if delivery.issues:
                from tracker.conversation.nights import Poster  # PyGithub is slow to import

                progress.note(f"Posted: {Poster(history, delivery.issues).post_note('backfill', text)}")


def _spread(commits: Sequence[Revision], points: int) -> list[str]:
    """Both ends are among them."""
    numbers = {round(number * (len(commits) - 1) / (points - 1)) for number in range(points)}
    return [commits[number].sha for number in sorted(numbers)]


def _measure(
    parts: Parts, repository: Repository, database: Database, shas: Sequence[str], only: Sequence[str]
) -> None:
    """Each commit is stored under its own day, so that it takes its place in time."""
    builder, today, night = parts.backfill_builder, parts.settings.today(), date.min
    log = parts.logs(today) / "setup.log"
    newest = builder.source.set_up(log, lambda _: False, parts.past.tracked_commits, shas[-1])
    for number, sha in enumerate(shas, 1):
        night = min(max(night, repository.date(sha)), today)
        parts.progress.note(f"[{number}/{len(shas)}] {sha[:7]}, of {night}")
        local = replace(builder.source.fetch(sha), setup_failure=newest.setup_failure)
        done = _measured(database, parts.testbed, sha)
        plans = [replace(plan, days=()) for plan in builder.plans(local, only, quiet=True) if not plan.long]
        if left := [plan for plan in plans if plan.case not in done and not parts.rig.lacking(plan)]:
            run = replace(parts.new_run(local, night), is_backfill=True)
            runs.measure(builder, database, local, run, left, parts.logs(night))


def _measured(database: Database, testbed: Testbed, sha: str) -> set[Case]:
    with database.read() as connection:
        stored = [run for run in reading.runs(connection, line=None, sha=sha) if run.testbed == testbed]
    return {result.case for run in stored for result in run.results if result.status is not Status.MISSING}
