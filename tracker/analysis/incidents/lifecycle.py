"""Bring the incidents on record up to date, one night at a time.

A night can be taken in any number of times. Only what differs from the records gives events, so a late
result, an alias or another floor renumbers nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Literal

from tracker.analysis.detect.model import LONG
from tracker.analysis.incidents import carry, events, failures, follow, group, outputs, state
from tracker.analysis.incidents.activity import Activity
from tracker.analysis.incidents.failures import CaseView
from tracker.analysis.incidents.follow import Held
from tracker.analysis.incidents.group import News
from tracker.analysis.incidents.view import SeriesView
from tracker.analysis.series import WINDOW_NIGHTS, SeriesTable
from tracker.domain import packages
from tracker.domain.incidents import AffectedKey, AffectedSeries, Incident, IncidentEvent, Kind
from tracker.domain.results import Testbed
from tracker.domain.series import Place

# Which series a night looks at: those that may have news; also all that an incident holds; or every one.
Look = Literal["news", "incidents", "everything"]

_UNDOABLE = ("recovered", "unmeasured")
YOUNG_DAYS = 14  # for so long, cases that run less often may still widen an incident's scope


class Records:
    def __init__(
        self,
        table: SeriesTable,
        incidents: Iterable[Incident],
        last_events: Mapping[int, date],
        last_number: int,
        line: str = "",
    ) -> None:
        """`incidents` are as they stand now, and `last_events` gives the night of each one's last event."""
        self.table, self.last_events, self.last_number = table, last_events, last_number
        self.activity, self.line = Activity(table), line
        self.incidents = {incident.id: incident for incident in incidents}
        self.changes = {
            n: {each.key: each for each in incident.affected} for n, incident in self.incidents.items()
        }
        self.holders: defaultdict[tuple[Testbed, AffectedKey], list[int]] = defaultdict(list)
        for number, incident in self.incidents.items():
            for each in incident.affected:
                self.holders[incident.machine, each.key].append(number)
        # Changes that have ended and may yet turn out to stand: the recent ones, and those of silent cases.
        self.ended = {
            (incident.id, each.key): each
            for incident in self.incidents.values()
            for each in incident.affected
            if each.ending in _UNDOABLE
        }
        self.standing = {
            n for n, each in self.incidents.items() if each.is_active or each.state == "accepted"
        }

    def advance(self, night: date, is_latest: bool, look: Look = "news") -> list[IncidentEvent]:
        """Take in one night.

        An incident whose record goes past this night is left alone, unless this is the latest night.
        """
        self.night, self.number, self.is_latest = night, self.table.night_numbers[night], is_latest
        self.before: dict[int, Incident | None] = {}
        self.evidence: dict[tuple[Testbed, AffectedKey, Place], float] = {}  # of tonight's suspected steps
        self.oldest = self.table.order.nights[max(0, self.number - WINDOW_NIGHTS)]
        self._carry_to_new_forms()
        self._close_what_is_gone()
        news = [
            each
            for number in sorted(self._series_to_look_at(look))
            for each in self._follow_series(number, look)
        ]
        news += [each for number in sorted(self._cases_to_look_at()) for each in self._follow_case(number)]
        news += [
            each
            for view in outputs.views(self.table, self.number, self.line)
            for each in self._follow_output(view)
        ]
        for each in group.narrowest_first(news, self.table.order):
            self._place(each)
        found = []
        for number, old in sorted(self.before.items()):
            self._settle(number)
            found += events.between(old, self.incidents[number], night)
        return found

    def _live(self) -> list[tuple[Incident, AffectedSeries]]:
        standing = (self.incidents[number] for number in sorted(self.standing) if not self._is_ahead(number))
        return [(incident, change) for incident in standing for change in incident.live]

    def _carry_to_new_forms(self) -> None:
        if not self.activity.has_several_forms:
            return
        for number in sorted(self.standing):
            old = self.incidents[number]
            if not old.is_active or self._is_ahead(number):
                continue
            if (new := carry.carried(old, self.activity, self.number)) != old:
                self._touch(number)
                self.incidents[number] = new
                for each in new.affected:
                    self._update(number, each)
                    if number not in self.holders[new.machine, each.key]:
                        self.holders[new.machine, each.key].append(number)

    def _close_what_is_gone(self) -> None:
        for incident, change in self._live():
            if not incident.is_active:
                continue
            if self.is_latest and self.activity.has_lost_its_points(incident.machine, change):
                self._update(incident.id, replace(change, ended_on=self.night, ending="withdrawn"))
                continue
            if (self.night - incident.opened_on).days <= YOUNG_DAYS:
                self._touch(incident.id)
            if self.activity.is_gone(incident.machine, change, self.number):
                self._update(incident.id, replace(change, ended_on=self.night, ending="unmeasured"))

    def _series_to_look_at(self, look: Look) -> set[int]:
        activity, night = self.activity, self.number
        if look == "everything":
            return activity.series_in_window(night)
        found, measured = activity.restless(night), activity.measured(night)
        known = activity.series_in_window(night) if look == "incidents" else set()
        latest: dict[int | None, AffectedSeries] = {}
        # Of several changes in one series, the latest says where it should be.
        rank = self.table.order.rank
        for incident, change in self._live():
            series = activity.series_of(incident.machine, change)
            if incident.is_active and (series not in latest or rank(change.bad) >= rank(latest[series].bad)):
                latest[series] = change
        for series, change in latest.items():
            if series is not None and (
                series in known
                or (
                    series in measured
                    and (change.superseded or activity.may_have_moved(series, change, night))
                )
            ):
                found.add(series)
        ended = {activity.series_of(testbed, change) for testbed, change in self._undoable()}
        return found | ((measured | known) & ended)

    def _cases_to_look_at(self) -> set[int]:
        held = [*((incident.machine, change) for incident, change in self._live()), *self._undoable()]
        cases = {self.activity.case_of(testbed, change) for testbed, change in held if change.metric is None}
        return self.activity.failed(self.number) | (self.activity.ran(self.number) & cases)

    def _undoable(self) -> list[tuple[Testbed, AffectedSeries]]:
        oldest = self.table.order.nights[max(0, self.number - LONG)]
        self.ended = {
            key: change
            for key, change in self.ended.items()
            if change.ending == "unmeasured" or (change.ended_on and change.ended_on >= oldest)
        }
        return [(self.incidents[number].machine, change) for (number, _), change in self.ended.items()]

    def _follow_series(self, series: int, look: Look) -> list[News]:
        testbed, case, metric = self.table.keys[series]
        key = AffectedKey(case.name, case.identity, metric)
        holders = self._held(testbed, key)
        records = [(each.incident, each.change) for each in holders if each.incident]
        view = SeriesView(self.table, series, self.number, records)
        first_news = 0 if look == "everything" else view.first_news
        news = []
        for held in follow.compare(view, holders, self.night, first_news):
            change, step = held.change, held.step
            if step and not step.confirmed:
                self.evidence[testbed, key, change.bad] = step.evidence
            if held.incident:
                is_back = series in self.activity.measured(self.number)
                self._update(held.incident.id, replace(change, superseded=False) if is_back else change)
                if held.same_as:
                    self.incidents[held.incident.id] = replace(
                        self.incidents[held.incident.id], merged_into=held.same_as.id
                    )
            elif not self.table.has_curves[series]:
                kind: Kind = "regression" if held.is_worse else "improvement"
                widest = (step and view.widest(step)) or (change.good, change.bad)
                news.append(News(testbed, kind, change, widest))
        return news

    def _follow_case(self, case: int) -> list[News]:
        view = CaseView(self.table, case, self.number)
        testbed = self.table.cases[case].testbed
        key = AffectedKey(view.case.name, view.case.identity, None)
        held = self._held(testbed, key)
        changes = {each.incident.id: each.change for each in held if each.incident}
        if changes:
            # A failure that has not ended goes first, and then the newest incident.
            number = max(changes, key=lambda number: (not changes[number].ended_on, number))
            last = changes[number]
            if failures.continues(last, self.night, self.incidents[number].state == "accepted"):
                if not self._is_ahead(number):
                    self._update(number, view.follow(last, self.night))
                return []
        earlier = (self.changes[number][key] for number in self.holders.get((testbed, key), ()))
        dismissed = (each.ended_on for each in earlier if each.ending == "dismissed" and each.ended_on)
        if not view.is_failing or max(dismissed, default=date.min) >= self.night:
            return []
        failure = view.begin()
        return [News(testbed, "failure", failure, (failure.good, failure.bad))]

    def _follow_output(self, view: outputs.OutputView) -> list[News]:
        holders = self.holders.get((view.testbed, view.key), ())
        numbers = [n for n in holders if self.changes[n][view.key].output]
        if any(map(self._is_ahead, numbers)):
            return []

        def records() -> list[outputs.Record]:
            return [outputs.Record(self.incidents[n].kind, self.changes[n][view.key]) for n in numbers]

        for number, record in zip(numbers, records(), strict=True):
            if record.change.ending in (None, "unmeasured") and self.incidents[number].state != "accepted":
                self._update(number, view.follow(record, records(), self.night))
        return [News(view.testbed, kind, each, (each.good, each.bad)) for kind, each in view.news(records())]

    def _held(self, testbed: Testbed, key: AffectedKey) -> list[Held]:
        found = []
        for number in self.holders.get((testbed, key), ()):
            incident, change = self.incidents[number], self.changes[number][key]
            is_stale = change.ended_on and change.ended_on < self.oldest and change.ending != "unmeasured"
            has_left = incident.machine != testbed or change.ending in (
                "split",
                "refuted",
                "dismissed",
                "carried",
            )
            if not is_stale and not has_left and not change.output:
                found.append(Held(change, incident, incident.state == "accepted" or self._is_ahead(number)))
        return found

    def _place(self, news: News) -> None:
        """Join an incident that could have the same cause, or start one."""
        open_to_it = (self.incidents[n] for n in sorted(self.standing) if not self._is_ahead(n))
        change = news.change
        if home := group.home_of(news, open_to_it, self.table.order):
            number = home.id
        else:
            number = self.last_number = self.last_number + 1
            where = news.testbed.name, news.testbed.fingerprint
            self.incidents[number] = Incident(
                number,
                news.kind,
                "suspected",
                *where,
                self.night,
                (change,),
                change.good,
                change.bad,
                line=self.line,
            )
            self.before[number], self.changes[number] = None, {}
            self.standing.add(number)
        self.holders[news.testbed, change.key].append(number)
        self._update(number, change)
        self._gather(number)

    def _update(self, number: int, change: AffectedSeries) -> None:
        if self.changes[number].get(change.key) != change:
            self._touch(number)
            self.changes[number][change.key] = change
            self.ended.pop((number, change.key), None)
            if change.ending in _UNDOABLE:
                self.ended[number, change.key] = change

    def _touch(self, number: int) -> None:
        self.before.setdefault(number, self.incidents[number])

    def _gather(self, number: int) -> Incident:
        incident = replace(self.incidents[number], affected=tuple(self.changes[number].values()))
        # Once trials have been made between two commits, those stay the range.
        if incident.finding is None and incident.state != "accepted" and incident.live:
            incident = group.narrowed(incident, self.table.order)
        self.incidents[number] = incident
        return incident

    def _settle(self, number: int) -> None:
        incident = self._with_packages(self._gather(number))
        family = None if incident.kind == "failure" else group.family_of(incident.affected[0])
        measured = self.activity.cases_since(incident.machine, family, incident.bad, self.number)
        evidence = {
            each.key: self.evidence.get((incident.machine, each.key, each.bad), 0) for each in incident.live
        }
        incident = self.incidents[number] = state.settled(incident, self.night, measured, evidence)
        self.changes[number] = {each.key: each for each in incident.affected}
        if incident.is_active or incident.state == "accepted":
            self.standing.add(number)
        else:
            self.standing.discard(number)

    def _with_packages(self, incident: Incident) -> Incident:
        """The record keeps them once its runs are out of view."""
        old = self.table.packages(incident.machine, incident.good) if incident.good else {}
        new = self.table.packages(incident.machine, incident.bad)
        return replace(incident, packages=packages.changes(old, new)) if old and new else incident

    def _is_ahead(self, number: int) -> bool:
        return not self.is_latest and self.last_events.get(number, self.night) > self.night
