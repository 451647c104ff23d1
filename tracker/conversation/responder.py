"""One round of reading commands, carrying them out and answering. Any step can be repeated after a crash."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from tracker.conversation import measuring, nights, patches
from tracker.conversation.intake import Declined, Intake, answer_key
from tracker.domain.progress import Progress
from tracker.domain.requests import Request
from tracker.errors import TrackerError
from tracker.github import comments
from tracker.github.api import Passing, Refused
from tracker.measure import ci_job, locks
from tracker.report import markdown
from tracker.store import conversation

QUEUED_FOR = timedelta(hours=24)  # GitHub then drops a job that no runner has taken.


@dataclass
class Responder:
    poster: nights.Poster
    measurer: measuring.Measurer
    progress: Progress

    def respond(self, may_measure: bool) -> int:
        """Returns how many comments were answered. What needs no measuring never waits for the machine."""
        intake = Intake(self.poster)
        if not intake.look() and not self._unanswered():
            return 0
        with self._alone("answering comments", ".respond.lock"):
            intake.take_new()
            self._open_patches()
            answered = self._answer()
        if may_measure and self._next_to_measure():
            with self._alone("measuring for a comment", ".requests.lock", is_long=True):
                while request := self._next_to_measure():
                    self._put(self._measured(request))
                    with self._alone("answering comments", ".respond.lock"):
                        answered += self._answer()
        return answered

    def _open_patches(self) -> None:
        """In Actions, only the job that the comment has started may write contents."""
        for request in self._unanswered():
            while request.patches and not _own_job_may_come(request):
                number, *rest = request.patches
                opening = partial(patches.open_draft, self.poster, number, request.issue)
                request = replace(self._with_answer(request, opening), patches=tuple(rest))
                self._put(request)

    def _next_to_measure(self) -> Request | None:
        """A job's clone lacks what was pushed after its checkout, and git gets no token to fetch that.

        Such a request is left for a later job, whose checkout has the commit.
        """
        for request in self._unanswered():
            if request.waiting and (
                not _own_job_may_come(request)
                or measuring.has_commit(self.poster, request.issue, request.waiting[0])
            ):
                return request
        return None

    def _measured(self, request: Request) -> Request:
        wanted, *rest = request.waiting
        if wanted.head:
            command = partial(measuring.compare, self.poster, request.issue, wanted, self.measurer)
        else:
            command = partial(measuring.bisect, self.poster, wanted, self.measurer)
        return replace(self._with_answer(request, command), waiting=tuple(rest))

    def _with_answer(self, request: Request, command: Callable[[], str]) -> Request:
        try:
            return replace(request, answers=(*request.answers, command()))
        except Passing:
            raise
        except Declined as declined:
            answer = str(declined)
        except TrackerError as error:
            answer = self.poster.templates.say("answer.refused", reason=markdown.code(error))
        return replace(request, answers=(*request.answers, answer), has_mistake=True)

    def _answer(self) -> int:
        self.poster.database.push()  # A comment that has its answer is never read again.
        issues, every = self.poster.issues, self._unanswered()
        for request in every:
            with self._unless_refused():
                comments.react(issues, request.comment, _reaction(request))
            with self._unless_refused():
                if request.is_ready:
                    issues.put_comments(
                        request.issue, answer_key(request.comment), ["\n\n".join(request.answers)]
                    )
        ready = [request for request in every if request.is_ready]
        if any(request.answers for request in every):
            with self._unless_refused():
                self.poster.refresh({request.issue for request in every})
        for request in ready:
            self._put(request, is_closed=True)
        if ready:
            nights.publish(self.poster.history, issues, None, self.progress, edits_only=True)
        return len(ready)

    @contextlib.contextmanager
    def _unless_refused(self) -> Iterator[None]:
        """A locked issue or a deleted comment must not hold up every later command."""
        try:
            yield
        except Refused as refusal:
            if refusal.status == 401:
                raise
            self.progress.note(str(refusal))

    @contextlib.contextmanager
    def _alone(self, doing: str, suffix: str, is_long: bool = False) -> Iterator[None]:
        database = self.poster.database
        with (
            locks.held(database.beside(suffix), doing, self.progress),
            database.on_one_machine(doing, is_long),
        ):
            yield

    def _unanswered(self) -> list[Request]:
        with self.poster.database.read() as connection:
            return conversation.unanswered(connection, self.poster.place)

    def _put(self, request: Request, is_closed: bool = False) -> None:
        with self.poster.database.write() as connection:
            conversation.put_request(connection, self.poster.place, request, is_closed)


def _reaction(request: Request) -> comments.Reaction:
    if not request.is_ready:
        return "eyes"
    return "confused" if request.has_mistake else "+1"


def _own_job_may_come(request: Request) -> bool:
    """Whether the comment can still expect the job of Actions that it has started.

    It is False in that job itself, and outside Actions, where no later job brings a newer clone.
    """
    event = ci_job.event()
    if event is None or (event.get("comment") or {}).get("id") == request.comment:
        return False
    return request.asked_at is not None and datetime.now(UTC) - request.asked_at < QUEUED_FOR
