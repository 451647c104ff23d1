"""Where measuring again starts: with which of an incident's cases, and at which commits."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median

from tracker.analysis.series import SeriesTable
from tracker.domain.findings import Ends, Outcome
from tracker.domain.incidents import AffectedSeries, Differences, Incident
from tracker.domain.results import SUITE_COMMIT, SUITE_EDITS
from tracker.domain.series import SeriesKey
from tracker.domain.shas import is_sha
from tracker.history import History
from tracker.investigate.runner import CommitRunner
from tracker.measure.revisions.base import RevisionSource
from tracker.measure.revisions.overlay import SOURCE
from tracker.store import reading

LOOK_BACK = timedelta(60)
ENOUGH = 10  # times the noise: a clearer step takes no fewer trials


def clearest_first(
    history: History, table: SeriesTable, incident: Incident, night: date
) -> list[AffectedSeries]:
    """For each case, the series that shows the incident most clearly for what a trial of it costs."""
    with history.database.read() as connection:
        costs = reading.trial_seconds(connection, night - LOOK_BACK)

    def cost(affected: AffectedSeries) -> float:
        seconds = costs.get(affected.bench_case.planned_name, 1)
        if affected.metric is None:
            return seconds
        series = table.series_numbers.get(SeriesKey(incident.machine, affected.bench_case, affected.metric))
        values = [] if series is None else table.values[table.points.of(series)][:-1].tolist()
        step = abs(affected.levels.after - affected.levels.before)
        noise: float = median([abs(b - a) for a, b in pairwise(values)] or [0])
        return seconds * (1 + (ENOUGH / 2 * noise / (step or 1)) ** 2)  # trials grow with the noise squared

    best = {affected.case: affected for affected in sorted(incident.current, key=cost, reverse=True)}
    return sorted(best.values(), key=cost)


def first_ends(runner: CommitRunner, revisions: Ends, differences: Differences) -> Ends:
    """`revisions` are those of the two nights. The suites' own commits go first, where they have moved."""
    moved = {name: (old, new) for name, old, new in differences}
    good, bad = moved.get(SUITE_COMMIT, ("", ""))
    if runner.settings.suites_url is not None and is_sha(good) and is_sha(bad):
        return Ends(good, bad, suites_url=runner.settings.suites_url)
    is_edited = SUITE_EDITS in moved or SUITE_COMMIT in moved
    if "workload" in moved and not _commits_change_code(runner.source, revisions):
        is_edited = True
    return replace(revisions, has_untried_edits=is_edited)


def after_the_suites(revisions: Ends, of_suites: Outcome, differences: Differences) -> Ends | None:
    """What is left to try once the suites' commits have been confirmed, or not. It is None if nothing is."""
    has_edits = any(name == SUITE_EDITS for name, _, _ in differences)
    if of_suites in ("code", "flaky") or (revisions.good == revisions.bad and not has_edits):
        return None
    are_cleared = of_suites in ("machine", "gone")
    return replace(revisions, has_untried_edits=has_edits or not are_cleared)


def _commits_change_code(source: RevisionSource, revisions: Ends) -> bool:
    good, bad = revisions.good, revisions.bad
    changed = source.changed_files(good, bad) if good and source.find(good) and source.find(bad) else []
    return any(Path(file).suffix in (*SOURCE, ".yaml", ".yml") for file in changed)
