"""`tracker merge`: bring the shards of a night together in the main database."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracker.analysis.attempts import latest_attempts
from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.progress import Progress
from tracker.domain.results import Case, Result, Run, Status, Testbed, Trial
from tracker.errors import TrackerError
from tracker.history import merging, storage
from tracker.history.continuity import Past
from tracker.store import reading, shards
from tracker.store.database import Database
from tracker.store.recording import Recording


def merge(settings: Settings, files: Sequence[Path], progress: Progress) -> Run:
    """Returns the latest run. Merging a shard again adds nothing, and a late one fills its gap."""
    runs: list[tuple[Run, dict[str, list[Trial]], shards.Plan | None]] = []
    dated: list[tuple[Run, shards.Plan]] = []
    for path in files:
        if not path.is_file() or not path.stat().st_size:
            raise TrackerError(f"{path}: there is no such file, or it is empty. Name the shards' databases.")
        with Database.open(str(path)) as source, source.read() as connection:
            found, plan = list(latest_attempts(reading.runs(connection, line=None))), shards.plan(connection)
            runs += [(run, shards.trials(connection, run), plan) for run in found]
            if found and plan:
                dated.append((found[-1], plan))
    if not runs:
        raise TrackerError(f"{files[0]}: holds no results, so there is nothing to merge.")
    latest = max((run for run, _, _ in runs), key=lambda run: run.night)
    plans = [plan for run, plan in dated if run.night == latest.night]
    if len({plan.shard.of for plan in plans}) > 1:
        raise TrackerError("These shards split the matrix in different ways. Give every --shard the same N.")
    with storage.for_storing(settings, create=True) as database, database.on_one_machine("merging"):
        with database.write() as connection:
            past = Past.read(connection, settings.branch)
            for run, plan in dated:
                shards.forget_missing(connection, run, reasons.say("dead_shard", number=plan.shard.number))
        for run, trials, plan in runs:
            results = tuple(_in_its_form(each, plan, past) for each in run.results)
            merging.add(database, replace(run, results=results), trials)
        for number in range(1, plans[0].shard.of + 1) if plans else ():
            if _add_missing(database, latest, plans[0], number, past):
                progress.note(f"Shard {number}/{plans[0].shard.of} is absent for {latest.night}.")
    return latest


def _in_its_form(result: Result, plan: shards.Plan | None, past: Past) -> Result:
    """A shard has no history, so only now can a changed `stat` be seen."""
    planned = Case(result.case.planned_name, result.case.identity)
    stats = result.rules.stats or (plan.cases.get(planned, {}) if plan else {})  # A skipped one has no rules.
    return replace(result, case=replace(result.case, identity=past.form_of(planned, stats).identity))


def _add_missing(database: Database, run: Run, plan: shards.Plan, number: int, past: Past) -> bool:
    """The shard's cases that the night lacks, each under its usual testbed. Says whether there were any."""
    with database.read() as connection:
        known = {
            result.case.name
            for each in reading.runs(connection, run.night, run.night, run.line)
            for result in each.results
        }
        owed: dict[Testbed, list[Result]] = {}
        for case, stats in plan.cases.items():
            if plan.shares[case.name] == number and case.name not in known:
                testbed = shards.last_testbed(connection, case.name) or run.testbed
                owed.setdefault(testbed, []).append(
                    Result(
                        past.form_of(case, stats), Status.MISSING, reasons.say("dead_shard", number=number)
                    )
                )
    for testbed, results in owed.items():
        Recording.begin(
            database, replace(run, testbed=testbed, results=tuple(results), attempt=1, environment={})
        )
    return bool(owed)
