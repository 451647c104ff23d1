"""A database holds one project. Another's figures would be judged against its baselines.

A name proves little, since folders get renamed and many are called `repo`. A shared commit proves it.
"""

from collections.abc import Sequence

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import SUITE_COMMIT, Run
from tracker.errors import TrackerError
from tracker.measure.revisions import suite_files
from tracker.measure.revisions.git import Repository
from tracker.store import reading, recording
from tracker.store.database import Database


def check(database: Database, settings: Settings) -> None:
    """Refuse another project than the database has measured."""
    with database.read() as connection:
        runs = [run for run in reading.run_headers(connection, line=None).values() if run.tracker_version]
        last = next((run for run in reversed(runs) if run.project), None)
        if last is None or settings.project == last.project:
            return
        commits = [sha for run in runs for sha in (run.revision.sha, run.environment.get(SUITE_COMMIT, ""))]
        first_commit, repository = reading.first_commit(connection), repository_of(settings)
        if repository and repository.first_parent_links([*commits, first_commit or ""]):
            return
        if repository and settings.repo:
            is_another = _is_another_repository(repository, settings, last, first_commit is not None)
        elif last.revision.position is None:  # It tracks torch's wheels too, with any number of suites.
            stored = list(reading.runs(connection, last.night, last.night))
            is_another = bool(first_commit and repository and _has_their_cases(repository, settings, stored))
        else:
            is_another = True
    if is_another:
        raise TrackerError(
            f"{database.path}: holds another project, {last.project}. Give this one a database of its own, "
            f"with --db or `db` in tracker.yaml. If they are one, set `project: {last.project}`."
        )


def remember(database: Database, settings: Settings) -> None:
    """The first commit outlasts a force-push that replaces all that were measured."""
    repository = repository_of(settings)
    with database.read() as connection:
        known = reading.first_commit(connection)
    if repository and (first_commit := repository.first_commit()) and first_commit != known:
        database.write_soon(lambda connection: recording.put_first_commit(connection, first_commit))


def repository_of(settings: Settings) -> Repository | None:
    return Repository.open(settings.repo) if settings.repo else suite_files.searched(settings.suites)


def _is_another_repository(repository: Repository, settings: Settings, last: Run, knows_start: bool) -> bool:
    """For one that has none of the stored commits. A shallow clone may simply lack them."""
    address, stored = settings.repo_url or repository.web_address(), last.revision.repo_url
    if address and stored:
        return address.lower() != stored.lower()
    return not repository.is_shallow() and (knows_start or repository.name() != last.project)


def _has_their_cases(repository: Repository, settings: Settings, runs: Sequence[Run]) -> bool:
    """Whether an unrelated repository's suites would go on with the series of these runs."""
    theirs = {each.case for run in runs if SUITE_COMMIT in run.environment for each in run.results}
    plans = selection.load_plans(settings.suites, (), None, None, Progress()).every
    return not repository.is_shallow() and any(plan.case in theirs for plan in plans)
