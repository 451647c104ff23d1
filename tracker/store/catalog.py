"""Find or add the rows that results refer to: revisions, testbeds, cases and series."""

import json
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Revision, Testbed
from tracker.domain.shas import MIN_PREFIX, is_sha, same_commit
from tracker.errors import TrackerError
from tracker.store import cursor, schema
from tracker.store.database import Connection


def insert(connection: Connection, table: sa.Table, **values: Any) -> int:
    key = connection.execute(table.insert(), values).inserted_primary_key
    assert key is not None
    return int(key[0])


class Catalog:
    """Remembers what it has looked up, so it must not outlive its transaction."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._testbeds: dict[Testbed, int] = {}
        self._cases: dict[tuple[str, str], int] = {}
        self._series: dict[tuple[int, int, str, str, str], tuple[int, str]] = {}

    def revision(self, revision: Revision) -> int:
        """A short and a full SHA of one commit are one revision, kept under the longer."""
        table = schema.revision
        known = {"subject": revision.subject, "repo_url": revision.repo_url, "position": revision.position}
        row = find_revision(self.connection, revision.sha)
        if row is None:
            return insert(self.connection, table, sha=revision.sha, **known)
        news = {key: value for key, value in known.items() if value}
        if news or len(revision.sha) > len(row.sha):
            update = table.update().where(table.c.id == row.id)
            self.connection.execute(update.values(sha=max(row.sha, revision.sha, key=len), **news))
        return int(row.id)

    def testbed(self, testbed: Testbed) -> int:
        if testbed not in self._testbeds:
            self._testbeds[testbed] = self._named(
                schema.testbed, testbed.name, "fingerprint", testbed.fingerprint
            )
        return self._testbeds[testbed]

    def case(self, case: Case) -> int:
        key = (case.name, case.identity)
        if key not in self._cases:
            described = {"caption": case.table, "parent": case.parent}
            described |= {"suite": case.suite, "params": json.dumps(dict(case.params))}
            case_id = self._named(schema.case, case.name, "identity", case.identity, **described)
            # What a suite says of its case replaces what is stored. An import lacks most of that.
            if case.suite:
                self.connection.execute(schema.case.update().filter_by(id=case_id).values(described))
            elif case.params:
                imported = schema.case.update().filter_by(id=case_id, suite="", identity="")
                self.connection.execute(imported.values(params=described["params"]))
            self._cases[key] = case_id
        return self._cases[key]

    def series(self, testbed_id: int, case_id: int, metric: Metric) -> tuple[int, str]:
        """The series' id and unit. Points in any unit that converts to it belong to it."""
        key = (testbed_id, case_id, metric.name, metric.unit, metric.better)
        if key not in self._series:
            table = schema.series
            place = {"testbed_id": testbed_id, "bench_case_id": case_id, "metric": metric.name}
            rows = self.connection.execute(sa.select(table).filter_by(**place)).all()
            row = next((row for row in rows if units.factor(metric.unit, row.unit)), None)
            if row is None and (bare := next((row for row in rows if not row.unit), None)):
                # Its unit was not known so far. Its points are taken to be in the one that is now given.
                cursor.judge_anew(self.connection)
                self.connection.execute(
                    table.update().filter_by(id=bare.id).values(unit=metric.unit, better=metric.better)
                )
                self._series[key] = bare.id, metric.unit
            elif row is None:
                added = insert(self.connection, table, **place, unit=metric.unit, better=metric.better)
                self._series[key] = added, metric.unit
            else:
                if row.better != metric.better:
                    cursor.judge_anew(self.connection)
                    self.connection.execute(table.update().filter_by(id=row.id).values(better=metric.better))
                self._series[key] = row.id, row.unit
        return self._series[key]

    def _named(self, table: sa.Table, name: str, column: str, exact: str, **described: str) -> int:
        """Imported rows have a name alone. They join the latest row of that name, or the next to come."""
        query = sa.select(table.c.id, table.c[column]).filter_by(name=name).order_by(table.c.id)
        ids = {value: int(row_id) for row_id, value in self.connection.execute(query)}
        if ids and not exact:
            return max(ids.values())
        row_id = ids.get(exact) or ids.get("")
        if row_id is None:
            return insert(self.connection, table, name=name, **{column: exact}, **described)
        if exact not in ids:
            self.connection.execute(table.update().filter_by(id=row_id).values({column: exact}))
        return row_id


_WITH_PREFIX = sa.select(schema.revision).where(
    schema.revision.c.sha.between(sa.bindparam("low"), sa.bindparam("high"))
)


def find_revision(connection: Connection, sha: str) -> sa.Row[Any] | None:
    prefix = sha[:MIN_PREFIX]
    bounds = {"low": prefix, "high": prefix + "g"} if is_sha(sha) else {"low": sha, "high": sha}
    rows = [row for row in connection.execute(_WITH_PREFIX, bounds) if same_commit(row.sha, sha)]
    refuse_ambiguous(sha, [row.sha for row in rows])
    return rows[0] if rows else None


def refuse_ambiguous(sha: str, stored: Sequence[str]) -> None:
    if len(stored) > 1:
        both = " and ".join(stored[:2])
        raise TrackerError(f"Commit {sha} is ambiguous: the database holds {both}. Give more of its SHA.")
