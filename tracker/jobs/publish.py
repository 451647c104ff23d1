"""`tracker publish`."""

from datetime import date

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.history import History
from tracker.posting.nights import connect, publish


def publish_due(settings: Settings, night: date | None, branch: str | None, progress: Progress) -> None:
    issues = connect(settings)
    with History.open(settings) as history:
        only = history.choose(night, branch) if night or branch else None
        if not publish(history, issues, only, progress):
            progress.note(
                f"Nothing in {history.database.path} is due. "
                "--date posts a night that was imported or sent before."
            )
