"""What earlier nights say about how tonight's time should be shared: among the cases, and the shards."""

import random
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from tracker.analysis import agenda, sharing
from tracker.domain.agenda import Demand
from tracker.domain.plans import CasePlan
from tracker.domain.sensitivity import Sensitivity
from tracker.history import History
from tracker.store import turns

LOOK_BACK = timedelta(120)


def of_cases(history: History, testbed: str, night: date, plans: Sequence[CasePlan]) -> dict[str, Demand]:
    """A case that has not run on this testbed is expected to cost what it did on another."""
    with history.database.read() as connection:
        anywhere = turns.between(connection, history.line, night - LOOK_BACK, night)
        put_off = turns.nights_put_off(connection, history.line, testbed, night - LOOK_BACK)
    troubled = {
        series.bench_case.planned_name
        for incident in history.incidents(night)
        if incident.is_active and incident.is_bad_news and incident.testbed == testbed
        for series in incident.live
    }
    series: defaultdict[str, list[Sensitivity]] = defaultdict(list)
    for each in history.sensitivity() if history.settings.night_budget_s else ():
        if each.key.testbed.name == testbed:
            series[each.key.case.planned_name].append(each)
    found = {}
    for plan in plans:
        case = plan.case.name
        own = [turn for turn in anywhere.get(case, []) if turn.testbed == testbed]
        found[case] = Demand(
            case=case,
            cost_s=agenda.cost_of(own or anywhere.get(case, [])),
            priority=plan.priority,
            waited=1 + put_off.get(case, 0),
            has_incident=case in troubled,
            # Another round would start the server anew, and have it serve all the earlier cases again.
            wanted_rounds=agenda.rounds_wanted(series[case], own) if series[case] and not plan.server else 1,
        )
    return found


def by_lot(night: date, plans: Sequence[CasePlan]) -> dict[str, Demand]:
    """For a shard that knows no earlier night, and may never do so. Any fixed order would starve a case."""
    names = [plan.case.name for plan in plans]
    random.Random(night.toordinal()).shuffle(names)
    return {name: Demand(name, waited=number) for number, name in enumerate(names, 1)}


def shares(history: History, night: date, plans: Sequence[CasePlan], count: int) -> dict[str, int]:
    """Each case's shard. Tonight's results do not count, since one shard may start when another has ended."""
    with history.database.read() as connection:
        earlier = turns.between(connection, history.line, night - LOOK_BACK, night - timedelta(1))
    return sharing.shares({plan.case.name: earlier.get(plan.case.name, []) for plan in plans}, count)
