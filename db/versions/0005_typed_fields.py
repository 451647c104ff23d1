"""What format 0004 kept inside names and sentences gets fields of its own.

A reason becomes a key with values. A disturbance and a suite's rules leave the dictionary of details. A
benchmark of a result file names its parent case, and an imported case in OneFlow's naming gets its caption.
"""

import json
import re
from collections import defaultdict
from functools import cache

import sqlalchemy as sa
from alembic import op

from tracker.domain import reasons

revision = "0005"
down_revision = "0004"

ONEFLOW_NAME = re.compile(r"([^_]+)_([^_]+)_([^_]+)_(?:.+_)?\d+n\d+[gc]")


def upgrade() -> None:
    added = {"bench_case": ["parent"], "result": ["disturbance", "rules"], "trial": ["disturbance"]}
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, sa.Column(column, sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    _convert_outcomes(connection, "result", ["run_id", "bench_case_id"])
    _convert_outcomes(connection, "trial", ["id"])
    for row in connection.execute(sa.text("SELECT id, build_error FROM run WHERE build_error != ''")).all():
        update = sa.text("UPDATE run SET build_error = :reason WHERE id = :id")
        connection.execute(update, {"id": row.id, "reason": _reason(row.build_error)})
    _describe_cases(connection)


@cache
def _reason(english: str) -> str:
    return json.dumps(reasons.as_json(reasons.read(english)), sort_keys=True) if english else ""


def _convert_outcomes(connection: sa.Connection, table: str, keys: list[str]) -> None:
    """One run at a time, since a large database holds millions of rows."""
    select = sa.text(f"SELECT * FROM {table} WHERE run_id = :run AND (reason != '' OR details != '{{}}')")
    columns = ["reason", "details", "disturbance"]
    if table == "result":
        columns.append("rules")
    assignments = ", ".join(f"{column} = :{column}" for column in columns)
    condition = " AND ".join(f"{key} = :{key}" for key in keys)
    update = sa.text(f"UPDATE {table} SET {assignments} WHERE {condition}")
    for run_id in connection.scalars(sa.text("SELECT id FROM run")).all():
        converted = []
        for row in connection.execute(select, {"run": run_id}).mappings().all():
            details = json.loads(row["details"])
            values = {key: row[key] for key in keys}
            values["reason"] = _reason(row["reason"])
            values["disturbance"] = _reason(details.pop("disturbed", ""))
            if table == "result":
                values["rules"] = details.pop("rules", "")
            converted.append(values | {"details": json.dumps(details)})
        if converted:
            connection.execute(update, converted)


def _describe_cases(connection: sa.Connection) -> None:
    """A benchmark of a result file has its parent's identity, and the name PARENT/NAME."""
    rows = connection.execute(sa.text("SELECT id, name, identity, suite, caption FROM bench_case")).all()
    names = defaultdict(set)
    for row in rows:
        if row.identity:
            names[row.suite, row.identity].add(row.name)
    update = sa.text("UPDATE bench_case SET parent = :parent, caption = :caption WHERE id = :id")
    for row in rows:
        prefixes = [row.name[:end] for end, char in enumerate(row.name) if char == "/"]
        parent = next((prefix for prefix in prefixes if prefix in names[row.suite, row.identity]), "")
        named = ONEFLOW_NAME.fullmatch(row.name)
        caption = row.caption or (" ".join(named.groups()) if named else "")
        if parent or caption != row.caption:
            connection.execute(update, {"id": row.id, "parent": parent, "caption": caption})
