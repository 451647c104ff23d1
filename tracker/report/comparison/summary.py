"""What changed between two releases or dates, as Markdown."""

from collections.abc import Sequence

from tracker.domain.comparison import Compared, Day, Release, Summary
from tracker.domain.findings import Finding
from tracker.report import finding_text, markdown
from tracker.report.comment.tables import Table
from tracker.report.comparison import net
from tracker.report.phrases import Phrases
from tracker.report.templates import Templates

_MARKS = {"worse": "🔴 ", "better": "🟢 "}


def render(summary: Summary, templates: Templates, other_steps: Sequence[Finding] = ()) -> str:
    """`other_steps` were searched without an incident."""
    say, url, old, new = templates.say, summary.repo_url, summary.old, summary.new
    rows = summary.rows
    has_testbeds = len({row.testbed for row in rows}) > 1
    header = [say("case"), "", markdown.code(old.name), markdown.code(new.name), say("measured.change")]
    changed, steady = (
        Table("", header, [_cells(row, has_testbeds, say) for row in rows if _has_changed(row) == wanted])
        for wanted in (True, False)
    )
    causes = net.causes(summary, say, with_evidence=True)
    for step in other_steps:
        told = say(
            "summary.step",
            who=markdown.text(step.sought.case),
            commits=markdown.commit_range(step.ends.good, step.ends.bad, url),
        )
        causes.append(say("space").join([told, *finding_text.sentences(step, url, say)]))
    ends = [_end(old, url, say), _end(new, url, say), say("net.days") if isinstance(new, Day) else ""]
    return templates.render(
        "summary.md.j2",
        headline=say("summary.headline", old=markdown.code(old.name), new=markdown.code(new.name)),
        ends=[
            say("space").join(filter(None, ends)),
            *([] if changed.rows else [say("summary.none")]),
        ],
        net=net.table(summary.net, say),
        remarks=net.remarks(summary.net, say),
        changed=changed,
        steady=steady,
        causes=causes,
    )


def _end(end: Release | Day, url: str, say: Phrases) -> str:
    name = markdown.code(end.name)
    if isinstance(end, Day):
        return say("summary.day", name=name, night=end.night) if end.name != str(end.night) else ""
    key = "summary.earlier" if end.distance < 0 else "summary.later" if end.distance else "summary.exact"
    return say(key, name=name, commit=markdown.commit(end.sha, url), n=abs(end.distance))


def _has_changed(row: Compared) -> bool:
    return row.difference.has_moved or row.base_status != row.head_status


def _cells(row: Compared, has_testbeds: bool, say: Phrases) -> list[str]:
    before, after = row.difference.before, row.difference.after
    figures = [
        say(f"status.{status}") if value is None or row.metric is None else say.amount(value, row.metric.unit)
        for value, status in ((before, row.base_status), (after, row.head_status))
    ]
    name = markdown.text(f"{row.case}, {row.testbed}" if has_testbeds else row.case)
    metric = say.term("metric", row.metric.name) if row.metric else ""
    return [
        name,
        metric,
        *figures,
        _MARKS.get(row.difference.verdict or "", "") + markdown.change(before, after),
    ]
