"""Which of an incident's cases shows it most clearly, for what a trial of it costs."""

from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from tracker.analysis.series import SeriesTable
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.series import SeriesKey
from tracker.history import History
from tracker.store import reading

LOOK_BACK = timedelta(60)
ENOUGH = 10  # times the noise: a clearer step takes no fewer trials


def clearest_first(
    history: History, table: SeriesTable, incident: Incident, night: date
) -> list[AffectedSeries]:
    """It keeps the clearest series of each case."""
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
