"""What changed between two releases, as Markdown for their notes."""

from collections.abc import Sequence

from tracker.domain.comparison import Compared, Release, Summary
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.report import decision_text, finding_text, incident_text, markdown
from tracker.report.comment.tables import Table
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
    causes = [_cause(each, url, say) for each in summary.incidents]
    for step in other_steps:
        told = say(
            "summary.step",
            who=markdown.text(step.sought.case),
            commits=markdown.commit_range(step.ends.good, step.ends.bad, url),
        )
        causes.append(say("space").join([told, *finding_text.sentences(step, url, say)]))
    return templates.render(
        "summary.md.j2",
        headline=say("summary.headline", old=markdown.code(old.name), new=markdown.code(new.name)),
        ends=[
            say("space").join(_end(each, url, say) for each in (old, new)),
            *([] if changed.rows else [say("summary.none")]),
        ],
        changed=changed,
        steady=steady,
        causes=causes,
    )


def _end(release: Release, url: str, say: Phrases) -> str:
    key = (
        "summary.exact"
        if not release.distance
        else "summary.earlier"
        if release.distance < 0
        else "summary.later"
    )
    commit = markdown.commit(release.runs[0].revision.sha, url)
    return say(key, name=markdown.code(release.name), commit=commit, n=abs(release.distance))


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


def _cause(incident: Incident, url: str, say: Phrases) -> str:
    told = [incident_text.summary(incident, say), say("story.number", id=incident.id)]
    told += incident_text.evidence(incident, url, say)
    if incident.state == "accepted":
        told += [
            say("summary.accepted", note=markdown.code(incident.note)),
            *decision_text.signed(incident.signature, say),
        ]
    return say("space").join(told)
