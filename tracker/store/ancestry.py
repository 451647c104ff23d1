"""Which measured commits come before which. What git has said once stays true, so rows are only added."""

from collections.abc import Iterable

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection


def pairs(connection: Connection) -> list[tuple[str, str]]:
    """The SHAs of an ancestor and of its descendant."""
    ancestor, descendant, table = schema.revision.alias(), schema.revision.alias(), schema.ancestry
    query = (
        sa.select(ancestor.c.sha, descendant.c.sha)
        .join_from(table, ancestor, table.c.ancestor_id == ancestor.c.id)
        .join(descendant, table.c.descendant_id == descendant.c.id)
    )
    return sorted((earlier, later) for earlier, later in connection.execute(query))


def add(connection: Connection, found: Iterable[tuple[str, str]]) -> None:
    """Pairs with a commit that is not stored are passed over."""
    found = set(found)
    if not found:
        return
    ids: dict[str, int] = dict(connection.execute(sa.select(*schema.revision.c["sha", "id"])).all())
    rows = [
        {"ancestor_id": ids[earlier], "descendant_id": ids[later]}
        for earlier, later in found - set(pairs(connection))
        if earlier in ids and later in ids and earlier != later
    ]
    if rows:
        connection.execute(schema.ancestry.insert(), rows)
