"""Open a patch as a draft pull request, once.

A branch appears whole or not at all, and each step first looks for what an earlier try has left. All goes
through the API, so git never gets the token.
"""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tracker.domain.findings import Patch, PatchedFile
from tracker.github.api import Refused
from tracker.github.issues import Issues, Item, text_of


@dataclass(frozen=True)
class Draft:
    branch: str
    base: str
    title: str  # It is also the message of its commit.
    body: str
    patch: Patch
    files: Callable[[], Sequence[PatchedFile]]  # Only GitHub needs them, since it takes no patch.


def find(issues: Issues, branch: str) -> Item | None:
    """The tracker's pull request from this branch, open or not. Gitea ignores `head`, and lists them all."""
    head = f"{issues.root.split('/')[2]}:{branch}"
    every = issues.api.list(f"{issues.root}/pulls", state="all", head=head)
    return next((each for each in every if _marker(branch) in text_of(each) and issues.is_ours(each)), None)


def push(issues: Issues, draft: Draft) -> None:
    def once() -> None:
        if _get(issues, f"{issues.root}/branches/{draft.branch}") is None:
            (_push_to_gitea if _is_gitea(issues) else _push_to_github)(issues, draft)

    issues.api.retrying(once)


def open_request(issues: Issues, draft: Draft) -> Item:
    def post(title: str, is_draft: bool) -> Item:
        body = {"head": draft.branch, "base": draft.base, "title": title, "draft": is_draft}
        return issues.write("POST", "/pulls", body | {"body": f"{draft.body}\n\n{_marker(draft.branch)}"})

    def once() -> Item:
        if found := find(issues, draft.branch):
            return found
        if _is_gitea(issues):
            return post(f"WIP: {draft.title}", True)  # That is what makes a draft there.
        try:
            return post(draft.title, True)
        except Refused as refusal:
            if refusal.status != 422:
                raise
        return post(draft.title, False)  # Some plans have no drafts in private repositories.

    return issues.api.retrying(once)


def _push_to_gitea(issues: Issues, draft: Draft) -> None:
    body = {
        "content": draft.patch.text,
        "branch": draft.base,
        "new_branch": draft.branch,
        "message": draft.title,
    }
    issues.api.call("POST", f"{issues.root}/diffpatch", body)


def _push_to_github(issues: Issues, draft: Draft) -> None:
    def create(kind: str, **body: object) -> Any:
        return issues.api.call("POST", f"{issues.root}/git/{kind}", body)

    def blob(content: bytes | None) -> str | None:
        if content is None:
            return None  # That deletes the file.
        return str(create("blobs", content=base64.b64encode(content).decode(), encoding="base64")["sha"])

    entries = [
        {"path": each.path, "mode": each.mode, "type": "blob", "sha": blob(each.content)}
        for each in draft.files()
    ]
    base_tree = issues.api.call("GET", f"{issues.root}/git/commits/{draft.patch.tip}")["tree"]["sha"]
    tree = create("trees", base_tree=base_tree, tree=entries)["sha"]
    commit = create("commits", message=draft.title, tree=tree, parents=[draft.patch.tip])["sha"]
    create("refs", ref=f"refs/heads/{draft.branch}", sha=commit)


def _marker(branch: str) -> str:
    return f"<!-- tracker:pull {branch} -->"


def _is_gitea(issues: Issues) -> bool:
    return _get(issues, "/version") is not None


def _get(issues: Issues, path: str) -> Any:
    try:
        return issues.api.call("GET", path)
    except Refused as refusal:
        if refusal.status == 404:
            return None
        raise
