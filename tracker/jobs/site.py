"""`tracker site`: write the dashboard into a folder, beside whatever else is there."""

import errno
import gc
import secrets
import shutil
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from tracker.analysis.series import RECENT
from tracker.config.settings import LANGUAGES, Settings
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History, lookup, releases
from tracker.measure import locks
from tracker.report.comment import headline
from tracker.report.dashboard import data, files
from tracker.report.phrases import Phrases
from tracker.store import reading


def write_from(settings: Settings, folder: Path, nights: int | None, progress: Progress) -> Path:
    with History.read(settings) as history:
        return write(history, folder, nights, progress)


def write(history: History, folder: Path, nights: int | None, progress: Progress) -> Path:
    """Write each branch's last `nights` nights with results, or all of them. Return the page's path."""
    _check(folder)
    history.choose(None, None)  # It refuses a database with no results.
    database, settings, firsts = history.database, history.settings, _first_nights(history, nights)
    with _collector_paused():
        known = lookup.every_night(history, firsts)
        with database.read() as connection:
            project = settings.project or reading.latest_names(connection)[0]
        languages = [Phrases(lang, settings.templates) for lang in dict.fromkeys([settings.lang, *LANGUAGES])]
        branches = [lookup.branch_name(history.on(line)) for line in firsts]
        names = data.Names(project, branches, releases.tags(history), history.rules.aliases)
        contents = data.files(known, names, languages)
        with locks.held(database.beside(".site.lock"), "writing the dashboard", progress):
            _replace(folder, files.render(contents, secrets.token_hex(4), project, languages[0]))
    return folder / files.PAGE


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which spends a tenth of the time on results that hold no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _first_nights(history: History, count: int | None) -> dict[str, date]:
    """By line, the main one first. A branch that ended before that one's first night is left out."""
    firsts: dict[str, date] = {}
    for branch in history.every_branch():
        nights = branch.nights()
        if nights and (not count or nights[-1] >= firsts.get("", date.min)):
            firsts[branch.line] = _first_night(branch, nights, count)
    return firsts


def _first_night(history: History, tracked: list[date], count: int | None) -> date:
    """The first of the last `count` nights, or an earlier one to show what led to each active incident."""
    if not count:
        return tracked[0]
    first = max(0, len(tracked) - count)
    for incident in headline.active(history.incidents(tracked[-1])):
        for series in incident.current:
            start = (series.good or series.bad).night
            first = min(first, max(0, bisect_left(tracked, start) - RECENT))
    return tracked[first]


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
            if path.parent not in kept:
                path.parent.mkdir(parents=True, exist_ok=True)
            if path.parent.parent == folder / files.FOLDER:  # No page knows this build's own folder yet.
                path.write_bytes(content)
            else:
                partial = path.with_name(f"{path.name}.partial")
                partial.write_bytes(content)
                partial.replace(path)
            kept |= {path, path.parent}
        for old in (folder / files.FOLDER).iterdir():
            if old not in kept and files.OURS.fullmatch(old.name):
                if old.is_dir():
                    shutil.rmtree(old)
                else:
                    old.unlink()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise TrackerError(
            f"{error.filename}: {error.strerror}. Name a folder that you may write to."
        ) from None
