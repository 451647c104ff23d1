"""Read runs back, with their results and points."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.metrics import Better, Metric
from tracker.domain.results import BuildFailure, Case, Point, Result, Revision, Run, Status, Testbed
from tracker.store import schema
from tracker.store.catalog import find_revision
from tracker.store.database import Connection

_RUNS_AT_ONCE = 50
_STATUS = {status.value: status for status in Status}


def nights(connection: Connection, line: str | None = "") -> list[date]:
    """Every night with a run on a line (None: on any), oldest first."""
    query = sa.select(schema.run.c.night).distinct().filter_by(purpose=schema.NIGHTLY).order_by("night")
    return list(connection.scalars(query if line is None else query.filter_by(line=line)))


def lines(connection: Connection, night: date | None = None) -> list[str]:
    """The lines that have runs, the tracked one first."""
    query = sa.select(schema.run.c.line).distinct().filter_by(purpose=schema.NIGHTLY).order_by("line")
    return list(connection.scalars(query if night is None else query.filter_by(night=night)))


def latest_names(connection: Connection) -> tuple[str, str]:
    """The project and branch of the latest run on the tracked line that has them."""
    table = schema.run
    latest = sa.select(table).filter_by(line="").order_by(table.c.id.desc()).limit(1)
    project = connection.scalar(latest.with_only_columns(table.c.project).where(table.c.project != ""))
    branch = connection.scalar(latest.with_only_columns(table.c.branch).where(table.c.branch != ""))
    return project or "", branch or ""


def runs(
    connection: Connection,
    first: date = date.min,
    last: date = date.max,
    line: str | None = "",
    sha: str | None = None,
    only: Callable[[str], bool] | None = None,
    aliases: Mapping[str, str] | None = None,
) -> Iterator[Run]:
    """Runs by night and then in the order of their commits. `only` chooses cases by name."""
    table, revision = schema.run, schema.revision
    query = (
        sa.select(
            table,
            *revision.c["sha", "subject", "position", "repo_url"],
            *schema.testbed.c["name", "fingerprint"],
        )
        .join_from(table, revision)
        .join(schema.testbed)
        .where(table.c.night.between(first, last), table.c.purpose == schema.NIGHTLY)
        .order_by(
            table.c.night,
            revision.c.position.nulls_first(),
            revision.c.sha,
            table.c.testbed_id,
            table.c.line,
            table.c.attempt,
        )
    )
    if line is not None:
        query = query.where(table.c.line == line)
    if sha is not None:
        query = query.where(revision.c.sha == sha)
    reader = _ResultReader(connection, only, aliases or {})
    rows = iter(connection.execute(query))
    while batch := list(itertools.islice(rows, _RUNS_AT_ONCE)):
        results = reader.read([row.id for row in batch])
        yield from (_run(row, results[row.id]) for row in batch)


def _run(row: sa.Row[Any], results: list[Result]) -> Run:
    return Run(
        night=row.night,
        revision=Revision(row.sha, row.subject, row.position, row.repo_url),
        testbed=Testbed(row.name, row.fingerprint),
        project=row.project,
        branch=row.line or row.branch,
        tracked=not row.line,
        tracker_version=row.tracker_version,
        attempt=row.attempt,
        environment=json.loads(row.environment),
        build_failure=BuildFailure(row.build_error, row.build_log or "") if row.build_error else None,
        results=tuple(results),
    )


def directions(connection: Connection) -> dict[tuple[str, str], Better]:
    """By the names of case and metric."""
    query = sa.select(schema.case.c.name, *schema.series.c["metric", "better"]).join_from(
        schema.series, schema.case
    )
    return {
        (name, metric): better
        for name, metric, better in connection.execute(query.order_by(schema.series.c.id))
    }


def latest_night_of(connection: Connection, sha: str) -> date | None:
    revision = find_revision(connection, sha)
    latest = sa.select(sa.func.max(schema.run.c.night))
    return connection.scalar(latest.where(schema.run.c.revision_id == revision.id)) if revision else None


def measured_at(connection: Connection, night: date) -> datetime | None:
    """When the night's last run started; None if it was only imported."""
    table = schema.run
    query = sa.select(sa.func.max(table.c.started_at)).where(
        table.c.night == night, table.c.tracker_version != ""
    )
    started: datetime | None = connection.scalar(query)
    return started.replace(tzinfo=UTC) if started else None


def trial_seconds(connection: Connection, since: date) -> dict[str, float]:
    """How long a trial of each case has taken, on average."""
    query = sa.select(schema.case.c.name, sa.func.avg(schema.trial.c.duration_s)).join_from(
        schema.trial, schema.case
    )
    rows = connection.execute(
        query.join(schema.run).where(schema.run.c.night >= since).group_by(schema.case.c.name)
    )
    return {name: float(seconds) for name, seconds in rows}


def stored_sha(connection: Connection, sha: str) -> str | None:
    revision = find_revision(connection, sha)
    return str(revision.sha) if revision else None


def _cases(connection: Connection, aliases: Mapping[str, str]) -> dict[int, Case]:
    """The last version of a renamed case carries on as the first version under its new name."""
    rows = connection.execute(sa.select(schema.case).order_by(schema.case.c.id))
    cases = {
        row.id: Case(row.name, row.identity, row.suite, row.caption, json.loads(row.params)) for row in rows
    }
    first = {case.name: case for case in reversed(cases.values())}
    last = {case.name: case for case in cases.values()}
    for case_id, case in cases.items():
        if new := aliases.get(case.name):
            renamed = replace(case, name=new)
            cases[case_id] = first.setdefault(new, renamed) if case is last[case.name] else renamed
    return cases


class _ResultReader:
    def __init__(
        self, connection: Connection, only: Callable[[str], bool] | None, aliases: Mapping[str, str]
    ) -> None:
        self.connection = connection
        self.chosen = only is not None
        self.cases = {
            key: case for key, case in _cases(connection, aliases).items() if not only or only(case.name)
        }
        self.series: dict[int, tuple[int, Metric, str]] = {}
        newest: dict[tuple[int, Case, str], Metric] = {}
        for row in connection.execute(sa.select(schema.series).order_by(schema.series.c.id.desc())):
            if row.bench_case_id in self.cases:
                own = Metric(row.metric, row.unit, row.better)
                metric = newest.setdefault((row.testbed_id, self.cases[row.bench_case_id], row.metric), own)
                self.series[row.id] = (
                    row.bench_case_id,
                    metric if units.factor(own.unit, metric.unit) else own,
                    own.unit,
                )

    def read(self, run_ids: Sequence[int]) -> dict[int, list[Result]]:
        points: dict[int, dict[int, tuple[Point, ...]]] = {run_id: {} for run_id in run_ids}
        for run_id, series_id, value in self._rows(schema.point, run_ids, "series_id", self.series):
            case_id, metric, unit = self.series[series_id]
            point = Point(metric, value if unit == metric.unit else units.convert(value, unit, metric.unit))
            found = points[run_id]
            found[case_id] = (*found[case_id], point) if case_id in found else (point,)
        results: dict[int, list[Result]] = {run_id: [] for run_id in run_ids}
        parsed: dict[str, Mapping[str, str]] = {}
        for run_id, case_id, status, reason, details in self._rows(
            schema.result, run_ids, "bench_case_id", self.cases
        ):
            if details not in parsed:
                parsed[details] = json.loads(details)
            own = points[run_id].get(case_id, ())
            results[run_id].append(Result(self.cases[case_id], _STATUS[status], reason, own, parsed[details]))
        return results

    def _rows(
        self, table: sa.Table, run_ids: Sequence[int], column: str, wanted: dict[int, Any]
    ) -> Sequence[Any]:
        query = sa.select(table).where(table.c.run_id.in_(run_ids)).order_by(table.c.run_id, table.c[column])
        if self.chosen:  # as literals, since SQLite limits the number of parameters
            query = query.where(table.c[column].in_(sa.bindparam("ids", list(wanted), literal_execute=True)))
        with self.connection.execute(query) as result:
            return result.cursor.fetchall()  # plain tuples: these columns need no conversion
