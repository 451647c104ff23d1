"""Hand a measured night to its readers: the terminal, the step summary and the issue."""

from collections.abc import Callable

from tracker.config.settings import Settings
from tracker.domain.results import Run
from tracker.jobs import reporting
from tracker.jobs.progress import Progress
from tracker.store.database import Database


class Delivery:
    """Made before measuring, so that a broken template or a missing token is not found hours later."""

    def __init__(self, settings: Settings, post: bool, progress: Progress) -> None:
        self.settings, self.progress = settings, progress
        reporting.templates_for(settings)
        self.board = None
        if post:
            from tracker.jobs import publishing  # PyGithub is slow to import

            self.board = publishing.connect(settings)

    def post(self) -> None:
        if self.board:
            from tracker.jobs import publishing

            with Database.open(self.settings.db) as database:
                publishing.publish(database, self.settings, self.board, None, self.progress)

    def finish(self, run: Run, show: Callable[[str], None]) -> None:
        with Database.open(self.settings.db) as database:
            day = reporting.load_day(database, self.settings, run.night, run.line)
        report = reporting.render(day, self.settings)
        show(report)
        reporting.write_step_summary(report, self.progress)
        self.post()
