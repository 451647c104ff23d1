"""Incidents as they stood on each night. All but ids and acceptances can be worked out again."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from typing import Any

import sqlalchemy as sa

from tracker.domain.incidents import Acceptance, Incident, Member, Place, Scope
from tracker.domain.metrics import Metric
from tracker.store import findings, memo, schema
from tracker.store.catalog import insert
from tracker.store.database import Connection

_METHOD = "analysed with"


def unanalysed_from(connection: Connection, method: str) -> date:
    first = memo.get(connection, memo.ANALYSE_FROM)
    return date.fromisoformat(first) if first and memo.get(connection, _METHOD) == method else date.min


def rewind(connection: Connection, night: date) -> None:
    connection.execute(schema.incident_state.delete().where(schema.incident_state.c.night >= night))


def save(connection: Connection, night: date, changed: Iterable[Incident]) -> None:
    for incident in changed:
        known = connection.scalar(sa.select(schema.incident.c.id).filter_by(key=incident.key))
        row_id = known or insert(connection, schema.incident, key=incident.key)
        content = json.dumps(asdict(incident), default=str)
        insert(connection, schema.incident_state, incident_id=row_id, night=night, content=content)


def mark_analysed(connection: Connection, first_left: date, method: str) -> None:
    memo.put(connection, memo.ANALYSE_FROM, str(first_left))
    memo.put(connection, _METHOD, method)


def as_of(connection: Connection, night: date) -> list[Incident]:
    table = schema.incident_state
    latest = sa.select(table.c.incident_id, sa.func.max(table.c.night)).where(table.c.night <= night)
    wanted = sa.tuple_(table.c.incident_id, table.c.night).in_(latest.group_by(table.c.incident_id))
    rows = connection.execute(sa.select(table).where(wanted))
    found = [_incident(json.loads(row.content) | {"id": row.incident_id}) for row in rows]
    return sorted(found, key=lambda incident: (incident.opened_on, incident.id))


def acceptances(connection: Connection) -> list[Acceptance]:
    return [
        Acceptance(row.night, row.testbed, row.kind, findings.members_from(row.members), row.note)
        for row in connection.execute(sa.select(schema.acceptance).order_by("id"))
    ]


def accept(connection: Connection, acceptance: Acceptance) -> None:
    insert(
        connection,
        schema.acceptance,
        **asdict(acceptance) | {"members": findings.members_text(acceptance.members)},
    )
    memo.invalidate(connection, acceptance.night)


def _revived(data: dict[str, Any]) -> dict[str, Any]:
    """With its dates and places as values again."""
    days = {
        key: date.fromisoformat(text) for key, text in data.items() if text and key.endswith(("_on", "night"))
    }
    return data | days | {key: Place(**_revived(data[key])) for key in ("good", "bad") if data.get(key)}


def _member(data: dict[str, Any]) -> Member:
    data["metric"] = data["metric"] and Metric(**data["metric"])
    data["differences"] = tuple(map(tuple, data["differences"]))
    return Member(**_revived(data))


def _incident(data: dict[str, Any]) -> Incident:
    scope = data["scope"]
    data["scope"] = Scope(tuple(scope["terms"]), scope["cases"], tuple(scope["spared"]))
    data["members"] = tuple(map(_member, data["members"]))
    data["finding"] = data.get("finding") and findings.revived(data["finding"])
    return Incident(**_revived(data))
