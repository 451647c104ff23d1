"""Keep a running night within its time, by booking what is left of it anew before each case."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tracker.analysis import agenda
from tracker.domain.agenda import Booking, Demand
from tracker.domain.plans import CasePlan
from tracker.measure.server import by_server


@dataclass(frozen=True)
class Allowance:
    """The time that a run may take, and the cases' claims on it. By default it has all that it needs."""

    demands: Mapping[str, Demand] = field(default_factory=dict)
    budget_s: float | None = None
    job_ends_at: float = math.inf  # on the monotonic clock
    search_s: float = 0  # that the job would like to have left afterwards
    shard: str = ""  # as I/N, if the run is of one


class Pacer:
    """Its time starts when it is made."""

    def __init__(self, plans: Sequence[CasePlan], allowance: Allowance) -> None:
        self._plans = {plan.case.name: plan for plan in plans}
        demands = [allowance.demands.get(name, Demand(name)) for name in self._plans]
        now = time.monotonic()
        time_s = agenda.time_to_share(
            demands, allowance.budget_s, allowance.job_ends_at - now, allowance.search_s
        )
        self._ends_at = now + time_s
        self._waiting = agenda.in_order(demands, time_s)
        self._done: list[Demand] = []
        if allowance.budget_s is None and not self.put_off():
            # A case may feel the one before it, so the order changes only where there is a need.
            self._waiting = sorted(demands, key=lambda each: -each.priority)

    def bookings(self) -> list[Booking]:
        """For the cases that have not run, the most urgent first."""
        usual_s = agenda.usual_cost([*self._done, *self._waiting])
        return agenda.book(self._waiting, self._ends_at - time.monotonic(), usual_s, bool(self._done))

    def put_off(self) -> list[CasePlan]:
        return [self._plans[each.case] for each in self.bookings() if not each.rounds]

    def waiting(self) -> list[CasePlan]:
        return [self._plans[each.case] for each in self._waiting]

    def upcoming(self) -> list[tuple[CasePlan, Booking]]:
        """Those that will run, in the order in which they will. The server that is up is used first."""
        booked = {each.case: each for each in self.bookings() if each.rounds}
        names = [*(each.case for each in self._done[-1:]), *booked]
        plans = by_server([self._plans[name] for name in names])
        return [(plan, booked[plan.case.name]) for plan in plans if plan.case.name in booked]

    def ran(self, plan: CasePlan, round_s: float) -> None:
        [demand] = (each for each in self._waiting if each.case == plan.case.name)
        self._waiting.remove(demand)
        self._done.append(replace(demand, cost_s=round_s))
