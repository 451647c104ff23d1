"""The net change between two ends, as Markdown for a summary and for the month's issue."""

from collections.abc import Sequence
from typing import get_args

from tracker.domain.comparison import Summary
from tracker.domain.incidents import Incident
from tracker.domain.net import NOTABLE, Fate, Net, NetChange
from tracker.report import decision_text, incident_text, markdown
from tracker.report.comment.tables import Table
from tracker.report.phrases import Phrases

MOST_NAMED = 12  # cases that came, or that went


def table(net: Net, say: Phrases) -> Table:
    header = [say(f"net.{column}") for column in ("family", "metric", "cases", "change")]
    rows = [
        [
            _name(each.family, each.testbed, net),
            say.term("metric", each.metric),
            str(each.cases),
            _change(each, say),
        ]
        for each in net.changes
    ]
    return Table("", header, rows)


def remarks(net: Net, say: Phrases) -> list[str]:
    """How the table was made, and the cases that it leaves out."""
    lines = [say("net.method")] if net.changes else []
    for key, cases in (("came", net.came), ("went", net.went), ("unlike", net.unlike)):
        if cases:
            names = (_name(each.case, each.testbed, net) for each in cases)
            lines.append(say(f"net.{key}", who=say.join(names, MOST_NAMED)))
    return lines


def causes(summary: Summary, say: Phrases, site_url: str = "", with_evidence: bool = False) -> list[str]:
    """A line for each incident: first what was lost, then what was accepted, won back and gained."""
    lines = []
    for fate, incident in sorted(summary.incidents, key=lambda pair: get_args(Fate).index(pair[0])):
        text = incident_text.summary(incident, say)
        if summary.net.has_several_testbeds:
            text += f" ({markdown.text(incident.testbed)})"
        told = [
            f"**{say('story.stop', text=say(f'net.{fate}'))}** {text}",
            say("story.number", id=incident_text.number(incident, site_url)),
            *(incident_text.evidence(incident, summary.repo_url, say) if with_evidence else ()),
            *_state(incident, say),
        ]
        lines.append(say("space").join(told))
    return lines


def _state(incident: Incident, say: Phrases) -> Sequence[str]:
    if incident.state == "accepted":
        note = say("summary.accepted", note=markdown.code(incident.note))
        return [note, *decision_text.signed(incident.signature, say)]
    if incident.ending == "unmeasured":
        return [incident_text.why_closed(incident, say)]
    return [say("story.suspected")] if incident.state == "suspected" else []


def _name(name: str, testbed: str, net: Net) -> str:
    return (
        f"{markdown.text(name)} ({markdown.text(testbed)})"
        if net.has_several_testbeds
        else markdown.text(name)
    )


def _change(net: NetChange, say: Phrases) -> str:
    change = markdown.change(1, net.ratio)
    if abs(net.worsening) < NOTABLE:
        return change
    return f"{change} {say('measured.worse' if net.worsening > 0 else 'measured.better')}"
