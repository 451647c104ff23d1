"""Pull requests, and the status of their commits."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tracker.github.api import Refused
from tracker.github.comments import Comment
from tracker.github.issues import Issues, Item

CONTEXT = "tracker/compare"
MAX_DESCRIPTION = 140
MAX_PATTERNS = 100

State = Literal["pending", "success", "failure", "error"]


@dataclass(frozen=True)
class Pull:
    head: str | None  # the commit that was there at the time of the comment, unless that cannot be known
    base_branch: str
    base_sha: str
    is_fork: bool


def as_seen_by(issues: Issues, comment: Comment) -> Pull:
    pull = issues.api.retrying(lambda: issues.api.call("GET", f"{issues.root}/pulls/{comment.issue}"))
    head, base = pull["head"], pull["base"]
    repository = str((head.get("repo") or {}).get("full_name", ""))  # A deleted fork has none.
    is_fork = f"/repos/{repository}".lower() != issues.root.lower()
    return Pull(_head_then(issues, pull, repository, comment), base["ref"], base.get("sha", ""), is_fork)


def comment_key(part: Sequence[str]) -> str:
    """A part of the cases has a comment and a status of its own, so that it never stands for the whole."""
    return f"comparison {_digest(part)}" if part else "comparison"


def set_status(
    issues: Issues, sha: str, part: Sequence[str], state: State, description: str, address: str = ""
) -> None:
    patterns = " ".join(sorted(part))
    if len(patterns) > MAX_PATTERNS:
        patterns = f"{patterns[:MAX_PATTERNS]} {_digest(part)}"
    context = f"{CONTEXT} ({patterns})" if part else CONTEXT
    body = {"state": state, "context": context, "description": description[:MAX_DESCRIPTION]}
    body |= {"target_url": address} if address else {}
    issues.api.retrying(lambda: issues.api.call("POST", f"{issues.root}/statuses/{sha}", body))


def _digest(part: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(sorted(part)).encode()).hexdigest()[:8]


def _head_then(issues: Issues, pull: Item, repository: str, comment: Comment) -> str | None:
    """Only the server's own records count. A commit's date is whatever its author says."""
    events = _listed(issues, f"{issues.root}/issues/{comment.issue}/timeline") or []
    # Gitea numbers pushes and comments together. The last commit that a push lists is the new head.
    pushes = [each for each in events if each.get("type") == "pull_push"]
    if pushes:
        earlier = (json.loads(each["body"])["commit_ids"] for each in pushes if each["id"] < comment.id)
        return next((str(ids[-1]) for ids in reversed(list(earlier)) if ids), None)
    activity = _listed(issues, f"/repos/{repository}/activity", ref=f"refs/heads/{pull['head']['ref']}")
    if activity:  # the newest first
        earlier_pushes = (e for e in activity if datetime.fromisoformat(e["timestamp"]) < comment.created_at)
        return next((str(each["after"]) for each in earlier_pushes), None)
    has_changed = "updated_at" in pull and datetime.fromisoformat(pull["updated_at"]) > comment.created_at
    return None if has_changed else str(pull["head"]["sha"])


def _listed(issues: Issues, path: str, **query: str) -> list[Item] | None:
    try:
        return issues.api.retrying(lambda: list(issues.api.list(path, **query)))
    except Refused:
        return None
