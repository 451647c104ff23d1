"""Drop the raw samples of old runs. Their points, results and trials stay."""

from datetime import date

import sqlalchemy as sa

from tracker.store import schema
from tracker.store.database import Connection


def drop_samples(connection: Connection, before: date) -> int:
    old = sa.select(schema.trial.c.id).join(schema.run).where(schema.run.c.night < before)
    return connection.execute(schema.sample.delete().where(schema.sample.c.trial_id.in_(old))).rowcount
