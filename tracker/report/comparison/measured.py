"""Two commits that were measured in turns: for a terminal, a script or a pull request."""

from collections import Counter
from statistics import median

from tracker.domain import units
from tracker.domain.comparison import Compared, Comparison
from tracker.domain.results import Status
from tracker.report import markdown
from tracker.report.comment.tables import Table
from tracker.report.comparison.stored import figures
from tracker.report.phrases import Phrases
from tracker.report.templates import Templates
from tracker.report.terminal.columns import aligned


def rows(comparison: Comparison) -> list[dict[str, object]]:
    """The fields of a comparison from the store, and some more."""
    found: list[dict[str, object]] = []
    for row in comparison.rows:
        shared = figures(row.metric, row.base, row.head)
        before = shared["base"]
        found.append(
            {
                "case": row.case,
                **shared,
                "interval": [each / abs(before) for each in row.interval]
                if before and row.interval
                else None,
                "verdict": row.verdict,
                "trials": len(row.base) + len(row.head),
                "base_status": row.base_status,
                "head_status": row.head_status,
                "reason": row.reason or None,
            }
        )
    return found


def as_text(comparison: Comparison) -> str:
    say = Phrases("en")  # as in every table for a terminal; --lang is for the comment
    shas = [markdown.short(each.sha) for each in (comparison.base, comparison.head)]
    lines = [
        [row.case, row.metric.name if row.metric else "", *_figures(row, say), row.reason or _word(row)]
        for row in comparison.rows
    ]
    return aligned([["case", "metric", *shas, "change", "95% interval", ""], *lines], left=2)


def as_comment(comparison: Comparison, templates: Templates) -> str:
    say, url = templates.say, comparison.repo_url
    base, head = (markdown.commit(each.sha, url) for each in (comparison.base, comparison.head))
    counts = Counter(map(_word, comparison.rows))
    marks = {
        "failing": "🔴 ",
        "slower": "🔴 ",
        "worse": "🔴 ",
        "unsure": "🟡 ",
        "faster": "🟢 ",
        "better": "🟢 ",
        "same": "",
    }
    lines = [
        [
            markdown.text(row.case),
            say.term("metric", row.metric.name) if row.metric else "",
            *_figures(row, say),
            marks[_word(row)] + (say.reason(row.reason) or say(f"measured.{_word(row)}")),
        ]
        for row in comparison.rows
    ]
    header = [say("case"), "", base, head, say("measured.change"), say("measured.interval"), ""]
    summary = [
        say("measured.count", n=counts[key], what=say(f"measured.{key}")) for key in marks if counts[key]
    ]
    mark = next((marks[key] for key in marks if counts[key]), "🟡 ") or "🟢 "
    headline = mark + say("measured.headline", head=head, base=base, counts=say("pause").join(summary))
    return templates.render("comparison.md.j2", headline=headline, results=Table("", header, lines))


def _word(row: Compared) -> str:
    """Memory is not slower, though a script sees one word for every kind of worse."""
    if row.head_status.is_failure and row.base_status is Status.OK:
        return "failing"
    if row.metric and units.kind(row.metric.unit) in (None, "bytes"):
        return {"slower": "worse", "faster": "better"}.get(row.verdict, row.verdict)
    return row.verdict


def _figures(row: Compared, say: Phrases) -> list[str]:
    if row.metric is None:
        return [say(f"status.{row.base_status}"), say(f"status.{row.head_status}"), "", ""]
    before, after = median(row.base), median(row.head)
    interval = " … ".join(markdown.change(before, before + each) for each in row.interval or ())
    return [
        *(say.amount(v, row.metric.unit) for v in (before, after)),
        markdown.change(before, after),
        interval,
    ]
