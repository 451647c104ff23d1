"""What the environment says of the job in Actions that this process is a part of."""

import json
import os
from pathlib import Path
from typing import Any

# A fork can start these, and their token is the repository's own. That of `pull_request` only reads.
_TRUSTED_EVENTS = ("pull_request_target", "workflow_run")
_SIGNS_OF_A_POD = ("ACTIONS_RUNNER_POD_NAME", "KUBERNETES_SERVICE_HOST")
_SIGNS_OF_ONE_JOB = ("RUNNER_EPHEMERAL", "ACTIONS_RUNNER_INPUT_EPHEMERAL", "GITEA_RUNNER_EPHEMERAL")


def why_nothing_is_kept() -> str:
    """What shows that this runner's disk ends with the job. It is empty if nothing does."""
    if os.environ.get("RUNNER_ENVIRONMENT") == "github-hosted":
        return "GitHub hosts it"
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return ""
    if any(os.environ.get(name) for name in _SIGNS_OF_A_POD):
        return "it is a pod"
    is_ephemeral = any(os.environ.get(name, "").lower() in ("true", "1") for name in _SIGNS_OF_ONE_JOB)
    return "it is registered for one job" if is_ephemeral or _registration().get("ephemeral") else ""


def event() -> dict[str, Any] | None:
    """What started the job. It is None outside Actions."""
    return _json_in(Path(os.environ.get("GITHUB_EVENT_PATH", "")))


def is_for_a_fork_and_may_push() -> bool:
    if os.environ.get("GITHUB_EVENT_NAME") not in _TRUSTED_EVENTS:
        return False
    found = event() or {}
    head = ((found.get("pull_request") or {}).get("head") or {}).get("repo")
    head = head or (found.get("workflow_run") or {}).get("head_repository") or {}  # A deleted fork has none.
    return str(head.get("full_name")).lower() != os.environ.get("GITHUB_REPOSITORY", "").lower()


def _registration() -> dict[str, Any]:
    """The runner keeps it in its own folder, which by default also holds `_work/_temp`."""
    temp = os.environ.get("RUNNER_TEMP")
    found = (_json_in(Path(temp).parent.parent / ".runner") if temp else None) or {}
    return {key.lower(): value for key, value in found.items() if str(value).lower() != "false"}


def _json_in(path: Path) -> dict[str, Any] | None:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return found if isinstance(found, dict) else None
