"""Share a night's time among its cases: which go first, which are put off, and which get further rounds."""

import math
from collections.abc import Sequence
from statistics import median, median_high

from tracker.domain.agenda import Booking, Demand, Turn
from tracker.domain.metrics import SECONDARY
from tracker.domain.sensitivity import NEAR_ITS_FLOOR, Sensitivity

RECENT_TURNS = 5  # from which a case's cost is taken
MOST_FAIR_TURNS = 1.9  # No case may wait more than two, and `cost_of` errs on the long side.
FOR_THE_OVERDUE = 0.75  # of a later night. The rest is kept for incidents and priorities.
FOR_SEARCHING = 0.25  # of a job that is too short for all its cases
MOST_ROUNDS = 5


def cost_of(turns: Sequence[Turn]) -> float | None:
    """A case that has just become slower is believed at once. One that ended early may have crashed."""
    seconds = [turn.seconds for turn in turns[-RECENT_TURNS:]]
    return max(seconds[-1], median(seconds)) if seconds else None


def usual_cost(demands: Sequence[Demand]) -> float | None:
    """What a case that has never run is expected to cost."""
    known = [each.cost_s for each in demands if each.cost_s is not None]
    return median(known) if known else None


def rounds_wanted(series: Sequence[Sensitivity], turns: Sequence[Turn]) -> int:
    """With how many rounds one case's series would see their floors. Noise falls with their square root.

    The series are as steady as the rounds of their last turns made them, so those are given up only slowly.
    """
    usual = median_high([turn.rounds for turn in turns[-RECENT_TURNS:]] or [1])
    wanted = [1, usual - 1]
    for each in series:
        if each.detects and each.floor and each.key.metric.name not in SECONDARY:
            needed = math.ceil(usual * (each.detects / (NEAR_ITS_FLOOR * each.floor)) ** 2)
            wanted.append(min(needed, usual) if each.remedy == "machine" else needed)
    return max(wanted)


def time_to_share(demands: Sequence[Demand], budget_s: float | None, job_s: float, search_s: float) -> float:
    """`job_s` is what is left of the job. Where cases take turns anyway, some is kept for searching."""
    if budget_s is None and sum(_costs(demands).values()) <= job_s:
        return job_s
    return min(budget_s or math.inf, job_s - min(search_s, FOR_SEARCHING * job_s))


def in_order(demands: Sequence[Demand], time_s: float) -> list[Demand]:
    """Incidents go first, then priorities, then those that have waited longest; but none may starve.

    A case's fair turn comes as often as the whole matrix fits into the nights.
    """
    costs = {case: min(seconds, time_s) for case, seconds in _costs(demands).items()}
    ranked = sorted(demands, key=lambda each: (not each.has_incident, -each.priority, -each.waited))
    if time_s <= 0 or sum(costs.values()) <= time_s:
        return ranked
    longest_wait = max(2, math.floor(MOST_FAIR_TURNS * sum(costs.values()) / time_s))
    # Give each case the last night on which it could still run, counted from tonight as 0.
    by_wait, last_nights = sorted(ranked, key=lambda each: -each.waited), {}
    night, used_s = longest_wait + 1, 0.0
    for each in reversed(by_wait):
        if used_s >= FOR_THE_OVERDUE * time_s or used_s + costs[each.case] > time_s:
            night, used_s = night - 1, 0
        if longest_wait - each.waited < night:
            night, used_s = longest_wait - each.waited, 0
        last_nights[each.case] = night
        used_s += costs[each.case]
    overdue = [each for each in by_wait if last_nights[each.case] <= 0]
    return overdue + [each for each in ranked if last_nights[each.case] > 0]


def book(
    ordered: Sequence[Demand], left_s: float, usual_s: float | None, has_begun: bool = False
) -> list[Booking]:
    """Each case that still fits is booked, and what time is then left goes to further rounds.

    A night's first case always runs. Otherwise one that is longer than the whole budget never would.
    """
    costs = {each.case: usual_s if each.cost_s is None else each.cost_s for each in ordered}
    rounds = dict.fromkeys(costs, 0)
    for number in range(MOST_ROUNDS):
        for each in ordered:
            seconds = costs[each.case] or 0
            if rounds[each.case] == number < each.wanted_rounds and (seconds <= left_s or not has_begun):
                rounds[each.case] += 1
                left_s, has_begun = left_s - seconds, True
    return [Booking(case, rounds[case], cost and cost * (rounds[case] or 1)) for case, cost in costs.items()]


def total_s(bookings: Sequence[Booking]) -> float | None:
    """How long the cases that run are expected to take."""
    seconds = [each.seconds for each in bookings if each.rounds]
    return None if None in seconds else sum(filter(None, seconds))


def _costs(demands: Sequence[Demand]) -> dict[str, float]:
    usual_s = usual_cost(demands) or 0
    return {each.case: usual_s if each.cost_s is None else each.cost_s for each in demands}
