"""An incident's state, from what has become of its series."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from tracker.analysis.incidents import scope
from tracker.domain.incidents import AffectedKey, Ending, Incident

SIBLINGS = 3  # so many cases moving together are evidence

# An incident closes for the first of these reasons that any of its series gives.
_ENDINGS: tuple[Ending, ...] = (
    "unmeasured",
    "recovered",
    "refuted",
    "dismissed",
    "merged",
    "withdrawn",
    "passed",
    "split",
)


def settled(
    incident: Incident, night: date, measured: Collection[str], hints: Mapping[AffectedKey, str]
) -> Incident:
    """`measured` are the cases that have run with the cause present.

    `hints` marks the steps that are `far` but only a point old, and those that are `faint`.
    """
    if incident.state == "accepted":
        return incident
    touched = frozenset(each.case for each in incident.current)
    if not incident.live and not incident.is_active:
        return incident
    spared = frozenset(measured) - touched
    incident = replace(incident, scope=scope.describe(touched, spared))
    if not incident.live:
        return _closed(incident, night)
    if not incident.is_active:  # it turned out to stand after all
        incident = replace(
            incident, state="suspected", closed_on=None, ending=None, merged_into=None, confirmed_on=None
        )
    far = {each.case for each in incident.live if hints.get(each.key) == "far"}
    lasted = {each.case for each in incident.live if each.confirmed or hints.get(each.key) == "faint"}
    borne_out = {"faint"} if len(lasted) > 1 else set()
    # On its first night it opens only if other cases show that the machine was not simply having a bad day.
    if len(far) >= SIBLINGS and spared and incident.cause is None:
        borne_out.add("far")
    affected = (
        replace(each, confirmed=True) if hints.get(each.key) in borne_out else each
        for each in incident.affected
    )
    incident = replace(incident, affected=tuple(affected))
    if incident.kind == "failure" or any(each.confirmed for each in incident.live):
        return replace(incident, state="open", confirmed_on=incident.confirmed_on or night)
    return incident


def _closed(incident: Incident, night: date) -> Incident:
    tonight = {each.ending for each in incident.affected if each.ended_on == night}
    endings = (
        tonight if "unmeasured" in tonight else {each.ending for each in incident.affected} - {"unmeasured"}
    )
    ending: Ending = next((each for each in _ENDINGS if each in endings), "unmeasured")
    is_recovered = ending == "recovered"  # only a change that was confirmed ends so
    return replace(
        incident,
        state="recovered" if is_recovered else "dismissed",
        confirmed_on=incident.confirmed_on or (night if is_recovered else None),
        closed_on=night,
        ending=ending,
        merged_into=incident.merged_into if ending == "merged" else None,
    )
