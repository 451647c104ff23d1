"""The events that lead from one state of an incident to the next."""

from dataclasses import replace
from datetime import date

from tracker.domain.incidents import AffectedSeries, EventKind, Incident, IncidentEvent


def between(old: Incident | None, new: Incident, night: date) -> list[IncidentEvent]:
    """`old` is None for a new incident. There are none if nothing has changed."""
    known = {each.key: each for each in old.affected} if old else {}
    found = [
        IncidentEvent(night, _of_series(known.get(each.key), each), new, each)
        for each in new.affected
        if known.get(each.key) != each
    ]
    return found + [IncidentEvent(night, kind, new) for kind in _of_incident(old, new)]


def _of_series(old: AffectedSeries | None, new: AffectedSeries) -> EventKind:
    if old is None:
        return "joined"
    if new.ending != old.ending:
        return new.ending or "reopened"
    if (new.good, new.bad) != (old.good, old.bad):
        return "moved"
    if new.levels != old.levels:
        return "resized"
    return "confirmed" if new.confirmed and not old.confirmed else "updated"


def _of_incident(old: Incident | None, new: Incident) -> list[EventKind]:
    kinds: list[EventKind] = []
    if old is None or (old.state, old.ending) != (new.state, new.ending):
        if new.state == "open":
            kinds.append("reopened" if old and not old.is_active else "opened")
        elif new.state == "suspected" or new.state == "accepted":
            kinds.append(new.state)
        else:
            kinds.append(new.ending or "recovered")
    elif (old.good, old.bad) != (new.good, new.bad):
        kinds.append("moved")
    had_culprits = old.finding.culprits if old and old.finding else ()
    if new.finding and new.finding.culprits and new.finding.culprits != had_culprits:
        kinds.append("culprit_found")
    if (
        old
        and not kinds
        and replace(old, affected=(), finding=None) != replace(new, affected=(), finding=None)
    ):
        kinds.append("updated")
    return kinds
