"""Read runs back, with their results and points."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.branches import plain_name
from tracker.domain.decisions import Decision, covering, standing
from tracker.domain.metrics import Metric
from tracker.domain.packages import Packages
from tracker.domain.results import (
    BuildFailure,
    Case,
    Point,
    Result,
    Revision,
    Run,
    Scalar,
    Testbed,
)
from tracker.store import ancestry, codec, columns, decisions, schema
from tracker.store.catalog import find_revision
from tracker.store.database import Connection
from tracker.store.names import Names

_RUNS_AT_ONCE = 50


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


def latest_environment(connection: Connection) -> dict[str, str]:
    """That of the latest run on the tracked line that has one."""
    run = schema.run
    query = sa.select(run.c.environment).filter_by(line="", purpose=schema.NIGHTLY)
    latest = query.where(run.c.environment != "{}").order_by(run.c.id.desc()).limit(1)
    return dict(json.loads(connection.scalar(latest) or "{}"))


def run_headers(
    connection: Connection,
    first: date = date.min,
    last: date = date.max,
    line: str | None = "",
    sha: str | None = None,
) -> dict[int, Run]:
    """Runs without their results, by id. They come by night, with one commit's attempts together."""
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
    ancestors: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    descendants: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for earlier, later in ancestry.pairs(connection):
        ancestors[later] += (earlier,)
        descendants[earlier] += (later,)
    used = schema.package_set.c.digest.in_(query.with_only_columns(table.c.package_set).order_by(None))
    sets = {
        key: json.loads(text) for key, text in connection.execute(sa.select(schema.package_set).where(used))
    }
    return {
        row.id: _run(row, ancestors[row.sha], descendants[row.sha], sets.get(row.package_set, {}))
        for row in connection.execute(query)
    }


def runs(
    connection: Connection,
    first: date = date.min,
    last: date = date.max,
    line: str | None = "",
    sha: str | None = None,
    only: Callable[[str], bool] | None = None,
    aliases: Mapping[str, str] | None = None,
) -> Iterator[Run]:
    """The runs of `run_headers`, with their results. `only` chooses cases by name."""
    headers = iter(run_headers(connection, first, last, line, sha).items())
    reader = _ResultReader(connection, only, aliases or {})
    while batch := dict(itertools.islice(headers, _RUNS_AT_ONCE)):
        results = reader.read(list(batch))
        yield from (replace(run, results=tuple(results[run_id])) for run_id, run in batch.items())


def without(runs: Iterable[Run], taken_out: Sequence[Decision]) -> Iterator[Run]:
    """The runs, without the results that these decisions cover."""
    for run in runs:
        if own := [each for each in taken_out if each.covers(run)]:
            run = replace(run, results=tuple(r for r in run.results if not covering(own, run, r.case)))
        yield run


def counted_runs(
    connection: Connection,
    aliases: Mapping[str, str],
    line: str | None,
    first: date = date.min,
    sha: str | None = None,
    only: Callable[[str], bool] | None = None,
) -> Iterator[Run]:
    """The runs without their excluded results."""
    every = runs(connection, first, line=line, sha=sha, only=only, aliases=aliases)
    return without(every, standing(decisions.every(connection), "exclude"))


def _run(
    row: sa.Row[Any], ancestors: tuple[str, ...], descendants: tuple[str, ...], packages: Packages
) -> Run:
    return Run(
        night=row.night,
        revision=Revision(row.sha, row.subject, row.position, row.repo_url, ancestors, descendants),
        testbed=Testbed(row.name, row.fingerprint),
        project=row.project,
        branch=row.line or row.branch,
        tracked=not row.line,
        tracker_version=row.tracker_version,
        attempt=row.attempt,
        environment=json.loads(row.environment),
        build_failure=BuildFailure(codec.read_reason(row.build_error), row.build_log or "")
        if row.build_error
        else None,
        measured_at=row.measured_at,
        is_tip=row.is_tip,
        packages=packages,
        is_backfill=bool(row.is_backfill),
    )


def arrivals(connection: Connection) -> list[date]:
    """The tracked branch's nights, in the order in which they were first stored."""
    query = sa.select(schema.run.c.night).filter_by(purpose=schema.NIGHTLY, line="").group_by("night")
    query = query.where(schema.run.c.is_backfill.is_not(True))
    return list(connection.scalars(query.order_by(sa.func.min(schema.run.c.id))))


def commits(connection: Connection) -> dict[str, bool]:
    """Each stored commit, and whether it was measured on the tracked branch."""
    is_tracked = sa.exists().where(schema.run.c.revision_id == schema.revision.c.id, schema.run.c.line == "")
    return {
        sha: bool(tracked)
        for sha, tracked in connection.execute(sa.select(schema.revision.c.sha, is_tracked))
    }


def commits_with_points(connection: Connection) -> set[str]:
    query = sa.select(schema.revision.c.sha).join_from(schema.run, schema.revision)
    return set(connection.scalars(query.where(sa.exists().where(schema.point.c.run_id == schema.run.c.id))))


def subjects(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(sa.select(*schema.revision.c["sha", "subject"])).all())


def line_of(connection: Connection, branch: str | None) -> str:
    """A branch has a line of its own once it has results there. Until then it is taken for the main one."""
    name = plain_name(branch or "")
    if name == plain_name(latest_names(connection)[1]):
        return ""
    stored = lines(connection)
    return (
        branch
        if branch and branch in stored
        else next((each for each in stored if plain_name(each) == name), "")
    )


def tracked_commits(connection: Connection, branch: str | None) -> list[str]:
    """Those that have been measured on this branch, or with none given, on the main one."""
    line = "" if not branch or branch == latest_names(connection)[1] else branch
    query = sa.select(schema.revision.c.sha).distinct().join_from(schema.run, schema.revision)
    return list(connection.scalars(query.where(schema.run.c.line == line)))


def metrics(connection: Connection) -> dict[tuple[str, str], Metric]:
    """The newest series' metric, by the names of its case and of itself."""
    query = sa.select(schema.case.c.name, *schema.series.c["metric", "unit", "better"]).join_from(
        schema.series, schema.case
    )
    rows = connection.execute(query.order_by(schema.series.c.id))
    return {(name, metric): Metric(metric, unit, better) for name, metric, unit, better in rows}


def case_names(connection: Connection) -> set[str]:
    return set(connection.scalars(sa.select(schema.case.c.name)))


def first_stats(connection: Connection) -> dict[Case, dict[str, str]]:
    """For each case, the `stat` with which each of its metrics was first recorded."""
    query = sa.select(*schema.case.c["name", "identity"], *schema.first_stat.c["metric", "stat"])
    found: dict[Case, dict[str, str]] = {}
    for name, identity, metric, stat in connection.execute(query.join_from(schema.first_stat, schema.case)):
        found.setdefault(Case(name, identity), {})[metric] = stat
    return found


def first_commit(connection: Connection) -> str | None:
    sha: str | None = connection.scalar(sa.select(schema.project.c.first_commit))
    return sha


def nights_by_testbed(connection: Connection) -> dict[Testbed, tuple[date, bool]]:
    """For each one that was measured on: its last night, and whether hosts took turns."""
    run, columns = schema.run, schema.testbed.c["name", "fingerprint"]
    any_host = sa.func.max(run.c.host)
    query = sa.select(*columns, sa.func.max(run.c.night), any_host)
    query = query.join_from(run, schema.testbed).where(run.c.tracker_version != "").group_by(*columns)
    return {Testbed(*row[:2]): (row[2], bool(row[3])) for row in connection.execute(query)}


def case_params(connection: Connection) -> dict[str, dict[str, Scalar]]:
    rows = connection.execute(sa.select(*schema.case.c["name", "params"]).order_by(schema.case.c.id))
    return {name: json.loads(params) for name, params in rows}


def moments(connection: Connection) -> list[tuple[str, str, datetime, date]]:
    """The commit, testbed, time and night of each imported run that has a time."""
    run = schema.run
    query = sa.select(schema.revision.c.sha, schema.testbed.c.name, run.c.measured_at, run.c.night)
    query = query.join_from(run, schema.revision).join(schema.testbed)
    rows = connection.execute(query.where(run.c.measured_at.is_not(None), run.c.tracker_version == ""))
    return [(sha, testbed, moment, night) for sha, testbed, moment, night in rows]


def last_machines(connection: Connection) -> dict[str, str]:
    """For each testbed, the machine that its latest imported file named."""
    run = schema.run
    query = sa.select(schema.testbed.c.name, run.c.host).join_from(run, schema.testbed)
    named = query.where(run.c.host != "", run.c.tracker_version == "").order_by(run.c.night)
    return dict(connection.execute(named).all())


def latest_night_of(connection: Connection, sha: str) -> date | None:
    revision = find_revision(connection, sha)
    latest = sa.select(sa.func.max(schema.run.c.night))
    return connection.scalar(latest.where(schema.run.c.revision_id == revision.id)) if revision else None


def measured_at(connection: Connection, night: date) -> datetime | None:
    """When the night's last run started; None if it was only imported."""
    table = schema.run
    query = sa.select(sa.func.max(table.c.started_at)).where(
        table.c.night == night, table.c.tracker_version != "", table.c.is_backfill.is_not(True)
    )
    started: datetime | None = connection.scalar(query)
    return started.replace(tzinfo=UTC) if started else None


def had_gpus(connection: Connection, testbed: str) -> bool:
    """Whether a run on a testbed of this name recorded a GPU driver. Any format of the database will do."""
    if not sa.inspect(connection).has_table(schema.run.name):
        return False
    query = sa.select(schema.run.c.environment).distinct().join_from(schema.run, schema.testbed)
    environments = connection.scalars(query.where(schema.testbed.c.name == testbed)).all()
    return any("driver" in json.loads(environment) for environment in environments)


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


class _ResultReader:
    def __init__(
        self, connection: Connection, only: Callable[[str], bool] | None, aliases: Mapping[str, str]
    ) -> None:
        self.connection, self.is_choosy = connection, only is not None
        names = Names(connection, aliases)
        self.cases = {key: case for key, case in names.cases.items() if not only or only(case.name)}
        self.series = {key: each for key, each in names.series.items() if each.case_id in self.cases}

    def read(self, run_ids: Sequence[int]) -> dict[int, list[Result]]:
        points: dict[int, dict[int, tuple[Point, ...]]] = {run_id: {} for run_id in run_ids}
        for run_id, series_id, value in self._rows(schema.point, run_ids, self.series):
            _, case_id, metric, unit = self.series[series_id]
            point = Point(metric, value if unit == metric.unit else units.convert(value, unit, metric.unit))
            found = points[run_id]
            found[case_id] = (*found[case_id], point) if case_id in found else (point,)
        results: dict[int, list[Result]] = {run_id: [] for run_id in run_ids}
        for run_id, case_id, *outcome in self._rows(schema.result, run_ids, self.cases):
            ended, own = codec.result_of(codec.Outcome(*outcome)), points[run_id].get(case_id, ())
            results[run_id].append(
                Result(
                    self.cases[case_id],
                    ended.status,
                    ended.reason,
                    own,
                    ended.details,
                    ended.disturbance,
                    ended.rules,
                    ended.counts,
                    ended.curves,
                )
            )
        return results

    def _rows(self, table: sa.Table, run_ids: Sequence[int], wanted: Collection[int]) -> Iterator[Any]:
        return columns.rows_of(self.connection, table, run_ids, wanted if self.is_choosy else None)
