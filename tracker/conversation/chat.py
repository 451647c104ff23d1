"""Send new incidents to chat services, through apprise. No fault of a chat stops a night.

An address is a secret, so messages name it by its place in the list, and the database by a digest.
"""

import contextlib
import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import requests

from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.errors import ServiceError
from tracker.history import History
from tracker.measure import locks
from tracker.report import incident_text
from tracker.report.comment import headline
from tracker.report.phrases import Phrases
from tracker.store import conversation
from tracker.store.conversation import EVERY_CHAT

VARIABLE = "TRACKER_NOTIFY"
NEW_FOR = timedelta(3)
MOST_BYTES = 1900  # WeCom takes 2,048 bytes, where apprise counts characters. Discord takes 2,000 characters.
# These services refuse a message under HTTP 200, with a code in this field. apprise does not always read it.
ERROR_FIELDS = {"dingtalk": "errcode", "wecombot": "errcode", "feishu": "code", "lark": "code"}


@dataclass(frozen=True)
class Chat:
    number: int
    digest: str
    service: Any = field(default=None, repr=False)  # an Apprise with this one address
    fault: str = ""  # why there is no service

    def send(self, title: str, text: str) -> bool:
        if self.service is None:
            return False
        error_field = ERROR_FIELDS.get(str(self.service[0].secure_protocol))
        text = text.encode()[: MOST_BYTES - len(title.encode())].decode(errors="ignore")
        with _replies() as replies:
            is_sent = bool(self.service.notify(text, title=title, body_format="text"))
        return is_sent and not (error_field and any(_refuses(each, error_field) for each in replies))


def connect() -> list[Chat]:
    """One for each address. Nothing is sent yet."""
    addresses = os.environ.get(VARIABLE, "").split()
    return [_chat(addresses.index(address) + 1, address) for address in dict.fromkeys(addresses)]


def announce(chats: Sequence[Chat], history: History, report: NightReport, progress: Progress) -> None:
    """Each chat gets each new incident once. One that a chat lacks stays due for as long as it is open."""
    try:
        _announce(chats, history, report, progress)
    except ServiceError as fault:  # What cannot be recorded as sent would be sent twice.
        progress.note(f"The chats are left to the next night. {fault}")


def _announce(chats: Sequence[Chat], history: History, report: NightReport, progress: Progress) -> None:
    database, say = history.database, Phrases(history.settings.lang, history.settings.templates)
    project = next((f"{run.project} {run.branch}" for run in report.runs), "")
    title, failed = f"{project} {report.night}".strip(), set()

    def record(incident: int, chat: str, is_sent: bool) -> None:
        with database.write() as connection:
            conversation.put_chat_message(connection, incident, chat, is_sent)

    doing = "sending to chats"
    with locks.held(database.beside(".chat.lock"), doing, progress), database.on_one_machine(doing):
        with database.read() as connection:
            sent = conversation.chat_messages(connection)
        for incident in headline.active(report.incidents):
            is_new = incident.confirmed_on and report.night - incident.confirmed_on <= NEW_FOR
            to_all = incident.id, EVERY_CHAT
            is_due = not sent[to_all] if to_all in sent else is_new
            if not is_due:
                continue
            record(*to_all, is_sent=False)
            lacking = {chat.number for chat in chats if (incident.id, chat.digest) not in sent}
            for chat in chats:
                if chat.number in lacking and chat.send(title, incident_text.for_chat(incident, report, say)):
                    record(incident.id, chat.digest, is_sent=True)
                    lacking.remove(chat.number)
            if not lacking:
                record(*to_all, is_sent=True)
            failed |= lacking
    for chat in chats:
        if chat.fault:
            progress.note(chat.fault)
        elif chat.number in failed:
            progress.note(
                f"{VARIABLE}: a message could not be sent to address {chat.number}. "
                "The next night tries again."
            )


def _chat(number: int, address: str) -> Chat:
    # An address may hold a password that a person chose, so its digest is short and slow to guess from.
    digest = hashlib.pbkdf2_hmac("sha256", os.fsencode(address), b"tracker chat", 200_000, dklen=4).hex()
    try:
        import apprise
    except ImportError:
        fault = f"{VARIABLE}: address {number} needs apprise. Run `pip install apprise`."
        return Chat(number, digest, fault=fault)
    logging.getLogger("apprise").disabled = True
    with contextlib.suppress(Exception):  # Each service parses its own addresses, and an error may quote one.
        if (plugin := apprise.Apprise.instantiate(address)) is not None:
            # If a message went in parts and one was refused, trying again would repeat the others.
            plugin.overflow_mode = apprise.OverflowMode.TRUNCATE
            return Chat(number, digest, apprise.Apprise(plugin))
    fix = "Write it as apprise does, such as slack://A/B/C or feishu://TOKEN."
    return Chat(number, digest, fault=f"{VARIABLE}: address {number} is not one that apprise knows. {fix}")


@contextlib.contextmanager
def _replies() -> Iterator[list[requests.Response]]:
    """Collect the replies that apprise gets meanwhile. It has no hook for them, and returns none."""
    replies: list[requests.Response] = []
    sessions: Any = requests.Session
    send = sessions.send

    def send_and_keep(*args: Any, **kwargs: Any) -> requests.Response:
        replies.append(send(*args, **kwargs))
        return replies[-1]

    sessions.send = send_and_keep
    try:
        yield replies
    finally:
        sessions.send = send


def _refuses(reply: requests.Response, error_field: str) -> bool:
    try:
        content = reply.json()
    except ValueError:
        return False
    return isinstance(content, dict) and bool(content.get(error_field))
