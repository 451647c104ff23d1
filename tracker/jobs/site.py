"""Write the dashboard into a folder, beside whatever else is there."""

import errno
import secrets
import shutil
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from tracker.analysis import dashboard, history
from tracker.analysis.shifts import RECENT
from tracker.analysis.window import NIGHTS, Window
from tracker.config.settings import LANGUAGES, Settings
from tracker.domain.incidents import Incident
from tracker.errors import TrackerError
from tracker.jobs import analysing, locks, reporting
from tracker.jobs.progress import Progress
from tracker.report import verdict
from tracker.report.phrases import Phrases
from tracker.report.site import data, files
from tracker.store import reading
from tracker.store.database import Database


def write(
    database: Database, settings: Settings, folder: Path, nights: int | None, progress: Progress
) -> Path:
    """Of the last `nights` nights with results, or all. Returns the page."""
    _check(folder)
    _, line = reporting.choose(database, None, None)
    with database.read() as connection:
        tracked, (project, _) = reading.nights(connection), reading.latest_names(connection)
    if not tracked:
        raise TrackerError(
            f"{database.path}: holds only branch '{line}'; the dashboard shows the tracked branch. "
            "Run `tracker nightly` on that, or set `branch` in tracker.yaml."
        )
    with analysing.collector_paused():
        incidents = analysing.incidents_on(database, settings, tracked[-1])
        first = _first_night(tracked, nights, incidents)
        shown = [each for each in incidents if each.is_active or each.bad.night >= first]
        recent = tracked[-NIGHTS:][0]
        with database.read() as connection:
            stored = reading.runs(connection, min(first, recent), line=None, aliases=settings.aliases)
            runs = list(history.latest_attempts(stored))
        window = Window.of(run for run in runs if run.tracked and run.night >= recent)
        day = replace(reporting.day_of(settings, tracked[-1], incidents, window), incidents=tuple(shown))
        everything = dashboard.build(
            [run for run in runs if run.night >= first], incidents, settings.default_floors()
        )
        languages = [Phrases(lang, settings.templates) for lang in dict.fromkeys([settings.lang, *LANGUAGES])]
        project = settings.project or project
        contents = data.files(everything, day, project, settings.aliases, languages)
        with locks.held(database.beside(".site.lock"), "writing the dashboard", progress):
            _replace(folder, files.render(contents, secrets.token_hex(4), project, languages[0]))
    return folder / files.PAGE


def _first_night(tracked: list[date], count: int | None, incidents: Sequence[Incident]) -> date:
    """Early enough to show what came before every incident that is open."""
    starts = [(m.good or m.bad).night for each in verdict.active(incidents) for m in each.current]
    leads = [tracked[max(0, bisect_left(tracked, night) - RECENT)] for night in starts]
    return min([tracked[-count:][0] if count else tracked[0], *leads])


def _check(folder: Path) -> None:
    page = folder / files.PAGE
    if folder.exists() and not folder.is_dir():
        raise TrackerError(f"{folder}: is a file. Name a folder for the dashboard.")
    if page.exists() and not (page.is_file() and files.SIGNATURE.encode() in page.read_bytes()):
        raise TrackerError(f"{page}: exists, and is no earlier dashboard. Name another folder.")


def _replace(folder: Path, contents: Iterable[tuple[str, bytes]]) -> None:
    """The old dashboard works until the new page takes its place, and only then are its files removed."""
    kept = set()
    try:
        for name, content in contents:
            path = folder / name
            partial = path.with_name(f"{path.name}.partial")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
            partial.replace(path)
            kept |= {path, path.parent}
        for old in (folder / files.FOLDER).iterdir():
            if old not in kept and files.OURS.fullmatch(old.name):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise TrackerError(
            f"{error.filename}: {error.strerror}. Name a folder that you may write to."
        ) from None
