"""Small facts that save work and can be found out again, such as the number of a month's issue."""

from datetime import date

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection

ANALYSE_FROM = "analyse from"  # the first night whose incidents are not worked out; if absent, all


def get(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(sa.select(schema.memo.c.value).filter_by(key=key))
    return value


def forget(connection: Connection, key: str) -> None:
    connection.execute(schema.memo.delete().filter_by(key=key))


def put(connection: Connection, key: str, value: str) -> None:
    forget(connection, key)
    connection.execute(schema.memo.insert().values(key=key, value=value))


def invalidate(connection: Connection, night: date) -> None:
    """What is known of this night changed, so it and all later ones must be analysed again."""
    if (first := get(connection, ANALYSE_FROM)) and str(night) < first:
        put(connection, ANALYSE_FROM, str(night))
