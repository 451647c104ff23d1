"""An incident's state: the one table of what moves it, and what follows from its series."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from tracker.analysis.detect import model
from tracker.analysis.detect.model import MODEL
from tracker.analysis.incidents import scope
from tracker.domain.decisions import Signature
from tracker.domain.incidents import AffectedKey, Ending, Incident, State

Event = Ending | Literal["confirmed", "returned", "accepted", "undone"]

SEARCHED_FOR = timedelta(7)
_ACTIVE: tuple[State, ...] = ("suspected", "open")

# For each event, the states that it moves and the state that it moves them to. It leaves all others alone.
TRANSITIONS: dict[Event, tuple[tuple[State, ...], State]] = {
    "confirmed": (_ACTIVE, "open"),
    "accepted": (_ACTIVE, "accepted"),
    "undone": (("accepted", "dismissed"), "suspected"),  # Someone takes a decision back.
    "returned": (("recovered", "dismissed"), "suspected"),  # A series turns out to be affected after all.
    # When its last series leaves, an incident closes for the first of these that any of them gives.
    "unmeasured": (_ACTIVE, "dismissed"),
    "recovered": (_ACTIVE, "recovered"),
    "refuted": (_ACTIVE, "dismissed"),
    "dismissed": (_ACTIVE, "dismissed"),
    "merged": (_ACTIVE, "dismissed"),
    "withdrawn": (_ACTIVE, "dismissed"),
    "passed": (_ACTIVE, "dismissed"),
    "split": (_ACTIVE, "dismissed"),
}


def moved(incident: Incident, event: Event, night: date) -> Incident:
    sources, state = TRANSITIONS[event]
    if incident.state not in sources:
        return incident
    incident = replace(incident, state=state)
    if event in ("confirmed", "recovered"):  # Only a change that was confirmed can recover.
        incident = replace(incident, confirmed_on=incident.confirmed_on or night)
    elif event in ("refuted", "returned"):
        incident = replace(incident, confirmed_on=None)
    if event == "confirmed" or event == "returned" or event == "undone":
        return replace(incident, closed_on=None, ending=None, merged_into=None)
    if event == "accepted":
        return replace(incident, closed_on=night)
    affected = (
        each
        if each.ended_on
        else replace(each, ended_on=night, ending=event, confirmed=each.confirmed and event != "refuted")
        for each in incident.affected
    )
    merged_into = incident.merged_into if event == "merged" else None
    return replace(incident, closed_on=night, ending=event, affected=tuple(affected), merged_into=merged_into)


def decided(
    incident: Incident,
    event: Literal["accepted", "dismissed"],
    night: date,
    note: str,
    signature: Signature | None,
) -> Incident:
    return replace(moved(incident, event, night), note=note, signature=signature)


def undone(incident: Incident, night: date) -> Incident:
    affected = (
        replace(each, ended_on=None, ending=None) if each.ending == "dismissed" else each
        for each in incident.affected
    )
    incident = replace(moved(incident, "undone", night), affected=tuple(affected), note="", signature=None)
    return moved(incident, "confirmed", night) if incident.confirmed_on else incident


def settled(
    incident: Incident, night: date, measured: Collection[str], evidence: Mapping[AffectedKey, float]
) -> Incident:
    """`measured` are the cases that have run with the cause present. `evidence` is for suspected steps."""
    if incident.state == "accepted" or not (incident.live or incident.is_active):
        return incident
    touched = frozenset(each.case for each in incident.current)
    spared = frozenset(measured) - touched
    incident = replace(incident, scope=scope.describe(touched, spared))
    if not incident.live:
        return moved(incident, _ending(incident, night), night)
    incident = moved(incident, "returned", night)
    # Cases bear each other out only if others show that the machine was not simply having a bad night.
    if spared and incident.cause is None:
        incident = _borne_out(incident, evidence)
    is_confirmed = incident.kind == "failure" or any(each.confirmed for each in incident.live)
    incident = moved(incident, "confirmed", night) if is_confirmed else incident
    return with_rounding_closed(incident, night)


def with_rounding_closed(incident: Incident, night: date) -> Incident:
    """Other rounding needs nobody's decision. It is open only while its commit may still be searched for."""
    is_searched = (
        incident.finding and incident.finding.is_final
    ) or night - incident.opened_on > SEARCHED_FOR
    is_due = incident.kind == "rounding" and incident.state == "open" and is_searched
    return moved(incident, "accepted", night) if is_due else incident


def _borne_out(incident: Incident, evidence: Mapping[AffectedKey, float]) -> Incident:
    """Confirm the stronger steps, if together they are enough. The metrics of one case count once."""
    by_case = {key.case: amount for key, amount in sorted(evidence.items(), key=lambda item: item[1])}
    if not by_case or model.with_siblings(list(by_case.values())) < MODEL.confirm:
        return incident
    strong = {key for key, amount in evidence.items() if amount >= max(by_case.values()) / 2}
    affected = (replace(each, confirmed=True) if each.key in strong else each for each in incident.affected)
    return replace(incident, affected=tuple(affected))


def _ending(incident: Incident, night: date) -> Event:
    tonight = {each.ending for each in incident.affected if each.ended_on == night}
    endings = (
        tonight if "unmeasured" in tonight else {each.ending for each in incident.affected} - {"unmeasured"}
    )
    return next((event for event in TRANSITIONS if event in endings), "unmeasured")
