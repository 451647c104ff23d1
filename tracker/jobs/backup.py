"""`tracker backup`."""

from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import storage
from tracker.store.database import Database


def back_up(settings: Settings, target: Path, progress: Progress, or_empty: bool = False) -> None:
    with storage.for_reading(settings) as database:
        if or_empty and not database.exists and not target.exists():
            with Database.open(str(target), create=True):
                progress.note(f"There is no database yet, so {target} is an empty one.")
            return
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to back up. Check --db.")
        database.back_up(target)
    progress.note(f"Copied {database.path} to {target}.")
