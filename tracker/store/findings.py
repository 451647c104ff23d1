"""What measuring again showed. Unlike an incident, it cannot be worked out again from the nights."""

import json
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from tracker.domain.findings import Culprit, Filed, Finding, Operator, Retrial
from tracker.store import memo, outbox, schema
from tracker.store.catalog import insert
from tracker.store.database import Connection


def file(connection: Connection, filed: Filed) -> None:
    """Replaces what was filed for the same series on the same night."""
    members = members_text(filed.members)
    key = {"night": filed.night, "testbed": filed.testbed, "kind": filed.kind, "members": members}
    connection.execute(schema.finding.delete().filter_by(**key))
    insert(connection, schema.finding, **key, content=json.dumps(asdict(filed.finding)))
    memo.invalidate(connection, filed.night)
    outbox.mark_stale(connection, filed.night, "")


def filed(connection: Connection) -> list[Filed]:
    """The oldest first."""
    rows = connection.execute(sa.select(schema.finding).order_by("night", "id"))
    return [
        Filed(
            row.night,
            row.testbed,
            row.kind,
            members_from(row.members),
            revived(json.loads(row.content)),
        )
        for row in rows
    ]


def revived(data: dict[str, Any]) -> Finding:
    parts = {"trials": Retrial, "culprits": Culprit, "operators": Operator}
    fields: dict[str, Any] = data | {
        key: tuple(data[key]) for key in ("flaky", "alike", "apart", "remaining", "traces")
    }
    for key, kind in parts.items():
        fields[key] = tuple(kind(**each) for each in data[key])
    return Finding(**fields)


def members_text(members: frozenset[tuple[str, str, str]]) -> str:
    """The `members` column, of a finding or an acceptance. Sorted, so that equal sets are equal text."""
    return json.dumps(sorted(members))


def members_from(text: str) -> frozenset[tuple[str, str, str]]:
    return frozenset(map(tuple, json.loads(text)))
