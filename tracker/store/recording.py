"""Write a run as it is measured: every case pending first, then each result as it ends."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from tracker.domain import packages, units
from tracker.domain.results import HOST, MACHINE, UNMEASURED, BuildFailure, Case, Result, Run, Status, Trial
from tracker.store import codec, cursor, outbox, schema
from tracker.store.catalog import Catalog, find_revision, insert
from tracker.store.database import Connection, Database, put


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def run_values(run: Run) -> dict[str, Any]:
    """A run's columns, apart from its links."""
    return {
        "night": run.night,
        "line": run.line,
        "purpose": schema.NIGHTLY,
        "attempt": run.attempt,
        "project": run.project,
        "branch": run.branch,
        "tracker_version": run.tracker_version,
        **_environment_values(run.environment),
        "started_at": run.measured_at or now(),
        "measured_at": run.measured_at,
        "is_tip": run.is_tip,
        "is_backfill": run.is_backfill,
    }


def _environment_values(environment: Mapping[str, str]) -> dict[str, str]:
    host = environment.get(HOST) or environment.get(MACHINE, "")
    return {"environment": json.dumps(dict(environment)), "host": host}


def put_first_commit(connection: Connection, sha: str) -> None:
    connection.execute(schema.project.update().values(first_commit=sha))


def drop_curves(connection: Connection, before: date, kept: int) -> None:
    """Drop the curves of old results, but for each case's last `kept` nights on each testbed and branch."""
    result, run = schema.result, schema.run
    own = (result.c.bench_case_id, run.c.testbed_id, run.c.line)
    age = sa.func.dense_rank().over(partition_by=own, order_by=run.c.night.desc()).label("age")
    aged = sa.select(result.c.run_id, result.c.bench_case_id, run.c.night, age).join_from(result, run)
    every = aged.where(result.c.curves != "").subquery()
    old = sa.select(every.c.run_id, every.c.bench_case_id).where(every.c.night < before, every.c.age > kept)
    connection.execute(result.update().where(sa.tuple_(*result.primary_key).in_(old)).values(curves=""))


def drop_samples(connection: Connection, before: date) -> int:
    """Drop the raw samples of old runs. Their points, results and trials stay."""
    old = sa.select(schema.trial.c.id).join(schema.run).where(schema.run.c.night < before)
    return connection.execute(schema.sample.delete().where(schema.sample.c.trial_id.in_(old))).rowcount


def keep_newest_samples(connection: Connection, most: int) -> None:
    """Drop the raw samples of the oldest trials, until no more than so many are left."""
    trial_id = schema.sample.c.trial_id
    last = connection.scalar(sa.select(trial_id).order_by(trial_id.desc()).offset(most).limit(1))
    if last is not None:
        connection.execute(schema.sample.delete().where(trial_id <= last))


def nights_begun_after(connection: Connection, moment: datetime) -> list[date]:
    """The nights with a run that started after that moment, whatever their dates."""
    is_later = schema.run.c.started_at >= moment.astimezone(UTC).replace(tzinfo=None)
    return sorted(connection.scalars(sa.select(schema.run.c.night).distinct().where(is_later)))


def interrupted_night(database: Database, run: Run, since: datetime) -> date | None:
    """The night of a run of this commit, on this testbed, that started after `since` and has cases left."""
    table = schema.run
    with database.read() as connection:
        revision = find_revision(connection, run.revision.sha)
        if revision is None:
            return None
        pending = sa.exists().where(
            schema.result.c.run_id == table.c.id, schema.result.c.status == Status.MISSING
        )
        query = (
            sa.select(table.c.night, pending.label("has_cases_left"))
            .join(schema.testbed)
            .where(schema.testbed.c.name == run.testbed.name, table.c.revision_id == revision.id)
            .where(table.c.line == run.line, table.c.started_at >= since.astimezone(UTC).replace(tzinfo=None))
            .where(table.c.tracker_version != "", table.c.purpose == schema.NIGHTLY)
            .where(table.c.build_error.is_(None), table.c.is_backfill.is_not(True))
            .order_by(table.c.id.desc())
        )
        latest = connection.execute(query).first()
    return latest.night if latest and latest.has_cases_left else None


@dataclass(frozen=True)
class Recording:
    database: Database
    run: Run
    run_id: int
    testbed_id: int
    left: frozenset[Case]

    @classmethod
    def begin(cls, database: Database, run: Run, again: bool = False) -> "Recording":
        """Start the run, whose results are its planned cases, or take up the one that is stored."""
        table = schema.run
        with database.write() as connection:
            catalog = Catalog(connection)
            links = {
                "revision_id": catalog.revision(run.revision),
                "testbed_id": catalog.testbed(run.testbed),
            }
            query = sa.select(table).filter_by(
                night=run.night, line=run.line, purpose=schema.NIGHTLY, **links
            )
            attempts = connection.execute(query.order_by(table.c.attempt)).all()
            if attempts and not again:
                run_id = attempts[-1].id
                if not run.is_backfill:  # The night's own run takes over from a backfill of its commit.
                    connection.execute(table.update().filter_by(id=run_id).values(is_backfill=False))
            else:
                attempt = attempts[-1].attempt + 1 if attempts else 1
                run_id = insert(connection, table, **links, **run_values(run) | {"attempt": attempt})
            stored = sa.select(schema.result).where(schema.result.c.run_id.in_([row.id for row in attempts]))
            rows = [] if again else connection.execute(stored.order_by(schema.result.c.run_id)).all()
            status = {row.bench_case_id: row.status for row in rows}
            left = [r for r in run.results if status.get(catalog.case(r.case), Status.MISSING) in UNMEASURED]
            for pending in left:
                _put_result(connection, run_id, catalog.case(pending.case), pending)
            _changed(connection, run)
        return cls(database, run, run_id, links["testbed_id"], frozenset(r.case for r in left))

    def describe(
        self,
        environment: Mapping[str, str],
        failure: BuildFailure | None = None,
        installed: packages.Packages | None = None,
    ) -> None:
        values = {
            **_environment_values(environment),
            "build_error": failure and codec.write_reason(failure.reason),
            "build_log": failure and failure.log_tail.replace("\0", ""),  # PostgreSQL refuses it
        }

        def change(connection: Connection) -> None:
            if installed:
                values["package_set"] = _put_packages(connection, installed)
            connection.execute(schema.run.update().filter_by(id=self.run_id).values(values))
            _changed(connection, self.run)

        self.database.write_soon(change)

    def save(self, *results: Result, trials: Sequence[Trial] = ()) -> None:
        """The trials are the first result's."""

        def change(connection: Connection) -> None:
            catalog = Catalog(connection)
            for result in results:
                case_id = catalog.case(result.case)
                if _is_measured(connection, self.run_id, case_id):
                    if result.status in UNMEASURED:
                        continue
                    _drop_points(connection, self.run_id, case_id)
                _put_result(connection, self.run_id, case_id, result)
                for point in result.points:
                    series_id, unit = catalog.series(self.testbed_id, case_id, point.metric)
                    value = units.convert(point.value, point.metric.unit, unit)
                    insert(connection, schema.point, run_id=self.run_id, series_id=series_id, value=value)
            for trial in trials:
                _add_trial(connection, self.run_id, catalog.case(results[0].case), trial)
            _changed(connection, self.run)

        if results:
            self.database.write_soon(change)


def _changed(connection: Connection, run: Run) -> None:
    if not run.is_backfill:
        outbox.mark_due(connection, run.night, run.line)
    cursor.invalidate(connection, run.night)


def _put_packages(connection: Connection, installed: packages.Packages) -> str:
    digest, table = packages.digest(installed), schema.package_set
    if connection.scalar(sa.select(table.c.digest).filter_by(digest=digest)) is None:
        text = json.dumps(dict(installed), separators=(",", ":"))
        connection.execute(table.insert().values(digest=digest, packages=text))
    return digest


def _is_measured(connection: Connection, run_id: int, case_id: int) -> bool:
    status = connection.scalar(
        sa.select(schema.result.c.status).filter_by(run_id=run_id, bench_case_id=case_id)
    )
    return status is not None and status not in UNMEASURED


def _drop_points(connection: Connection, run_id: int, case_id: int) -> None:
    """Two machines of one testbed may have taken up the same run. The later result then stands."""
    of_case = sa.select(schema.series.c.id).filter_by(bench_case_id=case_id)
    connection.execute(
        schema.point.delete().filter_by(run_id=run_id).where(schema.point.c.series_id.in_(of_case))
    )


def _put_result(connection: Connection, run_id: int, case_id: int, result: Result) -> None:
    put(connection, schema.result, run_id=run_id, bench_case_id=case_id, **codec.outcome_of(result)._asdict())
    if result.status is Status.OK and result.rules.stats:
        table = schema.first_stat
        known = set(connection.scalars(sa.select(table.c.metric).filter_by(bench_case_id=case_id)))
        for metric, stat in result.rules.stats.items():
            if metric not in known:
                insert(connection, table, bench_case_id=case_id, metric=metric, stat=stat)


def _add_trial(connection: Connection, run_id: int, case_id: int, trial: Trial) -> None:
    trial_id = insert(
        connection,
        schema.trial,
        run_id=run_id,
        bench_case_id=case_id,
        status=trial.status.value,
        reason=codec.write_reason(trial.reason),
        disturbance=codec.write_reason(trial.disturbance),
        log=trial.log,
        details=json.dumps(dict(trial.details)),
        duration_s=trial.duration_s,
        spent_s=trial.spent_s,
        round=trial.round,
        shard=trial.shard,
    )
    rows = [
        {"trial_id": trial_id, "number": n, "metric": s.metric, "warmup": s.warmup, "value": s.value}
        for n, s in enumerate(trial.samples)
        if math.isfinite(s.value)
    ]
    if rows:
        connection.execute(schema.sample.insert(), rows)
