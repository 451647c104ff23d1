"""What a branch is judged by: its own runs, after those of the main branch up to where it left that."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date

from tracker.analysis.incidents import findings
from tracker.analysis.order import Order
from tracker.analysis.series import Excluded, Stretch
from tracker.domain.incidents import Incident
from tracker.domain.results import Run
from tracker.domain.series import Place, SeriesKey
from tracker.store import reading
from tracker.store.database import Connection


def runs_of(
    connection: Connection, line: str, misdated: Collection[date], last: date = date.max
) -> dict[int, Run]:
    """They are without their results, and by id. A misdated night counts only if it is `last` itself."""
    every = reading.run_headers(connection, last=last)
    main = {key: run for key, run in every.items() if run.night == last or run.night not in misdated}
    if not line:
        return main
    own = reading.run_headers(connection, last=last, line=line)
    inherited = _up_to_the_fork(Order(main.values()), list(own.values()))
    return {key: run for key, run in main.items() if Place(run.night, run.revision.sha) in inherited} | own


def before_the_baseline(
    incidents: Iterable[Incident], line: str, runs: Mapping[int, Run]
) -> list[Excluded | Stretch]:
    """A branch inherits each series' level at the fork, and none of the main branch's earlier ones."""
    if not line:
        return []
    inherited = {Place(run.night, run.revision.sha) for run in runs.values() if run.tracked}
    of_main = [each for each in incidents if not each.line]
    found: list[Excluded | Stretch] = [
        Stretch(SeriesKey(incident.machine, each.bench_case, each.metric), before=place)
        for incident in of_main
        for each in incident.affected
        if each.metric and each.ending in (None, "recovered", "unmeasured")
        for place in (each.bad, each.since)
        if place in inherited
    ]
    last = max((place.night for place in inherited), default=date.min)
    for each in findings.refuted_points(of_main):
        if isinstance(each, Excluded):
            found.append(each)
        elif each.since in inherited:
            first_own = min(
                (Place(r.night, r.revision.sha) for r in runs.values() if not r.tracked), key=_night
            )
            found.append(each._replace(before=first_own, until=min(each.until, last)))
    return found


def _night(place: Place) -> date:
    return place.night


def _up_to_the_fork(main: Order, own: list[Run]) -> set[Place]:
    starts = {sha for run in own for sha in (run.revision.sha, *run.revision.ancestors)}
    if forks := [stop for stop, place in enumerate(main.places) if place.sha in starts]:
        return set(main.places[: forks[-1] + 1])
    if any(run.revision.position for run in own):
        return set()  # Git has been asked, and the branch is older than all that was measured.
    return {place for place in main.places if own and place.night <= own[0].night}
