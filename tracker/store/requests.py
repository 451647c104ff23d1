"""The comments with commands that have been read. A row here is what keeps a command from running twice."""

import json

import sqlalchemy as sa

from tracker.domain.requests import Request
from tracker.store import schema
from tracker.store.database import Connection
from tracker.text import codec


def is_known(connection: Connection, place: str, comment: int) -> bool:
    return connection.scalar(sa.select(schema.request.c.key).filter_by(key=f"{place} {comment}")) is not None


def unanswered(connection: Connection, place: str) -> list[Request]:
    table = schema.request
    query = sa.select(table.c.content).where(
        ~table.c.is_closed, table.c.key.startswith(f"{place} ", autoescape=True)
    )
    found = (codec.decode(Request, json.loads(content)) for content in connection.scalars(query))
    return sorted(found, key=lambda request: request.comment)


def put(connection: Connection, place: str, request: Request, is_closed: bool = False) -> None:
    key, content = f"{place} {request.comment}", json.dumps(codec.encode(request))
    connection.execute(schema.request.delete().filter_by(key=key))
    connection.execute(schema.request.insert().values(key=key, is_closed=is_closed, content=content))
