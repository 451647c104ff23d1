"""`tracker prune`: free the disk of old samples, curves, logs and traces. Every point is kept."""

import contextlib
import shutil
from datetime import date, timedelta

from tracker.analysis.series import WINDOW_NIGHTS
from tracker.config.settings import Settings
from tracker.errors import TrackerError
from tracker.history import storage
from tracker.store import paths, recording


def prune(settings: Settings, keep_days: int) -> tuple[int, int]:
    """Returns how many samples, and how many folders of logs and traces, were removed.

    It removes only folders that are named after this database. Anything beside them may be the user's.
    """
    before, home = settings.today() - timedelta(keep_days), paths.files_folder(settings.db)
    with storage.for_storing(settings) as database:
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to prune. Check --db.")
        with database.write() as connection:
            samples = recording.drop_samples(connection, before)
            recording.drop_curves(connection, before, kept=WINDOW_NIGHTS)  # A baseline is among those.
    removed = 0
    for day in home.glob("logs/[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"):
        own = day / paths.own_folder(settings.db)
        if day.name < str(before) and own.is_dir():
            shutil.rmtree(own, ignore_errors=True)
            with contextlib.suppress(OSError):  # It holds something else too.
                day.rmdir()
            removed += 1
    for profile in list(paths.traces_folder(settings.db).glob("*/operators.json")):
        if date.fromtimestamp(profile.stat().st_mtime) < before:
            shutil.rmtree(profile.parent, ignore_errors=True)
            removed += 1
    return samples, removed
