"""Add the runs of another database, with their trials. Adding one again changes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from tracker.domain import reasons
from tracker.domain.results import UNMEASURED, Case, Result, Run, Status, Trial
from tracker.store import reading, recording, shards
from tracker.store.database import Database
from tracker.store.recording import Recording

LONGEST_RUN = timedelta(2)


def add_recent(database: Database, source: Database, since: datetime) -> None:
    """Add the runs that may have been written to after `since`."""
    with source.read() as connection:
        nights = recording.nights_begun_after(connection, since - LONGEST_RUN)
        runs = [run for night in nights for run in reading.runs(connection, night, night, line=None)]
        trials = [shards.trials(connection, run, only_its_attempt=True) for run in runs]
    for run, own in zip(runs, trials, strict=True):
        add(database, run, own)


def add(database: Database, run: Run, trials: dict[str, list[Trial]]) -> None:
    """What differs from a result that is stored was measured again, and becomes another attempt."""
    with database.read() as connection:
        of_night = reading.runs(connection, run.night, run.night, run.line, run.revision.sha)
        attempts = [each for each in of_night if each.testbed == run.testbed]
    planned = {(result.case, result.status, result.reason) for each in attempts for result in each.results}
    stored: dict[Case, list[tuple[Run, Result]]] = {}
    for attempt in attempts:
        for result in (each for each in attempt.results if each.status not in UNMEASURED):
            stored.setdefault(result.case, []).append((attempt, result))
    new = [r for r in run.results if r.case not in stored and (r.case, r.status, r.reason) not in planned]
    again = [
        r
        for r in run.results
        if r.case in stored and r.status not in UNMEASURED and not _is_known(run, r, stored[r.case])
    ]
    for results, is_again in ((new, False), (again, True)):
        if not results and (attempts or is_again):
            continue
        pending = tuple(Result(result.case, Status.MISSING, reasons.say("not_run")) for result in results)
        recording = Recording.begin(database, replace(run, results=pending, attempt=1), is_again)
        recording.describe(run.environment, run.build_failure, run.packages)
        for result in results:
            recording.save(result, trials=trials.get(result.case.name, ()))


def _is_known(run: Run, result: Result, stored: Sequence[tuple[Run, Result]]) -> bool:
    """Whether it is the latest attempt, or an earlier one from a file that is merged once more."""
    latest, latest_result = stored[-1]
    is_newer = run.measured_at and latest.measured_at and run.measured_at > latest.measured_at
    candidates = [latest_result] if is_newer else [each for _, each in stored]
    return any(_figures(each) == _figures(result) for each in candidates)


def _figures(result: Result) -> tuple[Status, dict[str, float]]:
    return result.status, {point.metric.name: point.value for point in result.points}
