"""Hand a measured night to its readers: the terminal, the step summary and the issue."""

from collections.abc import Callable, Sequence

from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.comparison import Comparison
from tracker.domain.progress import Progress
from tracker.domain.results import Run
from tracker.errors import ServiceError
from tracker.history import History
from tracker.investigate import investigation
from tracker.jobs import report
from tracker.report.comment import split
from tracker.report.comparison import measured


class Delivery:
    """Create this before measuring, so that a broken template or a missing token shows at once."""

    def __init__(self, settings: Settings, post: bool, progress: Progress) -> None:
        self.settings, self.progress = settings, progress
        report.templates_for(settings)
        self.issues = None
        self.is_reachable = True
        if post:
            from tracker.jobs import publish  # PyGithub is slow to import

            self.issues = publish.connect(settings)

    def post(self) -> None:
        if self.issues:
            from tracker.jobs import publish

            with History.open(self.settings) as history:
                publish.publish(history, self.issues, None, self.progress)

    def finish(self, run: Run, show: Callable[[str], None]) -> None:
        with History.open(self.settings) as history:
            night_report = history.night(run.night, run.line)
        text = report.render(night_report, self.settings)
        show(text)
        report.write_step_summary(text, self.progress)
        self.post()

    def comparison(self, found: Comparison, pull_request: int | None) -> None:
        text = measured.as_comment(found, report.templates_for(self.settings))
        report.write_step_summary(text, self.progress)
        if self.issues and pull_request:
            address = self.issues.put_comments(pull_request, "comparison", split.split(text))
            self.progress.note(f"Posted: {address}")

    def investigate(self, context: Context, run: Run, cases: Sequence[str]) -> None:
        """Post the tables first, then each finding as it is made, so that a long search delays nothing."""
        with History.open(self.settings) as history:
            if incidents := investigation.unsettled(history, run, cases):
                self._post_if_possible()
                for _ in investigation.investigate(history, context, run.night, incidents):
                    self._post_if_possible()

    def _post_if_possible(self) -> None:
        """After one fault, leave posting to `finish`, so that retries do not use up the search's budget."""
        try:
            if self.is_reachable:
                self.post()
        except ServiceError as fault:
            self.is_reachable = False
            self.progress.note(str(fault))
