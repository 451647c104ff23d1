"""`tracker backup`."""

from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import storage


def back_up(settings: Settings, target: Path, progress: Progress) -> None:
    with storage.for_reading(settings) as database:
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to back up. Check --db.")
        database.back_up(target)
    progress.note(f"Copied {database.path} to {target}.")
