"""What a shard's database says beside its results: the whole night's plan, and its trials."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import groupby

import sqlalchemy as sa

from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Run, Sample, Status, Testbed, Trial
from tracker.domain.shards import Shard, shard_of
from tracker.store import codec, schema
from tracker.store.database import Connection, put
from tracker.text import codec as json_codec


@dataclass(frozen=True)
class Plan:
    shard: Shard
    # Those of all shards, so that any one can say what a dead one owed. Each has the `stat` of its metrics.
    cases: Mapping[Case, Mapping[str, str]]
    shares: Mapping[str, int]  # each case's shard, by its name


def put_plan(connection: Connection, plan: Plan) -> None:
    connection.execute(schema.shard_plan.delete())
    cases = json.dumps(
        [
            asdict(case) | {"stats": stats, "shard": plan.shares[case.name]}
            for case, stats in plan.cases.items()
        ]
    )
    put(connection, schema.shard_plan, number=plan.shard.number, shards=plan.shard.of, cases=cases)


def plan(connection: Connection) -> Plan | None:
    row = connection.execute(sa.select(schema.shard_plan)).first()
    if row is None:
        return None
    stored = json.loads(row.cases)
    cases = {json_codec.decode(Case, each): each.get("stats", {}) for each in stored}
    shares = {each["name"]: each.get("shard") or shard_of(each["name"], row.shards) for each in stored}
    return Plan(Shard(row.number, row.shards), cases, shares)


def trials(connection: Connection, run: Run, only_its_attempt: bool = False) -> dict[str, list[Trial]]:
    """The trials of every attempt at the run, by the case's name."""
    table, sample = schema.trial, schema.sample
    query = (
        sa.select(table, schema.case.c.name)
        .join_from(table, schema.case)
        .join(schema.run)
        .join(schema.revision)
        .join(schema.testbed)
        .where(schema.run.c.night == run.night, schema.revision.c.sha == run.revision.sha)
        .where(schema.testbed.c.name == run.testbed.name, schema.run.c.line == run.line)
    )
    if only_its_attempt:
        query = query.where(schema.run.c.attempt == run.attempt)
    own = sa.select(sample).where(sample.c.trial_id.in_(query.with_only_columns(table.c.id)))
    samples = {
        trial_id: tuple(Sample(row.metric, row.value, row.warmup) for row in rows)
        for trial_id, rows in groupby(
            connection.execute(own.order_by("trial_id", "number")), lambda row: row.trial_id
        )
    }
    found: dict[str, list[Trial]] = {}
    for row in connection.execute(query.order_by(table.c.id)):
        trial = Trial(
            Status(row.status),
            codec.read_reason(row.reason),
            samples.get(row.id, ()),
            row.duration_s,
            row.log,
            json.loads(row.details),
            codec.read_reason(row.disturbance),
            spent_s=row.spent_s,
            round=row.round,
            shard=row.shard,
        )
        found.setdefault(row.name, []).append(trial)
    return found


def last_testbed(connection: Connection, case: str) -> Testbed | None:
    """Where the case last ran."""
    query = (
        sa.select(*schema.testbed.c["name", "fingerprint"])
        .join_from(schema.result, schema.run)
        .join(schema.testbed)
        .join(schema.case)
        .where(schema.case.c.name == case, schema.result.c.status != Status.MISSING)
    )
    row = connection.execute(query.order_by(schema.run.c.night.desc()).limit(1)).first()
    return Testbed(*row) if row else None


def forget_missing(connection: Connection, run: Run, reason: Reason) -> None:
    """The stand-ins for a shard that has now arrived, on whichever testbed they were put."""
    of_night = sa.select(schema.run.c.id).filter_by(night=run.night, line=run.line)
    stand_ins = schema.result.delete().filter_by(
        status=Status.MISSING.value, reason=codec.write_reason(reason)
    )
    connection.execute(stand_ins.where(schema.result.c.run_id.in_(of_night)))
