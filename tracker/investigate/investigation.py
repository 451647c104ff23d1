"""Settle a night's incidents by measuring again: is it real, is it the code, and which commit?"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property

from tracker.domain.findings import Ends, Finding, Sought
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.results import Run
from tracker.domain.series import CaseKey, Place, SeriesKey
from tracker.errors import TimeIsUp
from tracker.history import History
from tracker.investigate import (
    confirm,
    divergence,
    fixes,
    narrow,
    outputs,
    package_search,
    patches,
    search,
    suspects,
)
from tracker.investigate.runner import CommitRunner, GpuBusy, OutOfBudget, PutOff
from tracker.investigate.trials import STEP_SHARE, Target, TrialLog

GOOD_NEWS_FOR = timedelta(7)  # A night looks for the commit of a gain or a fix that is no older.
ORDINARY_NIGHTS = 30
RECURS_WITHIN = 3  # points. Two spikes that lie further apart are the series' ordinary noise.


def is_settled(incident: Incident) -> bool:
    finding = incident.finding
    return finding is not None and finding.is_final and not confirm.unchecked(incident, finding)


def unsettled(history: History, run: Run, cases: Collection[str]) -> list[Incident]:
    """The incidents to investigate after this run. `cases` are those that can be measured again."""
    # A backfilled commit can be measured only with today's benchmark laid over it.
    backfilled = history.backfilled()
    return [
        incident
        for incident in history.incidents(run.night)
        if _is_due(incident, run.night)
        and incident.machine == run.testbed
        and incident.bad not in backfilled
        and any(series.bench_case.planned_name in cases for series in incident.current)
    ]


def _is_due(incident: Incident, night: date) -> bool:
    if not incident.is_active:
        return fixes.is_due(incident) and night - (incident.closed_on or night) <= GOOD_NEWS_FOR
    is_stale = incident.kind == "improvement" and night - incident.opened_on > GOOD_NEWS_FOR
    return (not is_stale and not is_settled(incident)) or _has_hunks_to_try(incident)


def _has_hunks_to_try(incident: Incident) -> bool:
    finding = incident.finding
    if finding is None or not incident.is_active or not finding.is_final:
        return False
    return narrow.is_due(finding) or narrow.has_undo(finding) or divergence.is_due(finding)


def needs_todays_benchmarks(incident: Incident, backfilled: Collection[Place]) -> bool:
    """Whether its commits can be compared only as a backfill measures them."""
    spans_two_forms = any(each.ending == "carried" for each in incident.affected)
    return spans_two_forms or incident.good in backfilled or incident.bad in backfilled


def investigate(
    history: History, runner: CommitRunner, night: date, incidents: Sequence[Incident], anew: bool = False
) -> Iterator[tuple[Incident, Finding]]:
    """Yields each finding as it changes for readers. Gains and fixes get what is left of the budget.

    `anew` starts from nothing, and replaces an earlier finding only with a finished one.
    """
    active = [each for each in incidents if each.is_active]
    yield from _settle_and_narrow(history, runner, night, [i for i in active if i.is_bad_news], anew)
    # Trials may show that what looks like rounding is more, so it goes before the good news.
    yield from _settle_and_narrow(history, runner, night, [i for i in active if i.kind == "rounding"], anew)
    for incident in incidents:
        if not incident.is_active:
            yield incident, fixes.find(history, runner, night, incident, anew)
    yield from _settle(history, runner, night, [i for i in active if i.kind == "improvement"], anew)


def _settle_and_narrow(
    history: History, runner: CommitRunner, night: date, losses: Sequence[Incident], anew: bool
) -> Iterator[tuple[Incident, Finding]]:
    settled = {each.id for each in losses}
    for incident, finding in _settle(
        history, runner, night, [i for i in losses if anew or not is_settled(i)], anew
    ):
        settled.add(incident.id)
        yield incident, finding
    for incident in history.incidents() if settled else ():
        if incident.id in settled and _has_hunks_to_try(incident):
            investigation = Investigation(history, runner, night, incident, anew=False)
            investigation.narrow()
            yield incident, investigation.log.finding


def _settle(
    history: History, runner: CommitRunner, night: date, incidents: Sequence[Incident], anew: bool
) -> Iterator[tuple[Incident, Finding]]:
    """Every incident is confirmed before any is bisected."""
    seen: set[int] = set()
    while incidents:
        begun = [Investigation(history, runner, night, each, anew and not seen) for each in incidents]
        for step in (Investigation.confirm, Investigation.bisect, Investigation.cross_check):
            for investigation in begun:
                with investigation.until_put_off():
                    step(investigation)
                yield investigation.incident, investigation.log.finding
        # Cases with another cause have become incidents of their own, and get their turn now.
        seen |= {incident.id for incident in incidents}
        incidents = [
            each
            for each in history.incidents()
            if each.split_from in seen and each.id not in seen and each.is_active and not is_settled(each)
        ]


class Investigation:
    """The steps for one incident. Each does nothing if the finding is already past it."""

    def __init__(
        self, history: History, runner: CommitRunner, night: date, incident: Incident, anew: bool
    ) -> None:
        self.history, self.runner, self.night = history, runner, night
        self.incident, self.anew = incident, anew
        names = {series.case for series in incident.current}
        self.table = history.table(night, night, lambda name: name in names)
        self.affected = suspects.clearest_first(history, self.table, incident, night)
        self.log = TrialLog(runner, self._first_finding(), self._save)

    def confirm(self) -> None:
        if self.log.finding.outcome != "unsure" or self.log.finding.is_final:
            return
        self.runner.progress.note(f"Measuring incident {self.incident.id} again.")
        self._confirm()
        if ends := self._left_after(self.log.finding):
            self.log.finding = self._begun(ends)
            self._confirm()

    def bisect(self) -> None:
        finding = self.log.finding
        if finding.outcome not in ("code", "machine") or finding.is_final:
            return
        series = self._searched(finding)
        assert series is not None
        if self._was_put_off():
            self.log.finding = replace(finding, obstacle="")
        target = self._target(series)
        if finding.outcome == "code":
            search.find_culprits(self.log, self._for_one_commit(target))
        elif self.incident.good:
            recorded = self.table.packages(self.incident.machine, self.incident.good)
            package_search.search(self.log, target, finding.ends.good, recorded)
        self.log.save(replace(self.log.finding, is_final=True, settled_on=self.night))

    def cross_check(self) -> None:
        left = confirm.unchecked(self.incident, self.log.finding) if self.log.finding.is_final else []
        for series in self.affected:
            if series in left:
                confirm.cross_check(self.log, series)
        if left and self._was_put_off():
            self.log.save(replace(self.log.finding, obstacle=""))

    def narrow(self) -> None:
        series = self._searched(self.log.finding)
        if series is None:
            return
        if narrow.is_due(self.log.finding):
            narrow.narrow(self.log, self._target(series))
        if series.output and divergence.is_due(self.log.finding):
            with contextlib.suppress(PutOff):  # It stays due.
                divergence.of_finding(self.log, self._target(series), series.output)
        if narrow.has_undo(self.log.finding):
            others = [Target.of(each) for each in self.affected if each.case != series.case]
            patches.make(self.log, self._target(series), others, self.incident.line or None)

    @contextlib.contextmanager
    def until_put_off(self) -> Iterator[None]:
        try:
            yield
        except PutOff as why:
            self.log.save(replace(self.log.finding, obstacle=why.obstacle))
        except TimeIsUp:
            self.log.save(replace(self.log.finding, obstacle=OutOfBudget.obstacle))
            raise

    def _confirm(self) -> None:
        recurring = list(filter(self._was_refuted, self.affected))
        confirmer = confirm.Confirmer(self.log, self.affected, recurring, self._earlier, self._ends_for)
        if self.incident.kind == "failure":
            confirmer.of_failure()
        elif self.incident.is_of_outputs:
            confirmer.of_output()
        else:
            confirmer.of_change(self._latest_commit())

    def _target(self, series: AffectedSeries) -> Target:
        target = Target.of(series, self.log.finding.sought.is_gain)
        return outputs.as_judged(self.log, target, series.output) if series.output else target

    def _left_after(self, finding: Finding) -> Ends | None:
        if finding.ends.suites_url is None:
            return None
        return suspects.after_the_suites(self._revisions(), finding.outcome, self.incident.differences)

    def _was_refuted(self, series: AffectedSeries) -> bool:
        """Whether one of the last few points before it made a like jump, which trials did not repeat."""
        table, (before, after) = self.table, series.levels
        if series.metric is None or series.output:
            return False
        number = table.series_numbers.get(SeriesKey(self.incident.machine, series.bench_case, series.metric))
        rows = [] if number is None else table.points.of(number).tolist()
        places = [table.place(table.points, row) for row in rows]
        recent = [place for place in places if table.order.is_before(place, series.bad)][-RECURS_WITHIN:]
        return any(
            (each.key, each.ending) == (series.key, "refuted")
            and each.bad in recent
            and (each.levels.after - each.levels.before) / (after - before) >= 0.5
            for other in self._others
            for each in other.affected
        )

    def _earlier(self, series: AffectedSeries) -> list[float]:
        """Its values since its last real change, on nights and in the trials that cleared some of those."""
        table, order = self.table, self.table.order
        assert series.metric is not None
        number = table.series_numbers.get(SeriesKey(self.incident.machine, series.bench_case, series.metric))
        if number is None:
            return []
        own = [(other, each) for other in self._others for each in other.affected if each.key == series.key]
        own = [(other, each) for other, each in own if order.is_before(each.bad, series.bad)]
        real = (order.rank(each.since or each.bad) for other, each in own if other.confirmed_on)
        first, rows = max(real, default=0), table.points.of(number)
        ranks = table.points.ranks[rows]
        nights = table.values[rows[(first <= ranks) & (ranks < order.rank(series.bad))]][-ORDINARY_NIGHTS:]
        cleared = (
            other.finding for other, each in own if not other.confirmed_on and order.rank(each.bad) >= first
        )
        tried = (value for finding in cleared if finding for value in confirm.trial_values(finding, series))
        return [*nights.tolist(), *tried]

    @cached_property
    def _others(self) -> list[Incident]:
        return [each for each in self.history.incidents() if each.machine == self.incident.machine]

    def _was_put_off(self) -> bool:
        return self.log.finding.obstacle in (OutOfBudget.obstacle, GpuBusy.obstacle)

    def _first_finding(self) -> Finding:
        """A search cannot go on once its series has left the incident. It then starts over with another."""
        incident, finding = self.incident, self.incident.finding
        if finding and not self.anew:
            can_go_on = not finding.sought.case or self._searched(finding)
            if finding.is_final or can_go_on:
                return finding
        return self._begun(suspects.first_ends(self.runner, self._revisions(), incident.differences))

    def _begun(self, ends: Ends) -> Finding:
        return Finding(ends, Sought(is_gain=self.incident.kind == "improvement"))

    def _revisions(self) -> Ends:
        incident = self.incident
        good = self._in_full(incident.good.sha) if incident.good else ""
        return Ends(good, self._in_full(incident.bad.sha))

    def _ends_for(self, ends: Ends, series: AffectedSeries) -> Ends:
        """An incident's range is what its series have in common, which holds only if they have one cause.

        A case that did not run on every night may have changed at any commit since its last turn.
        """
        incident, is_before = self.incident, self.table.order.is_before
        if ends.suites_url is not None or incident.good is None or series.good is None:
            return ends
        good = series.good if is_before(series.good, incident.good) else incident.good
        bad = series.bad if is_before(incident.bad, series.bad) else incident.bad
        return replace(
            ends, good=self._in_full(good.sha), bad=ends.bad if ends.widened else self._in_full(bad.sha)
        )

    def _latest_commit(self) -> str:
        """The newest commit at which the clearest case passed."""
        if self.log.finding.ends.suites_url is not None:
            return self._in_full("HEAD")
        table, results = self.table, self.table.results
        case = table.case_numbers.get(CaseKey(self.incident.machine, self.affected[0].bench_case))
        if case is not None:
            for row in reversed(results.of(case)):
                if table.is_ok[results.outcomes[row]]:
                    return self._in_full(table.place(results, row).sha)
        return self.log.bad.sha

    def _searched(self, finding: Finding) -> AffectedSeries | None:
        wanted = (finding.sought.case, finding.sought.metric)
        return next((each for each in self.incident.current if (each.case, each.metric_name) == wanted), None)

    def _for_one_commit(self, target: Target) -> Target:
        """Several commits may share the change between the two ends."""
        log = self.log
        old, new = (log.level(target, end, "confirm") for end in (log.good, log.bad))
        if target.metric is None or old is None or new is None:
            return target
        whole = abs(new - old)
        if not log.finding.confirmation.machine_too:
            whole = max(whole, 2 * target.least)
        return replace(target, least=STEP_SHARE * whole)

    def _in_full(self, sha: str) -> str:
        """Imported history may have only the first digits."""
        return self.runner.source.find(sha) or sha

    def _save(self, finding: Finding) -> None:
        if self.anew and self.incident.finding and not finding.is_final:
            return
        if (finding.is_final or finding.outcome != "unsure") and self._left_after(finding):
            return  # It is no answer yet.
        self.history.file_finding(self.incident.id, self.night, finding)
