"""Which nights' comments are due. One stays due until GitHub has its current body."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection, put


@dataclass(frozen=True)
class Due:
    night: date
    line: str
    version: int
    was_sent: bool  # in an earlier version


def mark_stale(connection: Connection, night: date, line: str) -> bool:
    """Makes the night due again if it ever was, and says whether it was."""
    table = schema.outbox
    update = table.update().filter_by(night=night, line=line).values(version=table.c.version + 1)
    return bool(connection.execute(update).rowcount)


def mark_due(connection: Connection, night: date, line: str) -> None:
    if not mark_stale(connection, night, line):
        connection.execute(schema.outbox.insert().values(night=night, line=line, version=1, sent_version=0))


def due(connection: Connection) -> list[Due]:
    table = schema.outbox
    query = sa.select(table.c.night, table.c.line, table.c.version, table.c.sent_version > 0).where(
        table.c.version > table.c.sent_version
    )
    return [Due(*row) for row in connection.execute(query.order_by(table.c.night, table.c.line))]


def mark_sent(connection: Connection, sent: Due) -> None:
    """Results that arrived while it was being posted leave it due."""
    update = schema.outbox.update().filter_by(night=sent.night, line=sent.line)
    connection.execute(update.values(sent_version=sent.version))


def mark_posted(connection: Connection, night: date, line: str) -> None:
    """The night was taken back from its comment. From now on, that is kept up to date like any other."""
    put(connection, schema.outbox, night=night, line=line, version=1, sent_version=1)
