"""Apply what measuring again showed to an incident."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from tracker.domain.findings import Filed
from tracker.domain.incidents import Incident


def names_of(incident: Incident) -> frozenset[tuple[str, str, str]]:
    """They outlive a replay that groups the series otherwise: case, metric, and the night it began."""
    return frozenset((member.case, member.key[2], str(member.bad.night)) for member in incident.members)


def is_refuted(incident: Incident) -> bool:
    return incident.finding is not None and incident.finding.outcome == "gone"


def apply(incident: Incident, filed: Sequence[Filed], night: date) -> Incident:
    """`filed` is what was found on this night."""
    own = [
        each.finding
        for each in filed
        if (each.testbed, each.kind) == (incident.testbed, incident.kind)
        and each.members & names_of(incident)
    ]
    if not own or not incident.is_active:
        return incident
    finding, members = own[-1], incident.members
    incident = replace(incident, finding=finding)
    if incident.kind == "failure":
        members = tuple(replace(m, flaky=m.flaky or m.case in finding.flaky) for m in members)
        return replace(incident, members=members)
    if finding.outcome == "gone":
        members = tuple(replace(m, ended_on=m.ended_on or night, confirmed=False) for m in members)
        return replace(incident, state="dismissed", members=members, confirmed_on=None, closed_on=night)
    if finding.outcome in ("code", "machine", "persists"):
        members = tuple(replace(m, confirmed=m.confirmed or m.case == finding.case) for m in members)
        return replace(incident, state="open", members=members, confirmed_on=incident.confirmed_on or night)
    return incident
