"""The searches of a backfill that belong to no incident, kept so that the same command goes on with them."""

from typing import NamedTuple

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection, put


class Step(NamedTuple):
    testbed: str
    case_name: str
    good: str
    bad: str


def search(connection: Connection, step: Step) -> str | None:
    """Its finding so far, as JSON."""
    query = sa.select(schema.backfill_search.c.content).filter_by(**step._asdict())
    content: str | None = connection.scalar(query)
    return content


def put_search(connection: Connection, step: Step, content: str) -> None:
    put(connection, schema.backfill_search, **step._asdict(), content=content)
