"""Send new incidents to a chat service, through apprise."""

import logging
import os
from datetime import timedelta
from typing import Any

from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History
from tracker.report import incident_text
from tracker.report.comment import headline
from tracker.report.phrases import Phrases
from tracker.store import memo

VARIABLE = "TRACKER_NOTIFY"
RETRY_FOR = timedelta(3)


def connect() -> Any:
    """It is None if no address is set. No message repeats an address, since that is the secret."""
    addresses = os.environ.get(VARIABLE, "").split()
    if not addresses:
        return None
    try:
        import apprise
    except ImportError:
        raise TrackerError(
            f"{VARIABLE} is set, but apprise is not installed. Run `pip install apprise`."
        ) from None
    logging.getLogger("apprise").disabled = True
    services = apprise.Apprise()
    for number, address in enumerate(addresses, 1):
        if not services.add(address):
            fix = "Write it as apprise does, such as slack://A/B/C or feishu://TOKEN."
            raise TrackerError(f"{VARIABLE}: address {number} is not one that apprise knows. {fix}")
    return services


def announce(services: Any, history: History, report: NightReport, progress: Progress) -> None:
    """Each incident is sent once. If sending fails, the next few nights try again."""
    with history.database.read() as connection:
        sent = memo.starting_with(connection, "sent to chat ")
    new = [
        each
        for each in headline.active(report.incidents)
        if each.confirmed_on
        and report.night - each.confirmed_on <= RETRY_FOR
        and f"sent to chat {each.id}" not in sent
    ]
    if not new:
        return
    say = Phrases(history.settings.lang, history.settings.templates)
    project = next((f"{run.project} {run.branch}" for run in report.runs), "")
    body = "\n\n".join(incident_text.for_chat(each, report, say) for each in new)
    if not services.notify(body, title=f"{project} {report.night}".strip(), body_format="text"):
        progress.note(f"The chat message could not be sent. Check {VARIABLE}; the next night tries again.")
        return
    with history.database.write() as connection:
        for incident in new:
            memo.put(connection, f"sent to chat {incident.id}", str(report.night))
