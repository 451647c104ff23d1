"""Read many nights' results as columns, from which the series table is built."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from tracker.domain import units
from tracker.domain.decisions import Decision
from tracker.domain.metrics import LARGEST
from tracker.domain.results import Case, Result, Run, Status
from tracker.domain.series import StoredResults
from tracker.store import codec, decisions, schema
from tracker.store.database import Connection
from tracker.store.names import Names

_RUNS_AT_ONCE = 500


def read(
    connection: Connection,
    runs: Mapping[int, Run],
    aliases: Mapping[str, str],
    only: Callable[[str], bool] | None = None,
) -> StoredResults:
    """The results of these runs, which are given by id. `only` chooses cases by name.

    Those that are excluded or retired are left out.
    """
    names = Names(connection, aliases)
    cases = {key: case for key, case in names.cases.items() if not only or only(case.name)}
    series = {key: each for key, each in names.series.items() if each.case_id in cases}
    results, outcomes = _results(connection, runs, cases if only else None)
    decided = decisions.every(connection)
    is_left_out = _covered(decided, runs, cases, results)
    left_out = ((runs[run], cases[case]) for run, case, _ in results[is_left_out].tolist())
    rows = rows_of(connection, schema.point, runs, series if only else None)
    points = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 3)
    links, values = points[:, :2].astype(np.int64), points[:, 2].copy()
    for series_id, each in series.items():
        if each.stored_unit != each.metric.unit:
            values[links[:, 1] == series_id] *= units.convert(1.0, each.stored_unit, each.metric.unit)
    return StoredResults(
        runs=runs,
        cases=cases,
        series={key: (each.case_id, each.metric) for key, each in series.items()},
        outcomes=outcomes,
        results=results[~is_left_out],
        points=links,
        values=values,
        decisions=decided,
        left_out=frozenset((run.night, run.testbed.name, case.name) for run, case in left_out),
    )


def last_runs_before(
    connection: Connection,
    runs: Mapping[int, Run],
    start: date,
    first: date,
    aliases: Mapping[str, str],
    count: int,
) -> set[int]:
    """For each case that passed from `first` on and seldom since `start`, its last runs before `start`."""
    if all(run.night >= start for run in runs.values()):
        return set()
    result, run = schema.result, schema.run
    passed = sa.select(result.c.bench_case_id, run.c.testbed_id).join_from(result, run)
    passed = passed.where(result.c.status == Status.OK.value)
    lately = passed.where(run.c.night >= start).group_by(result.c.bench_case_id, run.c.testbed_id)
    before_first = sa.func.sum(sa.case((run.c.night < first, 1), else_=0))
    rare = connection.execute(lately.having(sa.func.max(run.c.night) >= first, before_first < count)).all()
    if not rare:
        return set()
    cases = Names(connection, aliases).cases
    names = {cases[case_id].name for case_id, _ in rare}
    wanted = [case_id for case_id, case in cases.items() if case.name in names]
    older = passed.add_columns(run.c.id).where(run.c.night < start, result.c.bench_case_id.in_(wanted))
    found: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for case_id, testbed_id, run_id in connection.execute(older.order_by(run.c.night, run.c.id)):
        if run_id in runs:
            found[case_id, testbed_id].append(run_id)
    return {run_id for own in found.values() for run_id in own[-count:]}


def _covered(
    decided: Sequence[Decision],
    runs: Mapping[int, Run],
    cases: Mapping[int, Case],
    results: NDArray[np.int64],
) -> NDArray[np.bool_]:
    found = np.zeros(len(results), bool)
    for decision in decided:
        run_ids = [key for key, run in runs.items() if decision.covers(run)]
        case_ids = [key for key, case in cases.items() if run_ids and decision.selector.has_case(case)]
        if case_ids:
            found |= np.isin(results[:, 0], run_ids) & np.isin(results[:, 1], case_ids)
    return found


def _results(
    connection: Connection, run_ids: Collection[int], wanted: Collection[int] | None
) -> tuple[NDArray[np.int64], list[Result]]:
    """Most of a run's cases end alike, so the database lists them together."""
    table = schema.result
    alike = table.c["run_id", *codec.Outcome._fields]
    listed = sa.func.aggregate_strings(sa.cast(table.c.bench_case_id, sa.Text), ",")
    numbers: dict[codec.Outcome, int] = {}
    groups: list[tuple[int, int, int]] = []
    case_ids: list[int] = []
    for where in _conditions(table, run_ids, wanted):
        query = sa.select(*alike, listed.label("cases")).where(where).group_by(*alike)
        for row in connection.execute(query):
            own = row.cases.split(",")
            outcome = numbers.setdefault(codec.Outcome(*row[1:-1]), len(numbers))
            groups.append((row.run_id, outcome, len(own)))
            case_ids += map(int, own)
    runs, outcomes, counts = np.array(groups, np.int64).reshape(-1, 3).T
    rows = np.column_stack([runs.repeat(counts), np.array(case_ids, np.int64), outcomes.repeat(counts)])
    return rows[np.lexsort((rows[:, 1], rows[:, 0]))], [codec.result_of(outcome) for outcome in numbers]


def rows_of(
    connection: Connection, table: sa.Table, run_ids: Collection[int], wanted: Collection[int] | None
) -> Iterator[Any]:
    """Rows of `result` or `point` as tuples, by run. `wanted` holds the ids of cases or of series."""

    def batches() -> Iterator[Sequence[Any]]:
        for where in _conditions(table, run_ids, wanted):
            if table is schema.point:  # Earlier releases could store an infinite value.
                where &= table.c.value.between(-LARGEST, LARGEST)
            with connection.execute(sa.select(table).where(where).order_by(*table.primary_key)) as result:
                while rows := result.cursor.fetchmany(2000):  # these columns need no conversion
                    yield rows

    return chain.from_iterable(batches())


def _conditions(
    table: sa.Table, run_ids: Collection[int], wanted: Collection[int] | None
) -> Iterator[sa.ColumnElement[bool]]:
    """SQLite limits a query's parameters, so runs are asked for in parts and `wanted` as literals."""
    ids = sorted(run_ids)
    for first in range(0, len(ids), _RUNS_AT_ONCE):
        where = table.c.run_id.in_(ids[first : first + _RUNS_AT_ONCE])
        yield (
            where
            if wanted is None
            else where & table.c[1].in_(sa.bindparam("ids", list(wanted), literal_execute=True))
        )
