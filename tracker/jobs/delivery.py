"""Hand a measured night to its readers: the terminal, the step summary, the issue and their chat."""

import contextlib
import time
from collections.abc import Callable
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.comparison import Comparison
from tracker.domain.progress import Progress
from tracker.domain.results import Run
from tracker.errors import ServiceError
from tracker.history import History
from tracker.jobs import actions_step, report
from tracker.report.comment import split
from tracker.report.comparison import measured

LISTEN_EVERY_S = 60


class Delivery:
    """Create this before measuring, so that a broken template or a missing token shows at once."""

    def __init__(self, settings: Settings, post: bool, progress: Progress, night: date | None = None) -> None:
        self.settings, self.progress, self.night = settings, progress, night
        self.has_recovered = False
        report.templates_for(settings)
        self.issues = None
        self.is_reachable, self.listened_at = True, time.monotonic()
        if post:
            from tracker.conversation import nights  # PyGithub is slow to import

            self.issues = nights.connect(settings)

    def recover(self) -> None:
        """Once for each command, take back from the issue what the database lacks."""
        if self.issues and not self.has_recovered:
            from tracker.jobs import recovery

            recovery.recover(self.settings, self.issues, self.night, self.progress)
            self.has_recovered = True

    def post(self) -> None:
        if self.issues:
            from tracker.conversation import nights

            if self.settings.sync:  # Another runner may have posted meanwhile what it could not push.
                self.has_recovered = False
            try:
                self.recover()
            except ServiceError as fault:
                raise ServiceError(f"Nothing was posted. {fault}\n{nights.KEPT}") from None
            with History.open(self.settings) as history:
                nights.publish(history, self.issues, None, self.progress)

    def respond(self, may_measure: bool) -> int:
        """Returns how many comments were answered."""
        from tracker.jobs.respond import respond

        assert self.issues is not None
        self.recover()
        return respond(self.settings, self.issues, may_measure, self.progress)

    def listen(self, is_first: bool = False) -> None:
        """Answer comments before the night, and now and then during it. A fault must not cost the night."""
        is_due = is_first or (self.listened_at + LISTEN_EVERY_S <= time.monotonic())
        if self.issues and is_due:
            try:
                self.respond(may_measure=is_first)
                self.listened_at = time.monotonic()
            except ServiceError as fault:
                self.listened_at = float("inf")
                self.progress.note(f"Comments could not be answered. {fault}")

    def finish(self, run: Run, show: Callable[[str], None]) -> None:
        from tracker.conversation import chat  # requests is slow to import

        with contextlib.suppress(ServiceError):  # Posting tries again, and raises it.
            if self.is_reachable:
                self.recover()
        with History.open(self.settings) as history:
            history.warn_of_idle_floors()
            night_report = history.on(run.line).night(run.night)
            text = report.render(night_report, self.settings)
            show(text)
            actions_step.leave_night(night_report, text, self.progress)
            if chats := chat.connect():
                chat.announce(chats, history, night_report, self.progress)
        self.post()

    def comparison(self, found: Comparison, pull_request: int | None) -> None:
        text = measured.as_comment(found, report.templates_for(self.settings), pull_request is not None)
        actions_step.leave_comparison(found, text, self.progress)
        if self.issues and pull_request:
            from tracker.github import pulls

            address = self.issues.put_comments(pull_request, pulls.comment_key(found.part), split.split(text))
            self.progress.note(f"Posted: {address}")

    def post_if_possible(self) -> None:
        """After one fault, leave posting to `finish`, so that retries do not use up the search's budget."""
        try:
            if self.is_reachable:
                self.post()
        except ServiceError as fault:
            self.is_reachable = False
            self.progress.note(str(fault))
