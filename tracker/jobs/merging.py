"""Bring the shards of a night together in the main database."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracker import reasons
from tracker.analysis import history
from tracker.config.settings import Settings
from tracker.domain.results import Result, Run, Status, Testbed, Trial
from tracker.domain.shards import shard_of
from tracker.errors import TrackerError
from tracker.jobs.progress import Progress
from tracker.store import reading, shards
from tracker.store.database import Database
from tracker.store.recording import Recording


def merge(settings: Settings, files: Sequence[Path], progress: Progress) -> Run:
    """Returns the latest run. Merging a shard again adds nothing, and a late one fills its gap."""
    runs: list[tuple[Run, dict[str, list[Trial]]]] = []
    plans: list[shards.Plan] = []
    for path in files:
        if not path.is_file():
            raise TrackerError(f"{path}: there is no such file. Name the databases that the shards wrote.")
        with Database.open(str(path)) as source, source.read() as connection:
            found = list(history.latest_attempts(reading.runs(connection, line=None)))
            runs += [(run, shards.trials(connection, run)) for run in found]
            plans += filter(None, [shards.plan(connection)])
    if not runs:
        raise TrackerError(f"{files[0]}: holds no results, so there is nothing to merge.")
    if len({plan.shard.of for plan in plans}) > 1:
        raise TrackerError("These shards split the matrix in different ways. Give every --shard the same N.")
    latest = max((run for run, _ in runs), key=lambda run: run.night)
    with Database.open(settings.db, create=True) as database:
        for run, trials in runs:
            _add(database, run, trials)
        for number in range(1, plans[0].shard.of + 1) if plans else ():
            if all(plan.shard.number != number for plan in plans):
                progress.note(
                    f"Shard {number}/{plans[0].shard.of} is absent; its cases are reported as missing."
                )
                _add_missing(database, latest, plans[0], number)
    return latest


def _add(database: Database, run: Run, trials: dict[str, list[Trial]]) -> None:
    pending = tuple(Result(result.case, Status.MISSING, reasons.say("not_run")) for result in run.results)
    recording = Recording.begin(database, replace(run, results=pending, attempt=1))
    recording.describe(run.environment, run.build_failure)
    for result in run.results:
        if result.case in recording.left:
            recording.save(result, trials=trials.get(result.case.name, ()))


def _add_missing(database: Database, run: Run, plan: shards.Plan, number: int) -> None:
    """Under the testbed that usually measures each, where a late merge will then replace it."""
    with database.read() as connection:
        known = {
            result.case.name
            for each in reading.runs(connection, run.night, run.night, run.line)
            for result in each.results
        }
        owed: dict[Testbed, list[Result]] = {}
        for case in plan.cases:
            if shard_of(case.name, plan.shard.of) == number and case.name not in known:
                testbed = shards.last_testbed(connection, case.name) or run.testbed
                owed.setdefault(testbed, []).append(
                    Result(case, Status.MISSING, reasons.say("dead_shard", number=number))
                )
    for testbed, results in owed.items():
        Recording.begin(
            database, replace(run, testbed=testbed, results=tuple(results), attempt=1, environment={})
        )
