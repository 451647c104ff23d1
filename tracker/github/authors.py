"""Whom to mention for a commit, and where."""

import re
from collections.abc import Iterator
from typing import Any

from tracker.github.api import Refused
from tracker.github.issues import Issues, Item


def of(issues: Issues, sha: str) -> str:
    """The login of its pull request's author, or else of its own. It is empty if the server knows neither.

    The pull request comes first, since the author of a merge commit is whoever merged it.
    """
    for item in _about(
        issues, f"commits/{sha}/pulls", f"commits/{sha}/pull", f"commits/{sha}", f"git/commits/{sha}"
    ):
        login = str((item.get("user") or item.get("author") or {}).get("login", ""))
        if re.fullmatch(r"[A-Za-z0-9][\w.-]*", login):  # A bot's name has brackets.
            return login
    return ""


def pull_request_of(issues: Issues, sha: str) -> int:
    """The number of the pull request that brought the commit in, or 0. An open one may only contain it."""
    found = _about(issues, f"commits/{sha}/pulls", f"commits/{sha}/pull")
    return next((int(item["number"]) for item in found if item.get("merged_at")), 0)


def _about(issues: Issues, *paths: str) -> Iterator[Item]:
    """The paths come in pairs: GitHub's, and then Gitea's."""
    for path in paths:
        try:
            answer: Any = issues.api.call("GET", f"{issues.root}/{path}")
        except Refused:
            continue
        yield from answer if isinstance(answer, list) else [answer]
