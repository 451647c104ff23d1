"""Find the commits behind the steps between backfilled points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from tracker.analysis.detect.changes import suspected_moves
from tracker.analysis.series import SeriesTable
from tracker.domain.findings import Ends, Finding
from tracker.domain.incidents import Incident
from tracker.domain.results import Testbed
from tracker.history import History
from tracker.investigate import investigation, search
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.investigate.trials import Target, TrialLog
from tracker.store import backfill, findings


def find_commits(
    history: History, runner: CommitRunner, testbed: Testbed, shas: Sequence[str]
) -> list[Finding]:
    """Incidents are searched as on any night. Returns the findings for the steps that none of them holds.

    A step needs several points before it to become an incident, and a backfill has few to spare.
    """

    def own() -> list[Incident]:
        return [
            i for i in history.incidents() if i.is_active and i.machine == testbed and i.bad.sha in shas[1:]
        ]

    if unsettled := [each for each in own() if not investigation.is_settled(each)]:
        for _ in investigation.investigate(history, runner, history.nights()[-1], unsettled):
            pass
    held = {(series.case, series.bad.sha) for incident in own() for series in incident.current}
    steps: dict[tuple[str, str], tuple[float, Target]] = {}
    for good, bad, size, target in _steps(history.table(date.min), testbed, shas):
        if (target.case.name, bad) not in held and size > steps.get((good, bad), (0,))[0]:
            steps[good, bad] = size, target
    found = [
        _search(history, runner, testbed, Ends(good, bad), target)
        for (good, bad), (_, target) in steps.items()
    ]
    return [each for each in found if each.outcome != "gone"]


def _steps(
    table: SeriesTable, testbed: Testbed, shas: Sequence[str]
) -> Iterator[tuple[str, str, float, Target]]:
    """Each comes with its size, in floors."""
    for number, key in enumerate(table.keys):
        if key.testbed != testbed or not table.is_watched[number] or key.metric.name == "prepare":
            continue
        if table.has_curves[number]:  # One earlier point is enough for a change in it to be an incident.
            continue
        rows = {table.place(table.points, row).sha: row for row in table.points.of(number).tolist()}
        own = [sha for sha in shas if sha in rows]
        if not own:
            continue
        values, floor = [float(table.values[rows[sha]]) for sha in own], table.threshold(rows[own[-1]]).at
        for index in suspected_moves(values, floor):
            move = values[index] - values[index - 1]
            target = Target(key.case, key.metric, abs(move) / 2, key.metric.sign * move < 0)
            yield own[index - 1], own[index], abs(move) / (floor(values[index - 1]) or 1e-12), target


def _search(history: History, runner: CommitRunner, testbed: Testbed, ends: Ends, target: Target) -> Finding:
    """It is kept after each trial, so that the same command goes on with it."""
    key = backfill.Step(testbed.name, target.case.name, ends.good, ends.bad)

    def save(finding: Finding) -> None:
        with history.database.write() as connection:
            backfill.put_search(connection, key, findings.as_text(finding))

    with history.database.read() as connection:
        stored = backfill.search(connection, key)
    log = TrialLog(runner, findings.from_text(stored) if stored else Finding(ends, target.sought), save)
    try:
        if not log.finding.is_final:
            search.between_commits(log, target)
            save(log.finding)
    except PutOff as why:
        return replace(log.finding, obstacle=why.obstacle)
    return log.finding
