"""From the database to a night's report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from tracker.analysis import history
from tracker.config.settings import Settings
from tracker.domain.day import Day
from tracker.domain.results import Result, Run
from tracker.errors import TrackerError, suggest
from tracker.jobs.globs import name_matches, no_such_case
from tracker.jobs.progress import Progress
from tracker.report import split
from tracker.report.templates import Templates
from tracker.store import reading
from tracker.store.database import Database

LOOK_BACK_NIGHTS = 45  # far enough for a weekly case that has missed a few turns


def templates_for(settings: Settings) -> Templates:
    return Templates(settings.lang, settings.templates)


def choose(database: Database, night: date | None, branch: str | None) -> tuple[date, str]:
    """The night and line to report: by default the latest night, on the tracked branch if it ran then."""
    with database.read() as connection:
        lines = reading.lines(connection)
        if not lines:
            raise TrackerError(f"{database.path}: holds no results. Run `tracker nightly`, or check --db.")
        tracked = reading.latest_names(connection)[1]
        if branch is not None and branch not in (*lines, tracked):
            raise TrackerError(
                f"No results for branch '{branch}'. {suggest(branch, filter(None, [tracked, *lines]))}"
            )
        line = None if branch is None else branch if branch in lines else ""
        nights = reading.nights(connection, line)
        night = night or nights[-1]
        if night < nights[0]:
            raise TrackerError(f"No results for {night}: the first night is {nights[0]}.")
        return night, next(iter(reading.lines(connection, night)), "") if line is None else line


def load_day(database: Database, settings: Settings, night: date, line: str) -> Day:
    """As it was known on that night. Another branch is compared with the tracked one as well as itself."""
    with database.read() as connection:
        known = [each for each in reading.nights(connection, None) if each <= night][-LOOK_BACK_NIGHTS:]
        runs = [
            run
            for each in {"", line}
            for run in history.latest_attempts(
                reading.runs(connection, min(known, default=night), night, each, aliases=settings.aliases)
            )
        ]
    tonight = tuple(run for run in runs if run.night == night and run.line == line)
    return Day(night, tonight, history.previous_points(tonight, runs))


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


def write_step_summary(markdown: str, progress: Progress) -> None:
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    first, *rest = split.split(markdown, split.SUMMARY_BYTES)
    try:
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(first + "\n\n…\n" * bool(rest))
    except OSError as error:
        progress.note(f"The step summary could not be written to {path}: {error.strerror}.")
