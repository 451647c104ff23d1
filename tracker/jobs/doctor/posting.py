"""Check that reports could be posted."""

import os
from collections.abc import Iterator

from tracker.config.settings import Settings
from tracker.jobs.doctor.check import Check


def owners(settings: Settings) -> Iterator[Check]:
    if teams := sorted({owner for owners in settings.owners.values() for owner in owners if "/" in owner}):
        fix = "List its members in `owners`, or post with a member's own token."
        yield Check(
            "owners", "warning", f"A job's token notifies nobody of a team, such as {teams[0]}. {fix}"
        )


def chats() -> Iterator[Check]:
    """The addresses are only read. Nothing is sent."""
    from tracker.conversation import chat  # requests is slow to import

    for each in chat.connect():
        if each.fault:
            yield Check("chat", "fault", each.fault)


def token(settings: Settings) -> Iterator[Check]:
    """With no token, nothing is sent anywhere."""
    if not os.environ.get("GITHUB_TOKEN", "").strip():
        fix = "For `--post`, set it to a token that may write issues; the workflow has its own."
        yield Check("token", "warning", f"GITHUB_TOKEN is not set. {fix}")
        return
    from tracker.conversation.nights import connect  # PyGithub is slow to import

    connect(settings).check_access()
    yield Check(
        "token", "ok", f"may write issues in {settings.github.repository} at {settings.github.api_url}"
    )
