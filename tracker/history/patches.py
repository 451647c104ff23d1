"""The patch that an incident has on offer."""

from tracker.domain.findings import Patch
from tracker.domain.incidents import Incident
from tracker.errors import TrackerError

_WHY_NOT = {
    "conflicts": "its lines have changed since, so they cannot simply be undone",
    "fails": "with its lines undone, a case fails",
    "no_gain": "undoing its lines no longer wins the loss back",
}


def on_offer(incident: Incident) -> Patch:
    """Raises TrackerError with the reason if there is none."""
    finding, lead = incident.finding, f"Incident {incident.id} has no patch"
    if incident.state in ("recovered", "dismissed"):
        raise TrackerError(f"{lead}: it is {incident.state}.")
    if finding and finding.patch:
        return finding.patch
    if finding and finding.narrowed and finding.narrowed.patch:
        raise TrackerError(f"{lead}: {_WHY_NOT[finding.narrowed.patch.outcome]}.")
    missing = (
        "its lines have not been found and undone" if finding and finding.culprits else "it has no culprit"
    )
    raise TrackerError(f"{lead}: {missing}. `tracker bisect {incident.id}` goes on with the search.")
