"""`tracker prune`: free the disk of old samples, logs and traces. Every point is kept."""

import contextlib
import shutil
from datetime import date, timedelta
from pathlib import Path

from tracker.config.settings import Settings
from tracker.errors import TrackerError
from tracker.store import paths, pruning
from tracker.store.database import Database


def prune(settings: Settings, keep_days: int) -> tuple[int, int]:
    """Returns how many samples, and how many folders of logs and traces, were removed."""
    before, home = settings.today() - timedelta(keep_days), paths.files_folder(settings.db)
    with Database.open(settings.db) as database:
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to prune. Check --db.")
        with database.write() as connection:
            samples = pruning.drop_samples(connection, before)
    # Earlier releases did not say whose a log or a trace is. It is this database's if there is no other.
    is_alone, own = not paths.has_neighbours(settings.db), paths.own_folder(settings.db)
    removed = 0
    # Only the names that the tracker gives are matched, since the folder may hold someone else's files too.
    for day in home.glob("logs/[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"):
        if day.name < str(before) and day.is_dir():
            ours = [
                p for p in day.iterdir() if p.name == own or (is_alone and not p.name.startswith(paths.OWNED))
            ]
            for path in ours:
                _remove(path)
            with contextlib.suppress(OSError):  # It still holds another database's logs.
                day.rmdir()
            if ours:
                removed += 1
    profiles = list(paths.traces_folder(settings.db).glob("*/operators.json"))
    if is_alone:
        profiles += home.glob("traces/*/operators.json")
    for profile in profiles:
        if date.fromtimestamp(profile.stat().st_mtime) < before:
            _remove(profile.parent)
            removed += 1
    return samples, removed


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
