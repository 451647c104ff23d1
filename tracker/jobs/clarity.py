"""Which of an incident's cases shows it most clearly, for what a trial of it costs."""

from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from tracker.config.settings import Settings
from tracker.domain.incidents import Incident, Member, MemberKey
from tracker.store import reading
from tracker.store.database import Database

LOOK_BACK = timedelta(60)
ENOUGH = 10  # times the noise: a clearer step takes no fewer trials


def clearest_first(database: Database, settings: Settings, incident: Incident, night: date) -> list[Member]:
    """One member for each case."""
    names = {member.case for member in incident.current}
    with database.read() as connection:
        costs = reading.trial_seconds(connection, night - LOOK_BACK)
        runs = list(
            reading.runs(
                connection, night - LOOK_BACK, night, only=names.__contains__, aliases=settings.aliases
            )
        )
    series: dict[MemberKey, list[float]] = {}
    for result in (each for run in runs if run.testbed.name == incident.testbed for each in run.results):
        for point in result.trusted_points:
            series.setdefault((result.case.name, result.case.identity, point.metric.name), []).append(
                point.value
            )

    def cost(member: Member) -> float:
        seconds = costs.get(member.case) or costs.get(member.case.partition("/")[0], 1)
        if member.before is None or member.after is None:
            return seconds
        values, step = series.get(member.key, [])[:-1], abs(member.after - member.before)
        noise = median([abs(b - a) for a, b in pairwise(values)] or [0])
        return seconds * (1 + (ENOUGH / 2 * noise / (step or 1)) ** 2)  # trials grow with the noise squared

    best = {member.case: member for member in sorted(incident.current, key=cost, reverse=True)}
    return sorted(best.values(), key=cost)
