"""Small facts that save work and can be found out again, such as the number of a month's issue."""

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection


def get(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(sa.select(schema.memo.c.value).filter_by(key=key))
    return value


def starting_with(connection: Connection, start: str) -> dict[str, str]:
    query = sa.select(schema.memo).where(schema.memo.c.key.startswith(start, autoescape=True))
    return dict(connection.execute(query).all())


def forget(connection: Connection, key: str) -> None:
    connection.execute(schema.memo.delete().filter_by(key=key))


def put(connection: Connection, key: str, value: str) -> None:
    forget(connection, key)
    connection.execute(schema.memo.insert().values(key=key, value=value))
