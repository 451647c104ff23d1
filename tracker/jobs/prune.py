"""`tracker prune`: free the disk of old samples, logs and traces. Every point is kept."""

import shutil
from datetime import date, timedelta

from tracker.config.settings import Settings
from tracker.errors import TrackerError
from tracker.store import pruning
from tracker.store.database import Database
from tracker.store.paths import files_folder


def prune(settings: Settings, keep_days: int) -> tuple[int, int]:
    """Returns how many samples, and how many folders of logs and traces, were removed."""
    before, home = settings.today() - timedelta(keep_days), files_folder(settings.db)
    with Database.open(settings.db) as database:
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to prune. Check --db.")
        with database.write() as connection:
            samples = pruning.drop_samples(connection, before)
    # By the names that the tracker gives, since the folder may hold someone else's files too.
    old = [
        folder
        for folder in home.glob("logs/[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]")
        if folder.name < str(before)
    ]
    old += [
        path.parent
        for path in home.glob("traces/*/operators.json")
        if date.fromtimestamp(path.stat().st_mtime) < before
    ]
    for folder in old:
        shutil.rmtree(folder, ignore_errors=True)
    return samples, len(old)
