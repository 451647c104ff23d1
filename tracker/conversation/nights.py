"""Post the nights that are due to their months' issues."""

import contextlib
import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.errors import ServiceError, TrackerError
from tracker.github import authors
from tracker.github.api import Api, Refused
from tracker.github.issues import Issue, Issues
from tracker.history import History, releases
from tracker.measure import locks
from tracker.report import incident_text
from tracker.report.comment import comment, headline, split
from tracker.report.comment.incidents import illustrated
from tracker.report.templates import Templates
from tracker.store import conversation, outbox, reading

KEPT = "The results are kept; `tracker publish` sends them."
_UNPUSHED = "<!-- tracker:unpushed "


def connect(settings: Settings) -> Issues:
    """Check the token and the settings. No request is made yet."""
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise TrackerError("GITHUB_TOKEN holds no token. Set it to one that may write issues.")
    if not settings.github.repository:
        raise TrackerError("No repository. Set GITHUB_REPOSITORY, or `github.repository`, to OWNER/NAME.")
    api = Api(settings.github.api_url, token, settings.github.max_wait_s)
    return Issues(api, settings.github.repository, settings.github.author)


def publish(
    history: History,
    issues: Issues,
    only: tuple[date, str] | None,
    progress: Progress,
    edits_only: bool = False,
) -> list[str]:
    """Post what is due, oldest first, or `only` one night and branch. Return the comments' addresses.

    `edits_only` holds back a night that has never been posted, since it may still be running.
    """
    database = history.database
    if not database.exists:
        return []
    with (
        locks.held(database.beside(".lock"), "posting", progress),
        database.on_one_machine("posting", may_go_alone=True),
    ):
        for branch in history.every_branch():
            branch.catch_up()  # What it finds may make a night due.
        with database.write() as connection:
            if only:
                outbox.mark_due(connection, *only)
            due = [each for each in outbox.due(connection) if only in (None, (each.night, each.line))]
        due = [each for each in due if each.was_sent or not edits_only]
        poster = Poster(history, issues)
        addresses, faults = [], []
        for each in due:
            try:
                addresses.append(poster.post(each))
                progress.note(f"Posted {each.night}: {addresses[-1]}")
            except ServiceError as fault:
                faults.append(f"{each.night} was not posted. {fault}")
                # Last month's locked issue must not hold back this month's reports.
                if not isinstance(fault, Refused) or fault.status == 401:
                    break
    if faults:
        raise ServiceError("\n".join([*faults, KEPT]))
    return addresses


class Poster:
    """Posts nights, and remembers in the database where and as whom it has posted."""

    def __init__(self, history: History, issues: Issues) -> None:
        self.history = history
        self.database = history.database
        self.settings = history.settings
        self.issues = issues
        self.templates = Templates(self.settings.lang, self.settings.templates)
        self.place = f"{self.settings.github.api_url}/{self.settings.github.repository}"
        with self.database.read() as connection:
            issues.last_author = conversation.author(connection, self.place)

    def post(self, due: outbox.Due) -> str:
        night_report = self._with_retractions(self.history.on(due.line).night(due.night))
        key = _comment_key(due.night, due.line)
        mentions = headline.mentions(night_report, self.settings.owners)
        # An edit notifies nobody, so an incident that the first post lacked gets a comment of its own.
        with self.database.write() as connection:
            first = conversation.in_first_post(connection, self.place, key, list(mentions))
        first_mentions = {number: owners for number, owners in mentions.items() if number in first}
        late_mentions = {number: owners for number, owners in mentions.items() if number not in first}
        whole = comment.render(night_report, self.templates, first_mentions)
        self.database.push()  # The numbers that it gives out must stay.
        if writer := self.database.alone_as:
            whole += f"\n\n{self.templates.say('unpushed')}\n\n{_UNPUSHED}{writer} -->"
        parts = split.split(whole, lead=self.templates.say("continued", night=due.night))
        issue = self._issue(night_report, due.night)
        is_latest = self._is_latest_of_month(due)
        try:
            number = self.issues.ensure_issue(issue)
            self.remember_issue(issue, number)
            address = self.issues.put_comments(number, key, parts)
            self._announce_late(number, key, night_report, late_mentions)
            self._retract(number, key, night_report)
            if self.settings.github.mention_author:
                self._tell_authors(number, night_report)
                self._tell_pull_requests(number, night_report)
            if is_latest:
                self.issues.put_body(number, issue)
        finally:
            if self.issues.last_author:
                with self.database.write() as connection:
                    conversation.put_author(connection, self.place, self.issues.last_author)
        with self.database.write() as connection:
            outbox.mark_sent(connection, due)
        return address

    def issue_of(self, month: date, line: str, project: str, main: str) -> Issue:
        """It has no body. `project` and `main` are the names that the runs of the main branch have."""
        pattern, (project, branch) = self.settings.github.issue_title, self._names(line, project, main)
        title = comment.issue_title(pattern, month, project, branch)
        if line and title == comment.issue_title(pattern, month, project, ""):
            title = f"{title} ({line})"  # Each branch needs an issue of its own for its incidents.
        with self.database.read() as connection:
            number = conversation.issues(connection, self.place).get(title)
        return Issue(title, "", month, self.settings.github.labels, number)

    def remember_issue(self, issue: Issue, number: int) -> None:
        with self.database.write() as connection:
            conversation.put_issue(connection, self.place, issue.title, number)

    def posted_nights(self, number: int, line: str) -> dict[date, list[str]]:
        """The parts of each night's comment on an issue, as the server has them."""
        found: dict[date, list[str]] = {}
        for body in self.issues.comments(number)[0]:
            marker = re.search(r"<!-- tracker:comment ((\d{4}-\d\d-\d\d).*) part \d+ -->\Z", body)
            if marker and marker[1] == _comment_key(night := date.fromisoformat(marker[2]), line):
                found.setdefault(night, []).append(body)
        return found

    def was_never_pushed(self, parts: Sequence[str]) -> bool:
        """Whether a night's comment comes from a copy of the database that could not be pushed."""
        writers = re.findall(rf"^{_UNPUSHED}(\w+) -->$", "\n".join(parts), re.MULTILINE)
        return any(writer != self.database.alone_as for writer in writers)

    def own_issues(self) -> set[int]:
        with self.database.read() as connection:
            return set(conversation.issues(connection, self.place).values())

    def refresh(self, commented_on: Collection[int]) -> None:
        """Show what is open now in each branch's newest issue, and in those that were commented on."""
        for branch in self.history.every_branch():
            nights = branch.nights()
            months = sorted({night.replace(day=1) for night in nights})
            with self.database.read() as connection:
                names = reading.latest_names(connection)
            posted = {n: month for month in months if (n := self.issue_of(month, branch.line, *names).number)}
            due = [n for n in posted if n in commented_on or posted[n] == max(posted.values())]
            night_report = branch.night(nights[-1]) if due else None
            for number in due:
                assert night_report is not None
                self.issues.put_body(number, self._issue(night_report, posted[number]))

    def post_note(self, key: str, text: str) -> str:
        """A comment that belongs to no night goes on the present month's issue."""
        issue = self._issue(self.history.night(self.history.nights()[-1]), self.settings.today())
        number = self.issues.ensure_issue(issue)
        self.remember_issue(issue, number)
        self.issues.put_body(number, issue)
        return self.issues.put_comments(number, key, split.split(text))

    def _tell_authors(self, number: int, night_report: NightReport) -> None:
        """A culprit is mostly found after its incident was posted, and an edit would notify nobody."""
        for incident in headline.active(night_report.incidents):
            finding = incident.finding
            for culprit in finding.culprits if finding and finding.settled_on == night_report.night else ():
                with self.database.read() as connection:
                    was_told = conversation.was_told(connection, self.place, incident.id, culprit.sha)
                if not was_told and (login := authors.of(self.issues, culprit.sha)):
                    text = incident_text.to_author(
                        incident, culprit, login, night_report.repo_url, self.templates.say
                    )
                    self.issues.put_comments(number, f"author {incident.id} {culprit.sha}", [text])
                    with self.database.write() as connection:
                        conversation.put_told(connection, self.place, incident.id, culprit.sha, login)

    def _tell_pull_requests(self, number: int, night_report: NightReport) -> None:
        """A culprit's pull request gets one comment. It is edited when the lines or the patch are found."""
        for incident in headline.active(night_report.incidents):
            finding = incident.finding
            if finding is None or not (finding.settled_on == night_report.night or finding.narrowed):
                continue
            key, say = f"culprit {incident.id} {incident.bad.sha}", self.templates.say
            text = incident_text.for_culprits_request(incident, number, night_report.repo_url, say)
            for pull in {authors.pull_request_of(self.issues, each.sha) for each in finding.culprits} - {0}:
                with contextlib.suppress(Refused):  # A locked pull request must not hold back the report.
                    if finding.settled_on == night_report.night:
                        self.issues.put_comments(pull, key, [text])
                    else:
                        self.issues.amend_comment(pull, key, text)

    def branch_of(self, line: str) -> str:
        with self.database.read() as connection:
            names = reading.latest_names(connection)
        return self._names(line, *names)[1]

    def _with_retractions(self, night_report: NightReport) -> NightReport:
        """Add the night's incidents that were withdrawn later, so that its comment can say so."""
        announced = {
            each.id
            for each in night_report.incidents
            if each.is_active and night_report.night in (each.opened_on, each.confirmed_on)
        }
        now = self.history.on(night_report.line).incidents() if announced else []
        retracted = tuple(each for each in now if each.id in announced and each.is_retracted)
        return replace(night_report, retracted=retracted)

    def _announce_late(
        self, number: int, key: str, night_report: NightReport, late: headline.Mentions
    ) -> None:
        retracted = {each.id for each in night_report.retracted}
        for incident in night_report.incidents:
            if incident.id in late and incident.id not in retracted:
                [paragraph] = illustrated(night_report, [incident], self.templates.say, late)
                text = self.templates.render("incident.md.j2", night=night_report.night, paragraph=paragraph)
                self.issues.put_comments(number, f"{key} incident {incident.id}", [text])

    def _retract(self, number: int, key: str, night_report: NightReport) -> None:
        """Rewrite the comments that announced late incidents which have since been withdrawn or refuted."""
        same_night = [
            each
            for each in night_report.incidents
            if each.confirmed_on == night_report.night and (each.is_retracted or each.ending == "refuted")
        ]
        for incident in (*night_report.retracted, *same_night):
            paragraph = incident_text.retraction(incident, self.templates.say)
            text = self.templates.render("incident.md.j2", night=night_report.night, paragraph=paragraph)
            self.issues.amend_comment(number, f"{key} incident {incident.id}", text)

    def _issue(self, night_report: NightReport, day: date) -> Issue:
        """The issue of that day's month, for the report's branch and with its incidents."""
        with self.database.read() as connection:
            names = reading.latest_names(connection)
        issue = self.issue_of(day.replace(day=1), night_report.line, *names)
        project, branch = self._names(night_report.line, *names)
        summary = releases.of_month(self.history.on(night_report.line), issue.month, night_report.night)
        body = comment.issue_body(night_report, summary, self.templates, project, branch, issue.month)
        return replace(issue, body=body)

    def _names(self, line: str, project: str, main: str) -> tuple[str, str]:
        settings = self.settings
        with self.database.read() as connection:
            is_another = bool(reading.line_of(connection, settings.branch))
        return (
            settings.project or project or str(settings.github.repository).rpartition("/")[2],
            line or (None if is_another else settings.branch) or main or "main",
        )

    def _is_latest_of_month(self, due: outbox.Due) -> bool:
        """The issue's body shows the incidents of the month's latest night."""
        later = [night for night in self.history.on(due.line).nights() if night > due.night]
        return all(night.replace(day=1) != due.night.replace(day=1) for night in later)


def _comment_key(night: date, line: str) -> str:
    """The name of a night's comment in its hidden marker."""
    return f"{night} {hashlib.sha256(line.encode()).hexdigest()[:8]}" if line else str(night)
