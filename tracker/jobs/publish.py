"""`tracker publish`."""

from datetime import date

from tracker.config.settings import Settings
from tracker.conversation.nights import connect, publish
from tracker.domain.progress import Progress
from tracker.history import History, storage
from tracker.jobs.recovery import recover
from tracker.store import outbox


def publish_due(settings: Settings, night: date | None, branch: str | None, progress: Progress) -> None:
    issues = connect(settings)
    with storage.for_reading(settings) as database, database.read() as connection:
        will_post = database.exists and bool(night or branch or outbox.due(connection))
    if will_post:
        recover(settings, issues, night, progress)
    with History.open(settings) as history:
        only = history.choose(night, branch) if night or branch else None
        if not publish(history, issues, only, progress):
            progress.note(
                f"Nothing in {history.database.path} is due. "
                "--date posts a night that was imported or sent before."
            )
