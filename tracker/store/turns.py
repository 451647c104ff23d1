"""When each case was measured, how long that took, and when it was put off."""

from datetime import date

import sqlalchemy as sa

from tracker.domain import reasons
from tracker.domain.agenda import Turn
from tracker.domain.results import UNMEASURED
from tracker.domain.shards import Shard
from tracker.store import codec, schema
from tracker.store.database import Connection


def between(connection: Connection, line: str, first: date, last: date) -> dict[str, list[Turn]]:
    """By the case's name, oldest first. Of several runs on one night and testbed, the latest counts."""
    run, trial = schema.run, schema.trial
    case, testbed = schema.case.c.name, schema.testbed.c.name
    seconds = sa.func.coalesce(trial.c.spent_s, trial.c.duration_s)
    of_first_round = sa.func.sum(sa.case((trial.c.round == 1, seconds), else_=0.0))
    query = (
        sa.select(case, run.c.night, testbed, of_first_round, *map(sa.func.max, trial.c["round", "shard"]))
        .join_from(trial, run)
        .join(schema.case)
        .join(schema.testbed)
        .where(run.c.line == line, run.c.night.between(first, last), run.c.is_backfill.is_not(True))
        .group_by(run.c.id, run.c.night, case, testbed)
        .order_by(run.c.night, run.c.id)
    )
    found: dict[str, dict[tuple[date, str], Turn]] = {}
    for name, night, machine, spent_s, rounds, shard in connection.execute(query):
        turn = Turn(night, machine, spent_s, rounds, Shard.parse(shard))
        found.setdefault(name, {})[night, machine] = turn
    return {name: sorted(own.values(), key=lambda turn: turn[:2]) for name, own in found.items()}


def nights_put_off(connection: Connection, line: str, testbed: str, first: date) -> dict[str, int]:
    """For each case that is waiting: how many nights the testbed has run since it was first put off.

    It goes by results and not by trials, since a night that is taken back from its comment has only those.
    """
    run, result, name = schema.run, schema.result, schema.case.c.name
    is_own = sa.and_(
        run.c.line == line,
        run.c.night >= first,
        run.c.is_backfill.is_not(True),
        schema.testbed.c.name == testbed,
    )
    runs = sa.select(run.c.night).join(schema.testbed).where(is_own)
    nights = sorted(connection.scalars(runs.distinct()))
    results = sa.select(name, run.c.night).join_from(result, run).join(schema.case).join(schema.testbed)
    put_off, cut_off = (codec.write_reason(reasons.say(key)) for key in ("put_off", "time_limit"))
    has_run = sa.or_(result.c.status.not_in(UNMEASURED), result.c.reason == cut_off)
    latest = results.with_only_columns(name, sa.func.max(run.c.night)).where(is_own, has_run).group_by(name)
    last_turns: dict[str, date] = dict(connection.execute(latest).all())
    found: dict[str, int] = {}
    waiting = results.where(is_own, result.c.reason == put_off).order_by(run.c.night)
    for case, night in connection.execute(waiting):
        if night > last_turns.get(case, date.min):
            found.setdefault(case, len(nights) - nights.index(night))
    return found
