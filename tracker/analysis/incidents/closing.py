"""An incident as it stands once someone has closed it, or has taken that back."""

from dataclasses import replace
from datetime import date

from tracker.domain.decisions import Signature
from tracker.domain.incidents import Incident, State


def accepted(incident: Incident, night: date, note: str, signature: Signature | None) -> Incident:
    return replace(incident, state="accepted", closed_on=night, note=note, signature=signature)


def dismissed(incident: Incident, night: date, note: str, signature: Signature | None) -> Incident:
    affected = (
        each if each.ended_on else replace(each, ended_on=night, ending="dismissed")
        for each in incident.affected
    )
    closed = accepted(incident, night, note, signature)
    return replace(closed, state="dismissed", ending="dismissed", affected=tuple(affected))


def reopened(incident: Incident) -> Incident:
    affected = (
        replace(each, ended_on=None, ending=None) if each.ending == "dismissed" else each
        for each in incident.affected
    )
    state: State = "open" if incident.confirmed_on else "suspected"
    return replace(
        incident, state=state, affected=tuple(affected), closed_on=None, ending=None, note="", signature=None
    )
