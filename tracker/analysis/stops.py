"""Put every measured commit of every night in one order."""

from collections.abc import Sequence
from datetime import date

from tracker.analysis import history
from tracker.domain.archive import Stop
from tracker.domain.incidents import Incident
from tracker.domain.results import Run

StopKey = tuple[date, str, str]


def key_of(run: Run) -> StopKey:
    return run.night, run.revision.sha, run.line


def in_order(runs: Sequence[Run], incidents: Sequence[Incident]) -> dict[StopKey, Stop]:
    """Where git does not know a night's order, an incident's good commit goes before its bad one."""
    lateness: dict[tuple[date, str], int] = {}
    for incident in incidents:
        for good in (member.good for member in incident.members):
            if good and good.night == incident.bad.night and good.sha != incident.bad.sha:
                lateness |= {(good.night, good.sha): -1, (good.night, incident.bad.sha): 1}
    first_night = {run.revision.sha: run.night for run in reversed(runs)}
    last_night = {run.revision.sha: run.night for run in runs}

    def guess(run: Run) -> int:
        """A commit that spans two nights ends the one and begins the other."""
        sha = run.revision.sha
        spanning = (last_night[sha] > run.night) - (first_night[sha] < run.night)
        return lateness.get((run.night, sha), 0) + 2 * spanning

    tracked = history.in_order(sorted((run for run in runs if run.tracked), key=guess))
    others = [run for run in runs if not run.tracked]
    return {key_of(run): Stop(run.night, run.revision, run.line) for run in (*tracked, *others)}
