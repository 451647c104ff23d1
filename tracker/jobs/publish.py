"""`tracker publish`: post the nights that are due to their months' issues."""

import hashlib
import json
import os
from dataclasses import replace
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.errors import ServiceError, TrackerError
from tracker.github.api import Api, Refused
from tracker.github.issues import Issue, Issues
from tracker.history import History
from tracker.jobs import report
from tracker.measure import locks
from tracker.report import incident_text, markdown
from tracker.report.comment import comment, headline, split
from tracker.store import memo, outbox, reading
from tracker.text import placeholders


def connect(settings: Settings) -> Issues:
    """Checks the settings; makes no request yet."""
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise TrackerError("GITHUB_TOKEN holds no token. Set it to one that may write issues.")
    if not settings.github.repository:
        raise TrackerError("No repository. Set GITHUB_REPOSITORY, or `github.repository`, to OWNER/NAME.")
    api = Api(settings.github.api_url, token, settings.github.max_wait_s)
    return Issues(api, settings.github.repository, settings.github.author)


def publish_due(settings: Settings, night: date | None, branch: str | None, progress: Progress) -> None:
    issues = connect(settings)
    with History.open(settings) as history:
        only = history.choose(night, branch) if night or branch else None
        if not publish(history, issues, only, progress):
            progress.note(
                f"Nothing in {history.database.path} is due. "
                "--date posts a night that was imported or sent before."
            )


def publish(history: History, issues: Issues, only: tuple[date, str] | None, progress: Progress) -> list[str]:
    """Post what is due, oldest first, or `only` one night and line. Returns the comments' addresses."""
    database = history.database
    if not database.exists:
        return []
    history.catch_up()  # what it finds may make a night due
    with locks.held(database.beside(".lock"), "posting", progress), database.on_one_machine("posting"):
        with database.write() as connection:
            if only:
                outbox.mark_due(connection, *only)
            due = [each for each in outbox.due(connection) if only in (None, (each.night, each.line))]
        poster = _Poster(history, issues)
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
        raise ServiceError("\n".join([*faults, "The results are kept; `tracker publish` sends them."]))
    return addresses


class _Poster:
    def __init__(self, history: History, issues: Issues) -> None:
        settings = history.settings
        self.history, self.database, self.settings, self.issues = history, history.database, settings, issues
        self.templates = report.templates_for(settings)
        self.place = f"{settings.github.api_url}/{settings.github.repository}"
        issues.also = self._recall(f"author {self.place}")

    def post(self, due: outbox.Due) -> str:
        day = self._with_retractions(self.history.night(due.night, due.line))
        key = f"{due.night} {hashlib.sha256(due.line.encode()).hexdigest()[:8] if due.line else ''}".strip()
        mentions = report.mentions(day, self.settings)
        # An edit notifies nobody. What the first post did not hold is announced in a comment of its own.
        first = json.loads(self._recall(f"announced {self.place} {key}") or json.dumps(list(mentions)))
        self._remember(f"announced {self.place} {key}", json.dumps(first))
        whole = comment.render(
            day, self.templates, {n: owners for n, owners in mentions.items() if n in first}
        )
        parts = split.split(whole, lead=self.templates.say("continued", night=due.night))
        issue, is_latest = self._issue(day, due.line)
        try:
            number = self.issues.ensure_issue(issue)
            self._remember(f"issue {self.place} {issue.title}", str(number))
            address = self.issues.put_comments(number, key, parts)
            told = {*first, *(each.id for each in day.retracted)}
            for late in (each for each in day.incidents if each.id in mentions and each.id not in told):
                [paragraph] = headline.illustrated(day, [late], self.templates.say, mentions)
                text = self.templates.render("incident.md.j2", night=day.night, paragraph=paragraph)
                self.issues.put_comments(number, f"{key} incident {late.id}", [text])
            self._retract(number, key, day)
            if is_latest:
                self.issues.put_body(number, issue)
        finally:
            if self.issues.also:
                self._remember(f"author {self.place}", self.issues.also)
        with self.database.write() as connection:
            outbox.mark_sent(connection, due)
        return address

    def _with_retractions(self, day: NightReport) -> NightReport:
        """A posted comment is not left saying what has since turned out to be wrong."""
        announced = {
            each.id
            for each in day.incidents
            if each.is_active and day.night in (each.opened_on, each.confirmed_on)
        }
        now = self.history.incidents() if announced else []
        return replace(
            day, retracted=tuple(each for each in now if each.id in announced and each.is_retracted)
        )

    def _retract(self, number: int, key: str, day: NightReport) -> None:
        """In the comments of their own that announced late incidents."""
        same_night = [
            each
            for each in day.incidents
            if each.confirmed_on == day.night and (each.is_retracted or each.ending == "refuted")
        ]
        for incident in (*day.retracted, *same_night):
            paragraph = incident_text.retraction(incident, self.templates.say)
            text = self.templates.render("incident.md.j2", night=day.night, paragraph=paragraph)
            self.issues.amend_comment(number, f"{key} incident {incident.id}", text)

    def _issue(self, day: NightReport, line: str) -> tuple[Issue, bool]:
        """The month's issue, and whether this is its latest night, whose incidents its body shows."""
        settings, month = self.settings, day.night.replace(day=1)
        with self.database.read() as connection:
            project, branch = reading.latest_names(connection)
        later = [n for n in self.history.nights(line) if n > day.night and n.replace(day=1) == month]
        project = settings.project or project or str(settings.github.repository).rpartition("/")[2]
        branch = line or settings.branch or branch or "main"
        names = {"month": f"{month:%Y%m}", "project": project, "branch": branch}
        title = placeholders.fill(settings.github.issue_title, names)
        incidents = headline.paragraphs(day, headline.active(day.incidents), self.templates.say, {})
        night = None if line else day.night
        dashboard = day.site_url and markdown.link(self.templates.say("dashboard"), day.site_url)
        body = self.templates.render(
            "issue.md.j2",
            dashboard=dashboard,
            project=project,
            branch=branch,
            month=month,
            night=night,
            incidents=incidents,
        )
        number = self._recall(f"issue {self.place} {title}")
        return Issue(
            title, split.split(body)[0], month, settings.github.labels, int(number) if number else None
        ), not later

    def _recall(self, key: str) -> str | None:
        with self.database.read() as connection:
            return memo.get(connection, key)

    def _remember(self, key: str, value: str) -> None:
        with self.database.write() as connection:
            memo.put(connection, key, value)
