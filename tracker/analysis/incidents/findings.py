"""Apply what measuring again showed to an incident."""

from dataclasses import replace
from datetime import date

from tracker.domain.findings import Filed, Finding
from tracker.domain.incidents import Incident, Place, State


def names_of(incident: Incident) -> frozenset[tuple[str, str, str]]:
    """They outlive a replay that groups the series otherwise: case, metric, and the night it began."""
    return frozenset((member.case, member.key[2], str(member.bad.night)) for member in incident.members)


def is_refuted(incident: Incident) -> bool:
    return incident.finding is not None and incident.finding.outcome == "gone"


def concerns(filed: Filed, incident: Incident) -> bool:
    same = (filed.testbed, filed.kind) == (incident.testbed, incident.kind)
    return same and incident.is_active and bool(filed.members & names_of(incident))


def split(incident: Incident, finding: Finding) -> list[Incident]:
    """The incident, and after it one for the cases that have another cause."""
    apart = tuple(member for member in incident.members if member.case in finding.apart)
    kept = tuple(member for member in incident.members if member.case not in finding.apart)
    if not apart or not kept:
        return [incident]
    state: State = "open" if any(member.confirmed for member in apart) else "suspected"
    other = replace(
        incident,
        key=f"{incident.key}|{apart[0].case}",
        members=apart,
        good=apart[0].good,
        bad=apart[0].bad,
        state=state,
        confirmed_on=incident.confirmed_on if state == "open" else None,
        finding=None,
    )
    return [replace(incident, members=kept), other]


def apply(incident: Incident, finding: Finding, night: date) -> Incident:
    members = incident.members
    incident = replace(incident, finding=finding)
    if incident.kind == "failure":
        members = tuple(replace(m, flaky=m.flaky or m.case in finding.flaky) for m in members)
        return replace(incident, members=members)
    if finding.widened and finding.bad != incident.bad.sha:
        incident = replace(incident, bad=Place(night, finding.bad))
    if finding.outcome == "gone":
        members = tuple(replace(m, ended_on=m.ended_on or night, confirmed=False) for m in members)
        return replace(incident, state="dismissed", members=members, confirmed_on=None, closed_on=night)
    if finding.outcome in ("code", "machine", "persists"):
        members = tuple(replace(m, confirmed=m.confirmed or m.case == finding.case) for m in members)
        return replace(incident, state="open", members=members, confirmed_on=incident.confirmed_on or night)
    return incident
