"""The list of incidents, as plain text for a terminal."""

from collections.abc import Sequence

from tracker.domain.incidents import Incident
from tracker.report import incident_text
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def render(incidents: Sequence[Incident], say: Phrases) -> str:
    rows = [["id", "since", "kind", "state", "summary"]]
    for incident in incidents:
        state = incident_text.state_in_full(incident)
        summary = incident_text.summary(incident, say, quote=str)
        rows.append([str(incident.id), str(incident.opened_on), incident.kind, state, summary])
    return aligned(rows, left=4)
