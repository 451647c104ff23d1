"""`tracker backfill`."""

from collections.abc import Callable, Sequence

from tracker.context import Context
from tracker.errors import TrackerError
from tracker.history import History, project, releases
from tracker.investigate.backfill import points, steps
from tracker.jobs.delivery import Delivery
from tracker.jobs.report import templates_for
from tracker.measure.revisions.git import Repository
from tracker.report.comparison import summary
from tracker.store.database import Database


def backfill(
    context: Context,
    delivery: Delivery,
    ends: tuple[str, str],
    count: int,
    only: Sequence[str],
    show: Callable[[str], None],
) -> None:
    settings = context.settings
    if settings.repo is None:
        raise TrackerError("A backfill needs a repository. Add --repo DIR, or `repo: .` to tracker.yaml.")
    repository = Repository.open(settings.repo)
    first, last = (repository.revision(ref).sha for ref in ends)
    if first == last:
        raise TrackerError(f"--from and --to are the same commit, {first[:7]}. Name an older one as --from.")
    chosen = points.spread(repository.first_parent_range(first, last), count)
    with Database.open(settings.db) as database:
        project.check(database, settings)
    delivery.recover()
    points.measure(context, repository, chosen, only)
    with History.open(settings) as history:
        others = (
            steps.find_commits(history, context, [each.sha for each in chosen])
            if settings.search_budget_s
            else []
        )
        text = summary.render(releases.summary(history, *ends, only), templates_for(settings), others)
        show(text)
        if delivery.issues:
            from tracker.conversation.nights import Poster  # PyGithub is slow to import

            context.progress.note(f"Posted: {Poster(history, delivery.issues).post_note('backfill', text)}")
