"""Read the raw samples behind a point."""

from collections.abc import Collection

import sqlalchemy as sa

from tracker.domain.results import Case, Status
from tracker.store import schema
from tracker.store.database import Connection


def by_trial(
    connection: Connection, run_ids: Collection[int], case: Case, metric: str
) -> list[list[list[float]]]:
    """For each of these runs that still has them, the samples of each trial that counted."""
    if not run_ids:
        return []
    trial, sample = schema.trial, schema.sample
    name = f"{case.name} {metric}" if case.parent else metric
    query = (
        sa.select(trial.c.run_id, trial.c.id, sample.c.value)
        .select_from(sample.join(trial).join(schema.case))
        .where(trial.c.run_id.in_(run_ids), schema.case.c.name == case.planned_name)
        .where(trial.c.status == Status.OK.value, trial.c.disturbance == "")
        .where(sample.c.metric == name, sample.c.warmup.is_(False))
    )
    found: dict[int, dict[int, list[float]]] = {}
    for run_id, trial_id, value in connection.execute(query):
        found.setdefault(run_id, {}).setdefault(trial_id, []).append(value)
    return [list(trials.values()) for trials in found.values()]
