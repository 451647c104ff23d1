"""Add imported runs to what is stored, in bulk. What is already there is never added again or overwritten."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.results import UNMEASURED, Result, Revision, Run, Status
from tracker.domain.shas import ShaIndex
from tracker.store import ancestry, codec, cursor, postgres, schema
from tracker.store.catalog import Catalog, refuse_ambiguous
from tracker.store.database import Connection
from tracker.store.recording import run_values

_BATCH = 20_000


@dataclass
class Tally:
    results: int = 0
    failed: int = 0
    known: int = 0  # were stored already
    differing: int = 0  # from what was stored, and so became another attempt
    nights: set[date] = field(default_factory=set)
    revisions: set[int] = field(default_factory=set)


@dataclass
class _Stored:
    case_id: int
    status: str
    values: dict[str, tuple[float, str]] = field(default_factory=dict)  # with its unit, by metric


class _StoredRun(NamedTuple):
    attempt: int
    run_id: int
    testbed_id: int


@dataclass
class _Attempt:
    number: int
    run_id: int
    testbed_id: int
    results: dict[str, _Stored] = field(default_factory=dict)


def merge(connection: Connection, runs: Iterable[Run]) -> Tally:
    merger = _Merger(connection)
    for run in runs:
        merger.add(run)
    merger.flush()
    ancestry.add(connection, merger.ancestry)
    if merger.tally.results > merger.tally.known:
        cursor.invalidate(connection, min(merger.tally.nights))
    return merger.tally


class _Merger:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.catalog, self.tally = connection, Catalog(connection), Tally()
        self.pending: dict[sa.Table, list[Any]] = {
            table: [] for table in (schema.revision, schema.run, schema.result, schema.point)
        }
        self.ancestry: set[tuple[str, str]] = set()
        # Ids are given out here, which the write lock makes safe, so that rows can go in by the thousand.
        self.last_id = {
            table: connection.scalar(sa.select(sa.func.max(table.c.id))) or 0
            for table in (schema.revision, schema.run)
        }
        stored = connection.execute(sa.select(*schema.revision.c["sha", "id"]))
        self.revision_ids: dict[str, int] = {row.sha: row.id for row in stored}
        self.shas = ShaIndex(self.revision_ids)
        self.runs: dict[tuple[date, int, str, str], list[_StoredRun]] = {}
        columns = schema.run.c["night", "revision_id", "line", "attempt", "id", "testbed_id"]
        query = sa.select(schema.testbed.c.name, *columns).join_from(schema.run, schema.testbed)
        for row in connection.execute(query.where(schema.run.c.purpose == schema.NIGHTLY)):
            attempts = self.runs.setdefault((row.night, row.revision_id, row.name, row.line), [])
            attempts.append(_StoredRun(row.attempt, row.id, row.testbed_id))

    def add(self, run: Run) -> None:
        revision_id = self._revision(run.revision)
        stored = self.runs.setdefault((run.night, revision_id, run.testbed.name, run.line), [])
        own = [
            each
            for each in stored
            if not run.testbed.fingerprint or each.testbed_id == self.catalog.testbed(run.testbed)
        ]
        attempts = {each.attempt: self._load(*each) for each in sorted(own)}
        earlier = bool(attempts)
        if run.measured_at and run.attempt in attempts:
            self._add_time(attempts[run.attempt], run)
        self.ancestry.update((each, run.revision.sha) for each in run.revision.ancestors)
        self.ancestry.update((run.revision.sha, each) for each in run.revision.descendants)
        self.tally.nights.add(run.night)
        self.tally.revisions.add(revision_id)
        self.tally.results += len(run.results)
        self.tally.failed += sum(r.status is not Status.OK and r.status.is_failure for r in run.results)
        for result in run.results:
            number = self._free_attempt(attempts, run.attempt, result) if earlier else run.attempt
            if number is None:
                continue
            if (attempt := attempts.get(number)) is None:
                attempt = attempts[number] = self._new_attempt(run, revision_id, number)
                stored.append(_StoredRun(number, attempt.run_id, attempt.testbed_id))
            case_id = self.catalog.case(result.case)
            self.pending[schema.result].append((attempt.run_id, case_id, *codec.outcome_of(result)))
            self._add_points(attempt, case_id, result)
        if len(self.pending[schema.result]) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        for table, rows in self.pending.items():
            if rows and isinstance(rows[0], dict):
                self.connection.execute(table.insert(), rows)
            elif rows and not self.connection.dialect.positional:
                self.connection.execute(
                    table.insert(), [dict(zip(table.c.keys(), row, strict=True)) for row in rows]
                )
            elif rows:  # tuples in the order of the columns: several times faster
                self.connection.exec_driver_sql(str(table.insert().compile(self.connection)), rows)
            rows.clear()
        postgres.catch_up(self.connection, self.last_id)

    def _add_time(self, attempt: _Attempt, run: Run) -> None:
        """Earlier releases kept only the date of an imported run."""
        timeless = schema.run.update().filter_by(id=attempt.run_id, measured_at=None)
        if self.connection.execute(timeless.values(measured_at=run.measured_at)).rowcount:
            cursor.judge_anew(self.connection)

    def _free_attempt(self, attempts: dict[int, _Attempt], first: int, result: Result) -> int | None:
        """The first attempt that has no result for this case; None if one has this very result."""
        if any(self._absorbs(attempt, result) for number, attempt in attempts.items() if number >= first):
            return None
        number = first
        while number in attempts and result.case.name in attempts[number].results:
            number += 1
        if number > first:
            self.tally.differing += 1
        return number

    def _revision(self, revision: Revision) -> int:
        same = self.shas.matching(revision.sha)
        refuse_ambiguous(revision.sha, same)
        if not same:
            row_id = self.revision_ids[revision.sha] = self._next_id(schema.revision)
            self.shas.add(revision.sha)
            self.pending[schema.revision].append(
                (row_id, revision.sha, revision.subject, revision.repo_url, revision.position)
            )
            return row_id
        [known] = same
        row_id, is_longer = self.revision_ids[known], len(revision.sha) > len(known)
        has_news = revision.subject or revision.repo_url or revision.position
        if is_longer or (has_news and row_id not in self.tally.revisions):
            self.flush()
            self.catalog.revision(revision)
        if is_longer:
            self.shas.remove(known)
            self.shas.add(revision.sha)
            self.revision_ids[revision.sha] = row_id
        return row_id

    def _next_id(self, table: sa.Table) -> int:
        self.last_id[table] += 1
        return int(self.last_id[table])

    def _new_attempt(self, run: Run, revision_id: int, number: int) -> _Attempt:
        attempt = _Attempt(number, self._next_id(schema.run), self.catalog.testbed(run.testbed))
        links = {"id": attempt.run_id, "revision_id": revision_id, "testbed_id": attempt.testbed_id}
        self.pending[schema.run].append(run_values(run) | links | {"attempt": number})
        return attempt

    def _load(self, number: int, run_id: int, testbed_id: int) -> _Attempt:
        self.flush()
        attempt, by_id = _Attempt(number, run_id, testbed_id), {}
        for name, case_id, status in self.connection.execute(_RESULTS, {"run": run_id}):
            attempt.results[name] = by_id[case_id] = _Stored(case_id, status)
        for row in self.connection.execute(_POINTS, {"run": run_id}):
            by_id[row.bench_case_id].values[row.metric] = (row.value, row.unit)
        return attempt

    def _absorbs(self, attempt: _Attempt, result: Result) -> bool:
        """Whether the stored result is this one. It gains any metrics that it lacks."""
        stored = attempt.results.get(result.case.name)
        if stored is None:
            return False
        if stored.status in UNMEASURED and result.status not in UNMEASURED:
            update = schema.result.update().filter_by(run_id=attempt.run_id, bench_case_id=stored.case_id)
            self.connection.execute(
                update.values(status=result.status.value, reason=codec.write_reason(result.reason))
            )
        elif result.status not in UNMEASURED and stored.status != result.status:
            return False
        for point in result.points:
            value, unit = stored.values.get(point.metric.name, (point.value, point.metric.unit))
            unit = unit or point.metric.unit
            convertible = units.factor(point.metric.unit, unit)
            if not convertible or not math.isclose(
                units.convert(point.value, point.metric.unit, unit), value, rel_tol=1e-9
            ):
                return False
        added = self._add_points(attempt, stored.case_id, result, stored.values)
        if not added and (stored.status == result.status or result.status in UNMEASURED):
            self.tally.known += 1
        return True

    def _add_points(
        self, attempt: _Attempt, case_id: int, result: Result, present: Container[str] = ()
    ) -> int:
        added = 0
        for point in result.points:
            series_id, unit = self.catalog.series(attempt.testbed_id, case_id, point.metric)
            if point.metric.name not in present:
                value = units.convert(point.value, point.metric.unit, unit)
                self.pending[schema.point].append((attempt.run_id, series_id, value))
                added += 1
        return added


_RESULTS = (
    sa.select(schema.case.c.name, *schema.result.c["bench_case_id", "status"])
    .join_from(schema.result, schema.case)
    .where(schema.result.c.run_id == sa.bindparam("run"))
)
_POINTS = (
    sa.select(*schema.series.c["bench_case_id", "metric", "unit"], schema.point.c.value)
    .join_from(schema.point, schema.series)
    .where(schema.point.c.run_id == sa.bindparam("run"))
)
