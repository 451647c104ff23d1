"""Whether a comment can still expect the job of Actions that it has started."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tracker.domain.requests import Request

QUEUED_FOR = timedelta(hours=24)  # GitHub then drops a job that no runner has taken.


def may_come(request: Request) -> bool:
    """It is False in that job itself, and outside Actions, where no later job brings a newer clone."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return False
    if (event.get("comment") or {}).get("id") == request.comment:
        return False
    return request.asked_at is not None and datetime.now(UTC) - request.asked_at < QUEUED_FOR
