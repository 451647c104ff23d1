"""From the database to a night's report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker.analysis import history
from tracker.analysis import night as outlook
from tracker.analysis.window import Window
from tracker.config.settings import GITHUB_API, Settings
from tracker.domain.day import Day, Gaps
from tracker.domain.incidents import Incident
from tracker.errors import TrackerError, suggest
from tracker.jobs import analysing
from tracker.jobs.globs import name_matches
from tracker.jobs.progress import Progress
from tracker.report import comment, split
from tracker.report.templates import Templates
from tracker.store import reading
from tracker.store.database import Database

STOPPED_AFTER = timedelta(hours=36)  # a day, and the hours by which a schedule may be late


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


def night_to_check(database: Database, settings: Settings) -> date:
    """The latest night; but today, if the nightly job has stopped running."""
    with database.read() as connection:
        latest = max(reading.nights(connection), default=settings.today())
        started = reading.measured_at(connection, latest)
    return (
        max(latest, settings.today()) if started and datetime.now(UTC) - started > STOPPED_AFTER else latest
    )


def load_day(database: Database, settings: Settings, night: date, line: str) -> Day:
    """As it was known on that night. Another branch has no incidents; it is set against the tracked one."""
    incidents, window = analysing.as_known_on(database, settings, night, line)
    others = [analysing.window_up_to(database, settings, night, "")] if line else []
    return day_of(settings, night, incidents, window, *others)


def day_of(
    settings: Settings, night: date, incidents: Sequence[Incident], window: Window, *others: Window
) -> Day:
    """For another branch, `others` holds the tracked one's window."""
    runs = [run for each in (window, *others) for of_night in each.runs for run in of_night]
    if night not in window.nights:
        window.add(night, [])
    url = settings.repo_url or next(
        (run.revision.repo_url for run in runs[::-1] if run.revision.repo_url), ""
    )
    if not url and settings.github.repository:
        server = os.environ.get(
            "GITHUB_SERVER_URL", "https://github.com" * (settings.github.api_url == GITHUB_API)
        )
        url = server and f"{server}/{settings.github.repository}"
    tonight = tuple(
        replace(run, revision=replace(run.revision, repo_url=run.revision.repo_url or url))
        for run in window.tonight
    )
    return Day(
        night=night,
        runs=tonight,
        previous=history.previous_points(window, *others),
        trends={} if others else outlook.trends(window, incidents),
        incidents=tuple(incidents),
        derived=tuple(outlook.derived(tonight)),
        gaps=Gaps() if others else outlook.gaps(window),
        repo_url=url,
        site_url=settings.site_url or "",
    )


def mentions(day: Day, settings: Settings) -> dict[int, list[str]]:
    """For each incident that opened on this night, its owners."""
    return {
        incident.id: sorted(
            {
                owner.removeprefix("@")
                for pattern, owners in settings.owners.items()
                for owner in owners
                if any(name_matches(member.case, [pattern]) for member in incident.members)
            }
        )
        for incident in day.incidents
        if incident.confirmed_on == day.night and incident.state == "open" and incident.kind != "improvement"
    }


def render(day: Day, settings: Settings) -> str:
    return comment.render(day, templates_for(settings), mentions(day, settings))


def write_step_summary(markdown: str, progress: Progress) -> None:
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    first, *rest = split.split(markdown, split.SUMMARY_BYTES)
    try:
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(first + "\n\n…\n" * bool(rest))
    except OSError as error:
        progress.note(f"The step summary could not be written to {path}: {error.strerror}.")
