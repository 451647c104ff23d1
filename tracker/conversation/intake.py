"""Read new comments, and carry out at once all that needs no measuring."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from tracker.conversation import commands
from tracker.conversation.commands import Command
from tracker.conversation.nights import Poster
from tracker.domain.decisions import Selector
from tracker.domain.requests import Measurement, Request
from tracker.errors import TrackerError
from tracker.github import comments, pulls
from tracker.github.api import Refused
from tracker.github.comments import Comment
from tracker.github.issues import text_of
from tracker.history.triage import Triage
from tracker.report import decision_text, markdown
from tracker.store import conversation

FIRST_LOOK = timedelta(7)
OVERLAP = timedelta(minutes=5)  # A comment may show in the list a little after its time.


class Declined(Exception):
    """Its text is the answer."""


def answer_key(comment: int) -> str:
    return f"answer {comment}"


@dataclass
class Intake:
    poster: Poster
    _writers: dict[str, bool] = field(default_factory=dict)
    _found: list[Comment] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.issues, self.database, self.say = (
            self.poster.issues,
            self.poster.database,
            self.poster.templates.say,
        )

    def look(self) -> bool:
        """Read the new comments, which needs no lock. Returns whether any has a command left to take."""
        with self.database.read() as connection:
            last = conversation.read_to(connection, self.poster.place)
        self._found = comments.since(self.issues, last - OVERLAP if last else datetime.now(UTC) - FIRST_LOOK)
        if self._untaken():
            return True
        self._mark_read()
        return False

    def take_new(self) -> None:
        """Those that `look` has found, unless another tracker has taken them since."""
        for comment in self._untaken():
            self._take(comment)
        self._mark_read()

    def _untaken(self) -> list[Comment]:
        # A database that was restored from a backup does not know all that has been answered.
        answered = {comment.key for comment in self._found}
        with self.database.read() as connection:
            return [
                comment
                for comment in self._found
                if not comment.key
                and answer_key(comment.id) not in answered
                and commands.lines_in(comment.text)
                and not conversation.has_request(connection, self.poster.place, comment.id)
            ]

    def _mark_read(self) -> None:
        if not self._found:
            return
        place = self.poster.place
        newest = min(max(each.updated_at for each in self._found), datetime.now(UTC))
        with self.database.read() as connection:
            is_new = newest != conversation.read_to(connection, place)
        if is_new:
            self.database.write_soon(lambda connection: conversation.put_read_to(connection, place, newest))

    def _take(self, comment: Comment) -> None:
        """A command's effect, and the record that it was carried out, are stored together or not at all."""
        lines, place = commands.lines_in(comment.text), self.poster.place
        request, where = Request(comment.id, comment.issue, asked_at=comment.created_at), self._where(comment)
        if where is None:
            with self.database.write() as connection:
                return conversation.put_request(connection, place, request, is_closed=True)
        orders = self._orders(comment, lines, where)
        with Triage.open(self.poster.history, comment.author) as triage:
            for order in orders:
                request = self._carried_out(triage, request, order)
            conversation.put_request(triage.connection, place, request)

    def _where(self, comment: Comment) -> str | None:
        """It is None if the comment gets no answer: it is a stranger's, or meant for another database."""
        if comment.author not in self._writers:
            self._writers[comment.author] = self.issues.api.retrying(
                lambda: self.issues.may_write(comment.author)
            )
        if not self._writers[comment.author]:
            return None
        own = self.poster.own_issues()
        if comment.issue in own:
            return "report"
        try:
            issue = self.issues.about(comment.issue)
        except Refused as refusal:
            if refusal.status in (404, 410):
                return None
            raise
        if issue.get("pull_request") is not None:
            return "pull_request"
        if "<!-- tracker:issue " in text_of(issue):
            return None if own else "report"
        return "elsewhere"

    def _orders(
        self, comment: Comment, lines: list[str], where: str
    ) -> list[Command | Measurement | Declined]:
        if comments.may_be_edited(self.issues, comment):  # Any writer can edit anyone's comment.
            return [Declined(self.say("answer.edited"))]
        if len(lines) > commands.MOST:
            return [Declined(self.say("answer.too_many", n=commands.MOST))]
        return [self._order(comment, line, where) for line in lines]

    def _order(self, comment: Comment, line: str, where: str) -> Command | Measurement | Declined:
        try:
            command = commands.read(line)
        except commands.Misspelt as mistake:
            spellings = self.say("comma").join(map(markdown.code, mistake.spellings))
            return Declined(self.say("answer.misspelt", spellings=spellings))
        if where != (belongs := "pull_request" if command.verb == "compare" else "report"):
            return Declined(self.say(f"answer.only_on_{belongs}", verb=command.verb))
        if command.verb != "compare":
            return Measurement(incident=command.number) if command.verb == "bisect" else command
        pull = pulls.as_seen_by(self.issues, comment)
        if pull.is_fork and self.poster.settings.sync:  # This job may push.
            return Declined(self.say("answer.fork_and_sync"))
        if pull.is_fork and not self.poster.settings.github.allow_forks:
            return Declined(self.say("answer.fork"))
        if pull.head is None:
            return Declined(self.say("answer.moved"))
        bases = (f"origin/{pull.base_branch}", pull.base_branch, pull.base_sha)
        return Measurement(head=pull.head, bases=bases, only=command.cases)

    def _carried_out(
        self, triage: Triage, request: Request, order: Command | Measurement | Declined
    ) -> Request:
        if isinstance(order, Measurement):
            return replace(request, waiting=(*request.waiting, order))
        if isinstance(order, Command) and order.verb == "patch":
            return replace(request, patches=(*request.patches, order.number))
        try:
            answer, is_mistake = (
                (str(order), True) if isinstance(order, Declined) else (self._decide(triage, order), False)
            )
        except TrackerError as error:
            answer, is_mistake = self.say("answer.refused", reason=markdown.code(error)), True
        return replace(
            request, answers=(*request.answers, answer), has_mistake=request.has_mistake or is_mistake
        )

    def _decide(self, triage: Triage, command: Command) -> str:
        match command.verb:
            case "accept" | "dismiss" as how:
                if command.is_undo:
                    return self.say("answer.reopened", id=triage.reopen(how, command.number).id)
                number = triage.close(how, command.number, command.note).id
                told = self.say(f"answer.{how}", id=number)
            case "exclude" | "retire" as kind:
                if command.is_undo:
                    return self.say(f"answer.undid_{kind}", id=triage.undo(kind, command.number).id)
                decision, count = triage.decide(
                    kind, Selector(command.night, cases=command.cases), command.note
                )
                number = decision.id
                told = self.say(f"answer.{kind}", n=count, what=decision_text.subject(decision, self.say))
        return self.say(
            "answer.with_undo", text=told, command=markdown.code(f"/tracker {command.verb} --undo {number}")
        )
