"""Whom to mention for a commit."""

import re
from typing import Any

from tracker.github.api import Refused
from tracker.github.issues import Issues


def of(issues: Issues, sha: str) -> str:
    """The login of its pull request's author, or else of its own. It is empty if the server knows neither.

    The pull request comes first, since the author of a merge commit is whoever merged it.
    """
    # Each pair is GitHub's path, and then Gitea's.
    paths = (f"commits/{sha}/pulls", f"commits/{sha}/pull", f"commits/{sha}", f"git/commits/{sha}")
    for path in paths:
        try:
            answer: Any = issues.api.call("GET", f"{issues.root}/{path}")
        except Refused:
            continue
        for item in answer if isinstance(answer, list) else [answer]:
            login = str((item.get("user") or item.get("author") or {}).get("login", ""))
            if re.fullmatch(r"[A-Za-z0-9][\w.-]*", login):  # A bot's name has brackets.
                return login
    return ""
