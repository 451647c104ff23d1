"""The shipped workflows, as `tracker init` writes them into a repository."""

import re
import textwrap
from urllib.parse import parse_qs, urlsplit

from tracker import bundled

_STEP = re.compile(r"(?m)^( +)- uses: OWNER/REPOSITORY@0{40}.*\n")
_PERMISSIONS = re.compile(r"(?m)contents: read(.*)  # `sync` must write contents$")
_VARIABLE = "${{ vars.TRACKER_SOURCE }}"


def text(name: str, source: str, server: str, may_push: bool = False) -> str:
    """The workflow, with the tracker's action from `source`, which is git+URL or empty.

    `server` is the host of the repository that gets the workflow. The caller has checked that `source` holds
    no quote or space. `may_push` lets the jobs that change the database write contents.
    """
    shipped = (bundled.WORKFLOWS / f"{name}.yml").read_text(encoding="utf-8")
    if may_push:
        shipped = _PERMISSIONS.sub(r"contents: write\1  # `sync` pushes the database", shipped)
    steps = _steps(source, server)
    return _STEP.sub(lambda match: textwrap.indent(steps, match[1]), shipped)


def action_name(source: str, server: str) -> str:
    """What `uses` calls the tracker. It is empty where that name would not lead to this source.

    GitHub looks for the name on its own server, and takes no short commit. Gitea may look on github.com.
    """
    address = urlsplit(source.removeprefix("git+"))
    path, _, ref = address.path.partition("@")
    repository = path.strip("/").removesuffix(".git")
    is_on_same_github = address.hostname == server and re.search(r"github|\.ghe\.com$", server)
    if not is_on_same_github or repository.count("/") != 1 or re.fullmatch(r"|HEAD|[0-9a-f]{7,39}", ref):
        return ""
    return f"{repository}{_subdirectory(source)}@{ref}"


def _steps(source: str, server: str) -> str:
    if name := action_name(source, server):
        return f"- uses: {name}  # To upgrade, change this ref in each workflow.\n"
    fetch = (bundled.TEMPLATES / "init" / "fetch-step.yml").read_text(encoding="utf-8")
    if source:
        fetch = fetch.replace(_VARIABLE, "${{ vars.TRACKER_SOURCE || '" + source + "' }}")
    # Inside .git, the copy is no untracked file of the project.
    return f"{fetch}- uses: ./.git/tracker{_subdirectory(source)}  # zizmor: ignore[self-repository]\n"


def _subdirectory(source: str) -> str:
    """With a slash before it, if the tracker is not at the top of its repository."""
    folders = parse_qs(urlsplit(source).fragment).get("subdirectory", [])
    return "".join(f"/{folder.strip('/')}" for folder in folders)
