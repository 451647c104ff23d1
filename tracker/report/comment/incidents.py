"""A report's active incidents: a paragraph for each of the first few, and a table for the others."""

from collections.abc import Sequence

from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.report import incident_text, markdown
from tracker.report.comment import headline, mermaid, tally
from tracker.report.phrases import Phrases

MOST_PARAGRAPHS = 5
MOST_CHARTS = 3
MOST_TOTALS = 3  # besides those that a paragraph needs


def blocks(report: NightReport, say: Phrases, mentions: headline.Mentions, with_charts: bool) -> list[str]:
    """Those with news come first, and then the worst."""

    def is_old(incident: Incident) -> bool:
        return not tally.has_begun(incident, report) and not tally.has_new_culprit(incident, report)

    in_order = sorted(headline.active(report.incidents), key=is_old)
    first, others = in_order[:MOST_PARAGRAPHS], in_order[MOST_PARAGRAPHS:]
    found = (illustrated if with_charts else paragraphs)(report, first, say, mentions)
    found += _totals(report, first, say)
    return [*found, _table(report, others, say, mentions)] if others else found


def paragraphs(
    report: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: headline.Mentions
) -> list[str]:
    return [
        _framed(incident_text.paragraph(each, report, say), each, report, say, mentions) for each in incidents
    ]


def illustrated(
    report: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: headline.Mentions
) -> list[str]:
    """A paragraph for each incident. The first few that are new tonight also get a chart."""
    new = [each for each in incidents if report.night in (each.opened_on, each.confirmed_on)]
    drawn = [(each.id, chart) for each in new if (chart := mermaid.chart(each, report, say))]
    charts = dict(drawn[:MOST_CHARTS])
    return [
        f"{text}\n\n{charts[incident.id]}" if incident.id in charts else text
        for incident, text in zip(incidents, paragraphs(report, incidents, say, mentions), strict=True)
    ]


def _totals(report: NightReport, told: Sequence[Incident], say: Phrases) -> list[str]:
    """A paragraph gives one step, and its case's row all of them. A total joins the two."""
    named = [incident_text.largest_first(incident)[0] for incident in told]
    return [
        incident_text.on_testbed(
            incident_text.total(stack, say, report.site_url), stack.key.testbed.name, report
        )
        for place, stack in enumerate(report.stacks)
        if place < MOST_TOTALS or any(series in named for _, series in stack.steps)
    ]


def _table(
    report: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: headline.Mentions
) -> str:
    header = [say(f"others.{column}") for column in ("incident", "what", "size", "age", "close")]
    lines = [
        f"**{say('others.caption', n=len(incidents))}**",
        "",
        markdown.row(header),
        "|---|---|--:|--:|---|",
    ]
    for incident in incidents:
        age = say("others.days", n=(report.night - incident.opened_on).days + 1)
        what, size = incident_text.in_brief(incident, say)
        cells = [
            f"{incident_text.mark(incident)} {incident_text.number(incident, report.site_url)}",
            _framed(what, incident, report, say, mentions),
            size,
            say("others.confirmed_late", age=age)
            if incident_text.is_confirmed_late(incident, report.night)
            else age,
            say("others.command", id=incident.id),
        ]
        lines.append(markdown.row(cells))
    return "\n".join(lines)


def _framed(
    text: str, incident: Incident, report: NightReport, say: Phrases, mentions: headline.Mentions
) -> str:
    """Adds a later retraction, the testbed where there are several, and the owners, to the first line."""
    first, *rest = text.split("\n")
    parts = [
        f"**{incident_text.retraction(each, say)}**" for each in report.retracted if each.id == incident.id
    ]
    parts.append(incident_text.on_testbed(first, incident.testbed, report))
    parts += [f"@{owner}" for owner in mentions.get(incident.id, ())]
    return "\n".join([" ".join(parts), *rest])
