"""Apply what measuring again showed to an incident."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from tracker.analysis.incidents import state
from tracker.analysis.series import Excluded, Stretch
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident, Kind
from tracker.domain.series import Place, SeriesKey


def refuted_points(incidents: Iterable[Incident]) -> list[Excluded | Stretch]:
    """Points that trials or people have found false. Left in, they would hide a real step after them."""
    found: list[Excluded | Stretch] = []
    for incident in incidents:
        for each in incident.affected:
            if each.metric and not each.output and each.ended_on and each.ending in ("refuted", "dismissed"):
                key, (before, after) = SeriesKey(incident.machine, each.bench_case, each.metric), each.levels
                if each.ending == "refuted":
                    found.append(Excluded(key, each.bad, after, abs(after - before) / 4))
                else:
                    found.append(Stretch(key, since=each.bad, until=each.ended_on))
    return found


def apply(incident: Incident, finding: Finding, night: date) -> Incident:
    incident, ends, confirmation = replace(incident, finding=finding), finding.ends, finding.confirmation
    if not incident.is_active:  # someone accepted it during the search
        return incident
    if incident.kind == "failure":
        affected = (
            replace(each, flaky=each.flaky or each.case in confirmation.flaky) for each in incident.affected
        )
        return replace(incident, affected=tuple(affected))
    if ends.widened and ends.suites_url is None and ends.bad != incident.bad.sha:
        incident = replace(incident, bad=Place(night, ends.bad))
    if finding.outcome == "gone":
        return state.moved(incident, "refuted", night)
    if finding.outcome in ("code", "machine", "persists"):
        tried = (finding.sought.case, *confirmation.alike)
        affected = (
            replace(each, confirmed=each.confirmed or each.case in tried) for each in incident.affected
        )
        incident = _as_measured(replace(incident, affected=tuple(affected)), finding)
        return state.with_rounding_closed(state.moved(incident, "confirmed", night), night)
    return incident


def _as_measured(incident: Incident, finding: Finding) -> Incident:
    """Trials know better than the nights what chance and rounding do to an output."""
    degree, tolerance = finding.confirmation.degree, finding.confirmation.tolerance
    if degree is None or tolerance is None:
        return incident
    kind: Kind = "regression" if degree == "real" else "rounding"
    affected = (
        replace(each, output=replace(each.output, tolerance=tolerance))
        if each.output and each.case == finding.sought.case
        else each
        for each in incident.affected
    )
    confirmed_on = incident.confirmed_on if kind == incident.kind else None
    return replace(incident, kind=kind, affected=tuple(affected), confirmed_on=confirmed_on)


def split(incident: Incident, number: int, night: date) -> list[Incident]:
    """The incident, and after it one with this number for the cases that its finding does not hold for."""
    names = incident.finding.confirmation.apart if incident.finding and incident.is_active else ()
    apart = tuple(each for each in incident.live if each.case in names)
    if len(apart) in (0, len(incident.live)):
        return [incident]
    is_open = incident.kind == "failure" or any(each.confirmed for each in apart)
    other = replace(
        incident,
        id=number,
        state="suspected",
        affected=apart,
        good=apart[0].good,
        bad=apart[0].bad,
        confirmed_on=None,
        split_from=incident.id,
        finding=None,
    )
    kept = (
        replace(each, ended_on=night, ending="split") if each in apart else each for each in incident.affected
    )
    return [
        _with_the_searched_range(replace(incident, affected=tuple(kept))),
        state.moved(other, "confirmed", night) if is_open else other,
    ]


def _with_the_searched_range(incident: Incident) -> Incident:
    """The cases that have left may have narrowed it to commits among which the culprit is not."""
    assert incident.finding is not None
    ends, case = incident.finding.ends, incident.finding.sought.case
    for each in incident.live:
        is_searched = each.case == case and ends.bad.startswith(each.bad.sha)
        if is_searched and each.good and ends.good.startswith(each.good.sha):
            return replace(incident, good=each.good, bad=each.bad)
    return incident
