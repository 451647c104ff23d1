"""`tracker nightly --shard`: which cases are this machine's, and what earlier nights say of them."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.agenda import Demand
from tracker.domain.plans import CasePlan
from tracker.domain.results import Run
from tracker.domain.shards import Shard, shard_of
from tracker.errors import TrackerError
from tracker.history import History, demands, project
from tracker.store import postgres, shards
from tracker.store.database import Database


def check(settings: Settings, main_copy: Path | None) -> None:
    """A shard that went on without its copy would share the cases out otherwise than the others do."""
    if main_copy is None:
        return
    if not main_copy.is_file():
        raise TrackerError(f"{main_copy}: there is no such file. Give --history a file of `tracker backup`.")
    with Database.open(str(main_copy)) as database:
        project.check(database, settings)


def take(
    own: History, main_copy: Path | None, shard: Shard, run: Run, plans: Sequence[CasePlan]
) -> tuple[list[CasePlan], dict[str, Demand]]:
    """This shard's cases, and their claims on its night.

    The shards never talk, so they balance their times only by a history that all of them have.
    """
    with ExitStack() as stack:
        history = own
        if main_copy:
            history = History(stack.enter_context(Database.open(str(main_copy))), own.settings, own.line)
        if main_copy or own.settings.sync or postgres.is_url(own.settings.db):
            shares = demands.shares(history, run.night, plans, shard.of)
        else:
            shares = {plan.case.name: shard_of(plan.case.name, shard.of) for plan in plans}
        chosen = [plan for plan in plans if shares[plan.case.name] == shard.number]
        if history is own and own.settings.night_budget_s and not own.nights():
            claims = demands.by_lot(run.night, chosen)
        else:
            claims = demands.of_cases(history, run.testbed.name, run.night, chosen)
    with own.database.write() as connection:
        shards.put_plan(
            connection, shards.Plan(shard, {plan.case: plan.rules.stats for plan in plans}, shares)
        )
    return chosen, claims
