"""When each long case last started. It outlives the checkpoints, and so shows when those were lost."""

from datetime import date
from typing import NamedTuple

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection, put


class Start(NamedTuple):
    started_on: date
    is_finished: bool


def last_starts(connection: Connection, testbed: str) -> dict[str, Start]:
    """By the case's name."""
    rows = connection.execute(sa.select(schema.training).filter_by(testbed=testbed))
    return {row.case_name: Start(row.started_on, row.is_finished) for row in rows}


def put_start(connection: Connection, testbed: str, case: str, start: Start) -> None:
    put(connection, schema.training, testbed=testbed, case_name=case, **start._asdict())
