"""Read many nights' results as columns, from which the series table is built."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.results import Case, Result, Run, Status
from tracker.domain.series import StoredResults
from tracker.store import schema
from tracker.store.database import Connection
from tracker.store.names import Names

_RUNS_AT_ONCE = 500


def read(
    connection: Connection,
    runs: Mapping[int, Run],
    aliases: Mapping[str, str],
    only: Callable[[str], bool] | None = None,
) -> StoredResults:
    """The results of these runs, which are given by id. `only` chooses cases by name."""
    names = Names(connection, aliases)
    cases = {key: case for key, case in names.cases.items() if not only or only(case.name)}
    series = {key: each for key, each in names.series.items() if each.case_id in cases}
    numbers: dict[tuple[str, str, str], int] = {}
    rows = rows_of(connection, schema.result, runs, cases if only else None)
    results = np.fromiter(
        ((row[0], row[1], numbers.setdefault(row[2:], len(numbers))) for row in rows), (np.int64, 3)
    )
    points = np.fromiter(rows_of(connection, schema.point, runs, series if only else None), "i8,i8,f8")
    values = points["f2"].copy()
    for series_id, each in series.items():
        if each.stored_unit != each.metric.unit:
            values[points["f1"] == series_id] *= units.convert(1.0, each.stored_unit, each.metric.unit)
    return StoredResults(
        runs=runs,
        cases=cases,
        series={key: (each.case_id, each.metric) for key, each in series.items()},
        outcomes=[
            Result(Case(""), Status(status), reason, (), json.loads(details))
            for status, reason, details in numbers
        ],
        results=results,
        points=np.column_stack([points["f0"], points["f1"]]),
        values=values,
    )


def rows_of(
    connection: Connection, table: sa.Table, run_ids: Collection[int], wanted: Collection[int] | None
) -> Iterator[Any]:
    """Rows of `result` or `point` as tuples, by run. `wanted` holds the ids of cases or of series."""
    owner, ids = table.c[1], sorted(run_ids)
    for first in range(0, len(ids), _RUNS_AT_ONCE):
        query = sa.select(table).where(table.c.run_id.in_(ids[first : first + _RUNS_AT_ONCE]))
        if wanted is not None:  # as literals, since SQLite limits the number of parameters
            query = query.where(owner.in_(sa.bindparam("ids", list(wanted), literal_execute=True)))
        with connection.execute(query.order_by(table.c.run_id, owner)) as result:
            while rows := result.cursor.fetchmany(10_000):  # these columns need no conversion
                yield from rows
