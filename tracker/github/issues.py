"""Keep a month's issue and its comments as they should be, however often that is asked for.

A hidden marker says what an issue or comment is, and its author says that it is ours. Every attempt
lists before it writes, so a write whose answer was lost is found rather than repeated.
"""

import contextlib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from tracker.github.api import Api, Passing, Refused

ACTIONS_BOT = "github-actions[bot]"
MAX_TITLE = 256

Item = dict[str, Any]


@dataclass(frozen=True)
class Issue:
    title: str
    body: str
    month: date
    labels: Sequence[str] = ()
    number: int | None = None  # the number that it had when we last posted

    @property
    def marker(self) -> str:
        return f"<!-- tracker:issue {hashlib.sha256(self.title.encode()).hexdigest()[:16]} -->"


class Issues:
    def __init__(
        self, api: Api, repository: str, author: str | None = None, last_author: str | None = None
    ) -> None:
        """`last_author` wrote our earlier posts. Those count as ours, unless the token names its user."""
        self.api = api
        self.root = f"/repos/{repository}"
        self.author = author
        self.last_author = last_author

    def ensure_issue(self, issue: Issue) -> int:
        """Find or create the issue, and return its number."""
        return self.api.retrying(lambda: self._ensure_issue(issue))

    def find(self, issue: Issue) -> int | None:
        found = self.api.retrying(lambda: self._remembered(issue) or self._listed(issue))
        return int(found["number"]) if found else None

    def put_body(self, number: int, issue: Issue) -> None:
        """Replace the tracker's part of the issue's body. What people wrote above its marker stays."""

        def put() -> None:
            current = text_of(self.api.call("GET", f"{self.root}/issues/{number}"))
            above = current.partition(issue.marker)[0].strip()
            wanted = f"{above}\n\n{issue.marker}\n{issue.body}".strip()
            if current != wanted:
                self.write("PATCH", f"/issues/{number}", {"body": wanted})

        self.api.retrying(put)

    def put_comments(self, number: int, key: str, parts: Sequence[str]) -> str:
        """Make `parts` the only comments with this key, and return the address of the first."""
        return self.api.retrying(lambda: self._put_comments(number, key, parts))

    def amend_comment(self, number: int, key: str, text: str) -> None:
        """Replace the text of the comment with this key. Do nothing if there is no such comment."""
        bodies, _ = self.comments(number)
        if any(body.endswith(f"<!-- tracker:comment {key} part 1 -->") for body in bodies):
            self.put_comments(number, key, [text])

    def about(self, number: int) -> Item:
        """An issue or a pull request, as the server describes it."""
        found: Item = self.api.retrying(lambda: self.api.call("GET", f"{self.root}/issues/{number}"))
        return found

    def check_access(self) -> None:
        """Raise the error that posting would meet, without posting anything.

        A job's token cannot ask what it may do. So this sends an issue with no title: GitHub objects to
        the missing title (422) only if the token may write.
        """
        try:
            about = self.api.call("GET", self.root)
        except Refused as refusal:
            if refusal.status != 403:
                raise
            about = {"has_issues": True}  # a token that may do nothing but write issues
        if not isinstance(about, dict) or "has_issues" not in about:
            raise Refused("The answer is not that of GitHub's API. Check GITHUB_API_URL.", 200)
        if about.get("archived") or not about["has_issues"]:
            fix = "Unarchive it, and switch issues on in its settings."
            raise Refused(f"The repository takes no issues. {fix}", 410)
        try:
            self.api.call("POST", f"{self.root}/issues", {})
        except Refused as refusal:
            if refusal.status == 403:
                fix = "Give it `issues: write`; on Gitea, `write:issue`."
                raise Refused(f"The token may not write issues. {fix}", 403) from None
            if refusal.status != 422:
                raise

    def comments(self, number: int) -> tuple[list[str], int]:
        """The bodies of our comments on an issue, and how many others there are."""

        def fetch() -> tuple[list[str], int]:
            every = list(self.api.list(f"{self.root}/issues/{number}/comments"))
            own = [text_of(comment) for comment in every if self.is_ours(comment)]
            return own, len(every) - len(own)

        return self.api.retrying(fetch)

    def may_write(self, login: str) -> bool:
        """Whether this user has write permission in the repository."""
        try:
            answer = self.api.call("GET", f"{self.root}/collaborators/{quote(login, safe='')}/permission")
        except Refused as refusal:
            if refusal.status == 404:
                return False
            if refusal.status != 403:
                raise
            # Gitea tells only an administrator. Those who can be assigned there are exactly its writers.
            writers = self.api.list(f"{self.root}/assignees")
            return any(str(user.get("login")).lower() == login.lower() for user in writers)
        return answer.get("permission") in ("write", "admin", "owner")

    def _ensure_issue(self, issue: Issue) -> int:
        found = self._remembered(issue) or self._listed(issue)
        if found is None:
            body = f"{issue.marker}\n{issue.body}".strip()
            found = self.write("POST", "/issues", {"title": issue.title[:MAX_TITLE], "body": body})
        number = int(found["number"])
        if issue.labels and issue.number != number:
            # Labels are added afterwards, since Gitea refuses their names when an issue is created.
            # A label that is refused must not stop the report.
            with contextlib.suppress(Refused):
                self.api.call("POST", f"{self.root}/issues/{number}/labels", {"labels": list(issue.labels)})
        return number

    def _remembered(self, issue: Issue) -> Item | None:
        if issue.number is None:
            return None
        path = f"{self.root}/issues/{issue.number}"
        try:
            found = self.api.call("GET", path)
        except Refused as refusal:
            if refusal.status in (301, 404, 410):
                return None
            raise
        # PyGithub follows a moved issue into its new repository without saying so.
        here = isinstance(found, dict) and str(found.get("url", path)).lower().endswith(path.lower())
        return found if here and self._is_the_issue(found, issue) else None

    def _listed(self, issue: Issue) -> Item | None:
        since = min(issue.month, date.today()) - timedelta(days=2)
        items = self.api.list(f"{self.root}/issues", state="all", since=f"{since}T00:00:00Z")
        candidates = [item for item in items if self._is_the_issue(item, issue)]
        return min(candidates, key=lambda item: int(item["number"]), default=None)

    def _is_the_issue(self, item: Item, issue: Issue) -> bool:
        if item.get("pull_request"):
            return False
        titled = item.get("title") == issue.title[:MAX_TITLE]
        if titled and item.get("author_association") in ("OWNER", "MEMBER", "COLLABORATOR"):
            return True
        if (titled or issue.marker in text_of(item)) and self.is_ours(item):
            return True
        # To a job's token, a private member of the organisation looks like any contributor.
        return titled and self.may_write(login_of(item))

    def _put_comments(self, number: int, key: str, parts: Sequence[str]) -> str:
        marker = re.compile(rf"<!-- tracker:comment {re.escape(key)} part (\d+) -->")
        existing: dict[int, Item] = {}
        surplus = []
        for comment in filter(self.is_ours, self.api.list(f"{self.root}/issues/{number}/comments")):
            if match := marker.fullmatch(text_of(comment).rpartition("\n")[2]):
                part = int(match[1])
                if part > len(parts) or part in existing:
                    surplus.append(comment)
                else:
                    existing[part] = comment
        for part, text in enumerate(parts, 1):
            body = f"{text.strip()}\n\n<!-- tracker:comment {key} part {part} -->"
            if part not in existing:
                existing[part] = self.write("POST", f"/issues/{number}/comments", {"body": body})
            elif text_of(existing[part]) != body:
                self.write("PATCH", f"/issues/comments/{existing[part]['id']}", {"body": body})
        for comment in surplus:
            self.api.call("DELETE", f"{self.root}/issues/comments/{comment['id']}")
        return str(existing[1].get("html_url", ""))

    def write(self, verb: str, path: str, body: Item) -> Item:
        try:
            written = self.api.call(verb, self.root + path, body)
        except Refused as refusal:
            if verb == "PATCH" and refusal.status == 404:
                raise Passing(str(refusal)) from None  # deleted since it was listed
            raise
        # A redirected write comes back as a success with nothing in it.
        if not isinstance(written, dict) or not written.get("id"):
            raise Refused(f"GitHub did not store {verb} {self.root}{path}. Was the repository renamed?", 307)
        if verb == "POST" and not self.is_ours(written):
            self.last_author = login_of(written)
        return written

    def is_ours(self, item: Item) -> bool:
        if self.author is None:
            try:
                self.author = self.last_author = str(self.api.call("GET", "/user")["login"])
            except Refused as refusal:
                if refusal.status not in (403, 404):
                    raise
                self.author = ACTIONS_BOT  # a job's token may not ask who it is
        return login_of(item).lower() in {name.lower() for name in (self.author, self.last_author) if name}


def login_of(item: Item) -> str:
    return str((item.get("user") or {}).get("login", ""))


def text_of(item: Item) -> str:
    return str(item.get("body") or "").replace("\r\n", "\n").strip()
