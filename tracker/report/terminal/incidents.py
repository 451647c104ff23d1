"""The list of incidents, as plain text for a terminal."""

from collections.abc import Sequence

from tracker.domain.incidents import Incident
from tracker.report import decision_text, incident_text
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def render(incidents: Sequence[Incident], has_several_testbeds: bool, say: Phrases) -> str:
    header = ["id", "since", "kind", "state", *(["testbed"] if has_several_testbeds else []), "summary"]
    rows = [header]
    for incident in incidents:
        cells = {
            "id": str(incident.id),
            "since": str(incident.opened_on),
            "kind": incident.kind,
            "state": incident_text.state_in_full(incident),
            "testbed": incident.testbed,
            "summary": _summary(incident, say),
        }
        rows.append([cells[column] for column in header])
    return aligned(rows, left=len(header) - 1)


def _summary(incident: Incident, say: Phrases) -> str:
    """With who accepted or dismissed it, and why."""
    told = [incident_text.summary(incident, say, quote=str)]
    if incident.note:
        told += [
            say("decision.note", note=incident.note),
            *decision_text.signed(incident.signature, say, str),
        ]
    return say("space").join(told)
