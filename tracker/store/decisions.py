"""Exclusions and retirements. One that is undone stays on record."""

import json
from dataclasses import replace

import sqlalchemy as sa

from tracker.domain.decisions import Decision
from tracker.store import cursor, database, schema
from tracker.store.database import Connection
from tracker.text import codec


def every(connection: Connection) -> list[Decision]:
    contents = connection.scalars(sa.select(schema.decision.c.content).order_by("id"))
    return [codec.decode(Decision, json.loads(content)) for content in contents]


def put(connection: Connection, decision: Decision) -> Decision:
    """One with no number gets the next."""
    if not decision.id:
        decision = replace(
            decision, id=(connection.scalar(sa.select(sa.func.max(schema.decision.c.id))) or 0) + 1
        )
    database.put(connection, schema.decision, id=decision.id, content=json.dumps(codec.encode(decision)))
    cursor.judge_anew(connection)
    return decision
