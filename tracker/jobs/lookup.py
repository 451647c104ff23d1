"""Find the stored results of a case, or of a commit."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from tracker.analysis import history
from tracker.config.settings import Settings
from tracker.domain.incidents import Incident
from tracker.domain.results import Result, Run
from tracker.errors import TrackerError, suggest
from tracker.jobs import analysing
from tracker.jobs.globs import name_matches, no_such_case
from tracker.jobs.reporting import choose
from tracker.measure.git import Repository
from tracker.store import findings, reading
from tracker.store.database import Database


def case_history(
    database: Database, settings: Settings, pattern: str, metrics: Sequence[str], branch: str | None
) -> list[Run]:
    """The runs that hold such a case, in the order of their commits, with only those cases and metrics."""
    line = choose(database, None, branch)[1] if branch else None
    names: set[str] = set()

    def wanted(name: str) -> bool:
        names.add(name)
        return name_matches(name, [pattern, settings.aliases.get(pattern, pattern)])

    with database.read() as connection:
        line = next(iter(reading.lines(connection)), "") if line is None else line
        stored = reading.runs(connection, line=line, only=wanted, aliases=settings.aliases)
        runs = history.in_order([run for run in history.latest_attempts(stored) if run.results])
    if not runs:
        hint = "Try --branch." if any(map(wanted, list(names))) else no_such_case(pattern, names)
        raise TrackerError(f"{database.path} has no results for '{pattern}'. {hint}")
    known = {point.metric.name for run in runs for result in run.results for point in result.points}
    for name in set(metrics) - known:
        raise TrackerError(f"'{pattern}' has no metric '{name}'. {suggest(name, known)}")

    def narrowed(result: Result) -> Result:
        return replace(
            result, points=tuple(p for p in result.points if not metrics or p.metric.name in metrics)
        )

    return [replace(run, results=tuple(map(narrowed, run.results))) for run in runs]


def commit_runs(database: Database, settings: Settings, ref: str, only: Sequence[str]) -> list[Run]:
    """`ref` is a stored commit, or else any name that the repository knows."""
    with database.read() as connection:
        sha = reading.stored_sha(connection, ref) or reading.stored_sha(connection, ref.lower())
        if not sha and settings.repo and (full := Repository.open(settings.repo).find(ref)):
            sha = reading.stored_sha(connection, full)
        if not sha:
            fix = "Give at least 7 digits of a measured commit, or --repo to use a branch or tag."
            raise TrackerError(f"{database.path} has no results for '{ref}'. {fix}")
        runs = list(
            history.latest_attempts(reading.runs(connection, line=None, sha=sha, aliases=settings.aliases))
        )
    return [
        replace(run, results=tuple(r for r in run.results if not only or name_matches(r.case.name, only)))
        for run in runs
    ]


def measured_again(database: Database, settings: Settings) -> list[Incident]:
    """The incidents, if any was measured again; if none was, imported history is spared its replay."""
    with database.read() as connection:
        has_findings = bool(findings.filed(connection))
    return analysing.incidents_on(database, settings, date.max) if has_findings else []
