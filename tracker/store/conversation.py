"""What has been said on GitHub and in chats, and which comments have been read, so that none is done twice.

A `place` is a repository, with the address of its server.
"""

import json
from datetime import UTC, datetime

import sqlalchemy as sa

from tracker.domain.requests import Request
from tracker.store import schema
from tracker.store.database import Connection, put
from tracker.text import codec

EVERY_CHAT = ""  # in place of one chat's digest


def author(connection: Connection, place: str) -> str | None:
    """The account that posted last."""
    login: str | None = connection.scalar(sa.select(schema.repository.c.author).filter_by(place=place))
    return login


def put_author(connection: Connection, place: str, login: str) -> None:
    put(connection, schema.repository, place=place, author=login)


def issues(connection: Connection, place: str) -> dict[str, int]:
    """The numbers of this database's issues, by title."""
    query = sa.select(*schema.issue.c["title", "number"]).filter_by(place=place)
    return dict(connection.execute(query).all())


def put_issue(connection: Connection, place: str, title: str, number: int) -> None:
    put(connection, schema.issue, place=place, title=title, number=number)


def in_first_post(connection: Connection, place: str, comment: str, incidents: list[int]) -> list[int]:
    """The incidents that a night's comment announced when first posted. The first call records them."""
    table = schema.first_post
    if recorded := connection.scalar(sa.select(table.c.incidents).filter_by(place=place, comment=comment)):
        return list(json.loads(recorded))
    put(connection, table, place=place, comment=comment, incidents=json.dumps(incidents))
    return incidents


def was_told(connection: Connection, place: str, incident: int, sha: str) -> bool:
    """Whether the author of this culprit has been mentioned."""
    query = sa.select(schema.told_author).filter_by(place=place, incident_id=incident, sha=sha)
    return connection.execute(query).first() is not None


def put_told(connection: Connection, place: str, incident: int, sha: str, login: str) -> None:
    put(connection, schema.told_author, place=place, incident_id=incident, sha=sha, login=login)


def chat_messages(connection: Connection) -> dict[tuple[int, str], bool]:
    """Whether each is sent, or only due, by its incident and its chat."""
    rows = connection.execute(sa.select(schema.chat_message))
    return {(row.incident_id, row.chat): row.is_sent for row in rows}


def put_chat_message(connection: Connection, incident: int, chat: str, is_sent: bool) -> None:
    put(connection, schema.chat_message, incident_id=incident, chat=chat, is_sent=is_sent)


def read_to(connection: Connection, place: str) -> datetime | None:
    """The time of the newest comment that has been read."""
    moment: datetime | None = connection.scalar(sa.select(schema.repository.c.read_to).filter_by(place=place))
    return moment.replace(tzinfo=UTC) if moment else None


def put_read_to(connection: Connection, place: str, moment: datetime) -> None:
    put(connection, schema.repository, place=place, read_to=moment.astimezone(UTC).replace(tzinfo=None))


def has_request(connection: Connection, place: str, comment: int) -> bool:
    return connection.scalar(sa.select(schema.request.c.key).filter_by(key=f"{place} {comment}")) is not None


def unanswered(connection: Connection, place: str) -> list[Request]:
    table = schema.request
    query = sa.select(table.c.content).where(
        ~table.c.is_closed, table.c.key.startswith(f"{place} ", autoescape=True)
    )
    found = (codec.decode(Request, json.loads(content)) for content in connection.scalars(query))
    return sorted(found, key=lambda request: request.comment)


def put_request(connection: Connection, place: str, request: Request, is_closed: bool = False) -> None:
    key, content = f"{place} {request.comment}", json.dumps(codec.encode(request))
    put(connection, schema.request, key=key, is_closed=is_closed, content=content)
