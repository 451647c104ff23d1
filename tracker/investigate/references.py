"""Find out how fast this host is, before its figures are set beside those of other hosts."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from tracker.analysis import pool
from tracker.analysis.pool import Pool
from tracker.analysis.series import SeriesTable
from tracker.domain import packages
from tracker.domain.agenda import Demand
from tracker.domain.findings import Variant
from tracker.domain.plans import CasePlan
from tracker.domain.results import Case, Result, Status, Testbed
from tracker.domain.series import Place
from tracker.investigate.pacing import Allowance, Pacer
from tracker.investigate.runner import CommitRunner
from tracker.measure.host import Host
from tracker.measure.revisions.base import Unavailable


@dataclass(frozen=True)
class References:
    """It tells `host` its speed in each case, and every later trial of that case is then scaled."""

    table: SeriesTable
    testbed: Testbed
    night: date
    host: Host
    # It gives a runner for one reference. It is None where no earlier commit can be measured on this host.
    runner_for: Callable[[Place], AbstractContextManager[CommitRunner]] | None

    def before_a_night(
        self, plans: Sequence[CasePlan], allowance: Allowance
    ) -> tuple[list[CasePlan], Allowance]:
        """Returns the cases that are ready, and what is left of the night. The others are put off."""
        usual = pool.usual(self.table, self.testbed)
        plans = [replace(plan, usual=usual.get(plan.case)) for plan in plans]
        unknown = self._unknown([plan.case for plan in plans], Pool.hosts_differ)
        if not unknown:
            return plans, allowance
        twice = {case.name: _twice(allowance.demands.get(case.name, Demand(case.name))) for case in unknown}
        put_off = Pacer(plans, replace(allowance, demands={**allowance.demands, **twice})).put_off()
        ready, started_at = [plan for plan in plans if plan not in put_off], time.monotonic()
        self._measure([plan.case for plan in ready if plan.case in unknown])
        if allowance.budget_s is not None:
            allowance = replace(
                allowance, budget_s=max(1e-3, allowance.budget_s - (time.monotonic() - started_at))
            )
        return ready, allowance

    def before_a_search(self, cases: Collection[Case]) -> None:
        """Trials are compared with the nights' levels, so they must be on the same scale."""
        self._measure(self._unknown(cases, lambda each: each.hosts_differ() or each.may_be_an_odd_host()))

    @cached_property
    def _pools(self) -> dict[Case, Pool]:
        return pool.pools(self.table, self.testbed, self.host.name) if self.runner_for else {}

    def _unknown(self, cases: Collection[Case], matters: Callable[[Pool], bool]) -> list[Case]:
        """The cases that need a reference. Where earlier nights give the host's speed, it is told that."""
        found = []
        for case in cases:
            if case in self._pools and not self.host.knows(case) and matters(self._pools[case]):
                if known := self._pools[case].known_speeds(self.night):
                    self.host.speeds.update(known)
                else:
                    found.append(case)
        return found

    def _measure(self, cases: Collection[Case]) -> None:
        """A reference that can no longer be measured gives way to the case's next."""
        untried = {case: self._pools[case].references() for case in cases}
        while untried:
            assert self.runner_for is not None
            by_reference = defaultdict(list)
            for case, references in untried.items():
                by_reference[references.pop(0)].append(case)
            for reference, own in by_reference.items():
                with self.runner_for(reference) as runner:
                    runner.progress.note(
                        f"Hosts may differ, so {reference.sha[:7]} is measured on this one too."
                    )
                    for case in own:
                        results = self._results(runner, reference, case)
                        self.host.speeds.update(self._pools[case].speeds(reference, results))
            untried = {case: left for case, left in untried.items() if left and not self.host.knows(case)}

    def _results(self, runner: CommitRunner, reference: Place, case: Case) -> list[Result]:
        """It gets back the packages that it had. Otherwise a slower package would pass for a slower host."""
        sha = runner.source.find(reference.sha)
        if sha is None:
            return []
        recorded = packages.without(self.table.packages(self.testbed, reference), runner.own_packages(sha))
        moved = packages.changes(recorded, runner.packages(sha)) if runner.settings.bisect_packages else ()
        as_it_was = Variant(sha).with_packages({each.name: each.before for each in moved})
        for variant in [as_it_was, Variant(sha)] if moved else [Variant(sha)]:
            with suppress(Unavailable):
                results = runner.measure_in_full(variant, case)
                if results[0].status is Status.OK and not results[0].is_disturbed:
                    return results
        return []


def _twice(demand: Demand) -> Demand:
    return replace(demand, cost_s=demand.cost_s and 2 * demand.cost_s)
