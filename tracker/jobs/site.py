"""Write the dashboard into a folder, beside whatever else is there."""

import errno
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from tracker.analysis import archive, history
from tracker.analysis.window import NIGHTS, Window
from tracker.config.settings import LANGUAGES, Settings
from tracker.errors import TrackerError
from tracker.jobs import analysing, locks, reporting
from tracker.jobs.progress import Progress
from tracker.report.phrases import Phrases
from tracker.report.site import data, files
from tracker.store import reading
from tracker.store.database import Database


def write(
    database: Database, settings: Settings, folder: Path, nights: int | None, progress: Progress
) -> Path:
    """Of the last `nights` nights with results, or all. Returns the page."""
    _check(folder)
    latest, line = reporting.choose(database, None, None)
    with database.read() as connection:
        tracked, (project, _) = reading.nights(connection), reading.latest_names(connection)
    if not tracked:
        raise TrackerError(
            f"{database.path}: holds only branch '{line}'; the dashboard shows the tracked branch. "
            "Run `tracker nightly` on that, or set `branch` in tracker.yaml."
        )
    first = tracked[-nights:][0] if nights else tracked[0]
    with analysing.collector_paused():
        incidents = analysing.incidents_on(database, settings, tracked[-1])
        shown = [each for each in incidents if each.is_active or (each.closed_on or latest) >= first]
        recent, window = tracked[-NIGHTS:][0], Window()
        with database.read() as connection:
            stored = reading.runs(connection, min(first, recent), line=None, aliases=settings.aliases)
            runs = list(history.latest_attempts(stored))
        for night, own in groupby(
            (run for run in runs if run.tracked and run.night >= recent), lambda run: run.night
        ):
            window.add(night, list(own))
        day = replace(reporting.day_of(settings, tracked[-1], incidents, window), incidents=tuple(shown))
        everything = archive.build(
            [run for run in runs if run.night >= first], incidents, settings.default_floors()
        )
        languages = [Phrases(lang, settings.templates) for lang in dict.fromkeys([settings.lang, *LANGUAGES])]
        project = settings.project or project
        contents = data.files(everything, day, project, languages)
        with locks.held(database.beside(".site.lock"), "writing the dashboard", progress):
            _replace(folder, files.render(contents, secrets.token_hex(4), project, languages[0]))
    return folder / files.PAGE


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
