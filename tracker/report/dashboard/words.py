"""All that the dashboard says in one language. Sentences come from the comment's own code, as HTML."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from markdown_it import MarkdownIt

from tracker.domain.decisions import Decision
from tracker.domain.incidents import Incident
from tracker.domain.night import Night
from tracker.domain.reasons import Reason
from tracker.report import decision_text, incident_text, narrowed_text, why_text
from tracker.report.comment import headline
from tracker.report.phrases import Phrases

GROUPS = ("site", "metric", "unit", "fact", "status", "axis", "count", "net")

# With no rule for raw HTML or images, whatever else a sentence holds comes out as text.
_MARKDOWN = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])


def general(reasons: Sequence[Reason], decisions: Mapping[int, Decision], say: Phrases) -> dict[str, object]:
    return {
        "phrases": say.of_groups(GROUPS),
        "reasons": [html(say.reason(reason)) for reason in reasons],
        "decisions": {number: html(decision_text.line(each, say)) for number, each in decisions.items()},
    }


def of_night(night: Night, say: Phrases) -> dict[str, object]:
    return {
        "verdict": headline.judgement(night, say),
        "commits": html(headline.commits(night)),
        "notes": [{"html": html(note.text), "testbed": note.testbed} for note in headline.notes(night, say)],
    }


def of_incident(incident: Incident, repo_url: str, say: Phrases) -> dict[str, object]:
    explanations = incident.finding.explanations if incident.finding else ()
    patch = incident.finding.narrowed.patch if incident.finding and incident.finding.narrowed else None
    return {
        "summary": incident_text.summary(incident, say, str),
        "closed": incident_text.why_closed(incident, say) if incident.state == "dismissed" else None,
        "evidence": [html(each) for each in incident_text.evidence(incident, repo_url, say)],
        "patch": html(narrowed_text.about_patch(patch, repo_url, say)) if patch else None,
        "explanations": [html(why_text.explanation(each, say)) for each in explanations],
    }


@lru_cache(maxsize=4096)  # An incident repeats most of its sentences from night to night.
def html(markdown: str) -> str:
    return str(_MARKDOWN.renderInline(markdown))
