"""Read the comments that people write, and react to them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from tracker.github.api import Refused
from tracker.github.issues import Issues, Item, login_of, text_of

Reaction = Literal["+1", "confused", "eyes"]
_LAST_EDIT = "query($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }"


@dataclass(frozen=True)
class Comment:
    id: int
    issue: int  # or pull request
    author: str
    text: str
    created_at: datetime
    updated_at: datetime
    key: str  # It is empty unless the tracker wrote the comment.
    node_id: str  # Its name in GraphQL. It is empty on Gitea, which has none.


def since(issues: Issues, moment: datetime) -> list[Comment]:
    """Those of the whole repository that were written or edited since then, the oldest first."""
    path, start = f"{issues.root}/issues/comments", f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    items = issues.api.retrying(lambda: list(issues.api.list(path, since=start)))
    return sorted((_comment(issues, item) for item in items), key=lambda comment: comment.id)


def on(issues: Issues, number: int) -> list[Comment]:
    """All those of one issue."""
    items = issues.api.retrying(lambda: list(issues.api.list(f"{issues.root}/issues/{number}/comments")))
    return [_comment(issues, item) for item in items]


def may_be_edited(issues: Issues, comment: Comment) -> bool:
    """GitHub can move `updated_at` with no edit, and only GraphQL tells. Without its word, assume an edit."""
    if comment.updated_at == comment.created_at:
        return False
    if not comment.node_id:
        return True
    try:
        found = issues.api.retrying(lambda: issues.api.query(_LAST_EDIT, id=comment.node_id))
    except Refused:
        return True
    return found.get("node") != {"lastEditedAt": None}


def react(issues: Issues, comment: int, content: Reaction) -> None:
    """Doing it twice leaves one reaction."""
    path = f"{issues.root}/issues/comments/{comment}/reactions"
    issues.api.retrying(lambda: issues.api.call("POST", path, {"content": content}))


def _comment(issues: Issues, item: Item) -> Comment:
    text = text_of(item)
    marker = re.search(r"<!-- tracker:comment (.+) part \d+ -->\Z", text)
    return Comment(
        id=int(item["id"]),
        issue=int(str(item.get("issue_url") or item["pull_request_url"]).rpartition("/")[2]),
        author=login_of(item),
        text=text,
        created_at=datetime.fromisoformat(item["created_at"]),
        updated_at=datetime.fromisoformat(item["updated_at"]),
        key=marker[1] if marker and issues.is_ours(item) else "",
        node_id=str(item.get("node_id") or ""),
    )
