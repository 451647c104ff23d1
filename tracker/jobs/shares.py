"""`tracker nightly --shard`: which cases are this machine's, and what earlier nights say of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.agenda import Demand
from tracker.domain.plans import CasePlan
from tracker.domain.results import Run
from tracker.domain.shards import Shard, shard_of
from tracker.errors import TrackerError
from tracker.history import History, demands, project, storage
from tracker.store import shards
from tracker.store.database import Database


def check(settings: Settings, main_copy: Path | None) -> None:
    """A shard that went on without its copy would share the cases out otherwise than the others do."""
    if main_copy is None:
        return
    if not main_copy.is_file():
        raise TrackerError(f"{main_copy}: there is no such file. Give --history a file of `tracker backup`.")
    with Database.open(str(main_copy)) as database:
        project.check(database, settings)


@contextmanager
def earlier_nights(own: History, main_copy: Path | None) -> Iterator[History]:
    """A shard's own database may hold nothing, and the copy of the main one then stands for it."""
    if main_copy is None:
        yield own
    else:
        with Database.open(str(main_copy)) as database:
            yield History(database, own.settings, own.line)


def take(
    own: History, history: History, shard: Shard, run: Run, plans: Sequence[CasePlan]
) -> tuple[list[CasePlan], dict[str, Demand]]:
    """This shard's cases, and their claims on its night. `history` has the earlier nights.

    The shards never talk, so they balance their times only by a history that all of them have.
    """
    if history is not own or storage.is_shared(own.settings):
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
