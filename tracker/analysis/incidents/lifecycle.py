"""Changes and failures to incidents, one night at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice

from tracker.analysis import floors
from tracker.analysis.detect.changes import LARGE
from tracker.analysis.incidents import failures, findings, scope
from tracker.analysis.shifts import Series
from tracker.analysis.window import Window, ordered
from tracker.domain.findings import Filed
from tracker.domain.incidents import Acceptance, Incident, Kind, Member, MemberKey, Place, State
from tracker.domain.results import Testbed
from tracker.domain.rules import Floor

METHOD = 2  # raise it when a change here should replay the stored history
SIBLINGS = 3  # so many cases moving together are evidence


class Ledger:
    def __init__(
        self,
        incidents: Iterable[Incident],
        acceptances: Sequence[Acceptance],
        settings: Mapping[str, Floor],
        filed: Sequence[Filed] = (),
    ) -> None:
        self.incidents = {incident.key: incident for incident in incidents}
        self.acceptances, self.settings, self.filed = acceptances, settings, filed

    def advance(self, window: Window) -> list[Incident]:
        """Take in the window's last night, and return the incidents that it changed."""
        self.window, self.night = window, window.nights[-1]
        self.incidents = {
            key: each
            for key, each in self.incidents.items()
            if (each.closed_on or self.night) >= window.nights[0]
        }
        before = dict(self.incidents)
        self.members = {key: {member.key: member for member in each.members} for key, each in before.items()}
        self.holders: dict[tuple[Testbed, MemberKey], list[str]] = {}
        for key, incident in before.items():
            for member in incident.members:
                self.holders.setdefault(
                    (Testbed(incident.testbed, incident.fingerprint), member.key), []
                ).append(key)
        self.latest: dict[tuple[Testbed, str | None], dict[Place, set[str]]] = {}
        self._shifts()
        self._failures()
        for key, incident in self.incidents.items():
            members = tuple(self.members[key].values())
            if (
                key not in before
                or members != before[key].members
                or (incident.is_active and incident != before[key])
            ):
                self.incidents[key] = self._settle(replace(incident, members=members))
        for filed in (each for each in self.filed if each.night == self.night):
            self._take_in(filed)
        self.incidents = {key: self._accept(incident) for key, incident in self.incidents.items()}
        return [each for key, each in self.incidents.items() if each != before.get(key)]

    def _take_in(self, filed: Filed) -> None:
        for incident in [each for each in self.incidents.values() if findings.concerns(filed, each)]:
            own, *others = findings.split(incident, filed.finding)
            self.incidents[own.key] = findings.apply(
                self._settle(own) if others else own, filed.finding, self.night
            )
            self.incidents |= {other.key: self._settle(other) for other in others}

    def _shifts(self) -> None:
        found, quiet = [], []
        for key, entries in self.window.series.items():
            if key.metric.name in floors.UNWATCHED or not self.window.is_tonights(entries):
                continue
            name, known = (key.case.name, key.case.identity, key.metric.name), []
            holders = self.holders.get((key.testbed, name), [])
            # A point that did not repeat when measured again would hide a real step on the next night.
            refuted = {
                h: self.members[h][name].bad for h in holders if findings.is_refuted(self.incidents[h])
            }
            kept = [entry for entry in entries if entry.place not in refuted.values()] if refuted else entries
            series = Series(key, kept or entries, self.settings)
            regressions = [
                h for h in holders if self.incidents[h].kind == "regression" and self.incidents[h].is_active
            ]
            starts = [self.members[h][name].bad for h in regressions if not self.members[h][name].ended_on]
            for holder in (each for each in holders if each not in refuted):
                incident, member = self.incidents[holder], self.members[holder][name]
                if incident.is_active:
                    member = self.members[holder][name] = series.follow(member, incident, self.night, starts)
                known.append((incident, member))
            if news := series.news(known):
                found.append((key.testbed, *news))
            elif not any(incident.is_active for incident, _ in known):
                quiet.append((series, name))
        # The narrowest ranges first, so that a wide one cannot join two causes into one.
        for testbed, kind, member, wider in sorted(found, key=lambda each: (_width(each[2]), each[2].key)):
            self._place(testbed, kind, member, wider)
        for incident in self.incidents.values():
            members, testbed = self.members[incident.key], Testbed(incident.testbed, incident.fingerprint)
            if incident.is_active and incident.kind == "regression" and len(members) >= SIBLINGS:
                family, whole = (
                    _family(incident.members[0]),
                    replace(incident, members=tuple(members.values())),
                )
                for series, name in quiet:
                    related = series.key.testbed == testbed and floors.family(series.key.metric) == family
                    if related and name not in members and (sibling := series.moved_with(whole)):
                        members[name] = sibling

    def _failures(self) -> None:
        for (testbed, case), unordered in sorted(self.window.cases.items(), key=lambda item: item[0][1].name):
            name = (case.name, case.identity, "")
            holders = self.holders.get((testbed, name), [])
            if not self.window.is_tonights(unordered) or not (
                holders or (testbed, case) in self.window.failed
            ):
                continue
            entries = ordered(unordered)
            member = self.members[holders[-1]][name] if holders else None
            ended = member and member.ended_on
            if member and (not ended or self.night - ended <= failures.FLAKY_WITHIN):
                self.members[holders[-1]][name] = failures.follow(member, entries, self.night)
            elif failures.is_failing(entries):
                member = failures.begin(entries)
                self._place(testbed, "failure", member, member)

    def _place(self, testbed: Testbed, kind: Kind, member: Member, wider: Member) -> None:
        """Join an incident that could have the same cause, or start one."""
        siblings = [
            each
            for each in self.incidents.values()
            if (each.testbed, each.fingerprint, each.kind) == (testbed.name, testbed.fingerprint, kind)
            and (
                each.is_active
                or (each.state == "accepted" and member.bad.night <= (each.closed_on or date.min))
            )
            and _family(each.members[0]) == _family(member)
            and (member.key not in self.members[each.key] or self.members[each.key][member.key].ended_on)
        ]
        for candidate in (member, wider):
            if home := next((each for each in siblings if _overlap(each, candidate)), None):
                self.members[home.key][member.key] = member
                self.incidents[home.key] = _narrowed(home, member) if candidate is member else home
                return
        key = "|".join([kind, testbed.name, str(self.night), member.case, member.key[2]])
        key += "+" * sum(other.rstrip("+") == key for other in self.incidents)  # other hardware of one name
        where = (testbed.name, testbed.fingerprint)
        self.incidents[key] = Incident(
            key, kind, "suspected", *where, self.night, (member,), member.good, member.bad
        )
        self.members[key] = {member.key: member}

    def _settle(self, incident: Incident) -> Incident:
        live = [member for member in incident.members if not member.ended_on]
        if incident.state == "accepted":
            return incident
        if not live:
            ending: State = "recovered" if incident.confirmed_on else "dismissed"
            everyone = {member.case for member in incident.members}
            incident = replace(
                incident, scope=scope.describe(everyone, self._measured_since(incident) - everyone)
            )
            return replace(incident, state=ending, closed_on=incident.closed_on or self.night)
        if incident.kind != "failure":  # a sibling that came back at once was never part of it
            incident = replace(
                incident, members=tuple(m for m in incident.members if m.confirmed or not m.ended_on)
            )
        touched = {member.case for member in live}
        spared = self._measured_since(incident) - touched
        large = {member.case for member in live if member.size >= LARGE}
        is_open = (
            incident.kind == "failure"
            or incident.confirmed_on is not None
            or any(member.confirmed for member in live)
            or len({member.case for member in live if member.nights > 1}) >= SIBLINGS
            # On its first night, only if other cases show that the machine was not simply having a bad day.
            or (len(large) >= SIBLINGS and bool(spared) and incident.cause is None)
        )
        incident = replace(incident, scope=scope.describe(touched, spared), closed_on=None)
        if is_open:
            members = tuple(replace(m, confirmed=m.confirmed or m.nights > 1) for m in incident.members)
            return replace(
                incident, state="open", members=members, confirmed_on=incident.confirmed_on or self.night
            )
        return incident

    def _measured_since(self, incident: Incident) -> set[str]:
        """The cases that have been measured with the cause present."""
        testbed, bad = Testbed(incident.testbed, incident.fingerprint), incident.bad
        family = None if incident.kind == "failure" else _family(incident.members[0])
        if (testbed, family) not in self.latest:
            self.latest[testbed, family] = self._latest(testbed, family)
        places = self.latest[testbed, family].items()
        return set().union(*(cases for place, cases in places if place == bad or bad.is_before(place)))

    def _latest(self, testbed: Testbed, family: str | None) -> dict[Place, set[str]]:
        """Where each case was last measured, the last three times; in one family of metrics, or at all."""
        if family is None:
            histories = [(case, each) for (bed, case), each in self.window.cases.items() if bed == testbed]
        else:
            series = self.window.series.items()
            histories = [
                (k.case, e) for k, e in series if k.testbed == testbed and floors.family(k.metric) == family
            ]
        found: dict[Place, set[str]] = {}
        for case, entries in histories:
            for entry in islice(reversed(entries), 3):
                found.setdefault(entry.place, set()).add(case.name)
        return found

    def _accept(self, incident: Incident) -> Incident:
        for acceptance in self.acceptances if incident.is_active else ():
            same = (acceptance.testbed, acceptance.kind) == (incident.testbed, incident.kind)
            if same and acceptance.night <= self.night and acceptance.members & findings.names_of(incident):
                return replace(incident, state="accepted", closed_on=self.night, note=acceptance.note)
        return incident


def _family(member: Member) -> str:
    return floors.family(member.metric) if member.metric else ""


def _width(member: Member) -> int:
    return (member.bad.night - member.good.night).days if member.good else 0


def _may_precede(good: Place | None, bad: Place) -> bool:
    return good is None or (good != bad and not bad.is_before(good))


def _overlap(incident: Incident, member: Member) -> bool:
    """Whether one moment could lie in both ranges."""
    if member.good is None or incident.good is None or incident.kind == "failure":
        return member.bad.night == incident.bad.night
    return _may_precede(incident.good, member.bad) and _may_precede(member.good, incident.bad)


def _narrowed(incident: Incident, member: Member) -> Incident:
    good, bad = incident.good, incident.bad
    if member.bad.is_before(bad) and (good is None or good.is_before(member.bad)):
        bad = member.bad
    if member.good and member.good.is_before(bad) and (good is None or good.is_before(member.good)):
        good = member.good
    return replace(incident, good=good, bad=bad)
