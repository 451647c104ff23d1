"""All that the dashboard says in one language. Sentences come from the comment's own code, as HTML."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from tracker.domain.night import NightReport
from tracker.domain.reasons import Reason
from tracker.report import incident_text
from tracker.report.comment import headline
from tracker.report.phrases import Phrases

GROUPS = ("site", "metric", "unit", "fact", "status", "axis")

# With no rule for raw HTML or images, whatever else a sentence holds comes out as text.
_MARKDOWN = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])


def in_language(report: NightReport, reasons: Sequence[Reason], say: Phrases) -> dict[str, object]:
    return {
        "phrases": say.of_groups(GROUPS),
        "verdict": headline.judgement(report, say),
        "commits": _html(headline.commits(report)),
        "notes": [_html(line) for line in headline.notes(report, say)],
        "reasons": [_html(say.reason(reason)) for reason in reasons],
        "incidents": {
            incident.id: {
                "summary": incident_text.summary(incident, say, str),
                "closed": incident_text.why_closed(incident, say) if incident.state == "dismissed" else None,
                "evidence": [_html(each) for each in incident_text.evidence(incident, report.repo_url, say)],
            }
            for incident in report.incidents
        },
    }


def _html(markdown: str) -> str:
    return str(_MARKDOWN.renderInline(markdown))
