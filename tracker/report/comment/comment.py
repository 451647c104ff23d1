"""A night's comment and the month's issue: gather what their templates show."""

from dataclasses import dataclass
from datetime import date

from tracker.domain import reasons
from tracker.domain.comparison import Summary
from tracker.domain.globs import natural
from tracker.domain.metrics import INPUT_BOUND
from tracker.domain.night import NightReport
from tracker.domain.outputs import DIGEST
from tracker.domain.reasons import Reason
from tracker.domain.results import Run, Status
from tracker.report import export, markdown
from tracker.report.comment import headline, incidents, split, tables
from tracker.report.comparison import net
from tracker.report.dashboard import links
from tracker.report.phrases import Phrases
from tracker.report.templates import Templates
from tracker.text import codec, comment_data, placeholders

MAX_LOGS = 10


@dataclass(frozen=True)
class Absent:
    """The cases that were skipped, or are missing, for one reason."""

    line: str
    cases: list[str]


def render(report: NightReport, templates: Templates, mentions: headline.Mentions) -> str:
    say = templates.say
    has_input_bound = any(tables.is_input_bound(result) for run in report.runs for result in run.results)
    dashboard = ""
    if report.site_url:
        dashboard = markdown.link(say("dashboard"), links.night(report.site_url, report.night, report.line))
    text = templates.render(
        "comment.md.j2",
        day=report,
        headline=headline.headline(report, say),
        incidents=incidents.blocks(report, say, mentions, with_charts=True),
        dashboard=dashboard,
        notes=[note.text for note in headline.notes(report, say)],
        derived=tables.derived_table(report, say),
        tables=tables.main_tables(report, say),
        compared=_compared(report, say),
        legend=say("input_bound", n=INPUT_BOUND) if has_input_bound else "",
        missing=_absent(report, Status.MISSING, say),
        skipped=_absent(report, Status.SKIPPED, say),
        logs=[result for _, result in report.failures if result.details.get("log_tail")][:MAX_LOGS],
        secondary=tables.secondary_table(report, say),
        facts=[(run, _facts(run, say)) for run in report.runs],
    )
    lines = [text]
    if report.records:
        lines += comment_data.pack({}, "incidents", report.records)
    for run in report.runs:
        lines += _hidden(run)
    return "\n".join(lines).strip() + "\n"


def issue_title(pattern: str, month: date, project: str, branch: str) -> str:
    return placeholders.fill(pattern, {"month": f"{month:%Y%m}", "project": project, "branch": branch})


def issue_body(
    report: NightReport, summary: Summary | None, templates: Templates, project: str, branch: str, month: date
) -> str:
    """Introduce the month, list the incidents that are active on this night, and give the month's `summary`.

    An issue has only one body, so whatever does not fit in it is left out.
    """
    say = templates.say
    text = templates.render(
        "issue.md.j2",
        dashboard=markdown.link(say("dashboard"), links.latest(report.site_url, report.line))
        if report.site_url
        else "",
        project=project,
        branch=branch,
        month=month,
        night=report.night,
        incidents=incidents.blocks(report, say, mentions={}, with_charts=False),
        net=summary and _month(summary, report.site_url, say),
    )
    return split.split(text)[0]


def _month(summary: Summary, site_url: str, say: Phrases) -> dict[str, object]:
    return {
        "headline": say("net.headline", old=summary.old.name, new=summary.new.name),
        "table": net.table(summary.net, say),
        "remarks": [say("net.days"), *net.remarks(summary.net, say)],
        "causes": net.causes(summary, say, site_url),
    }


def _hidden(run: Run) -> list[str]:
    """The lines of data from which `tracker import` can restore the run."""
    about: dict[str, object] = {
        "night": str(run.night),
        "commit": run.revision.sha,
        "subject": run.revision.subject,
        "position": run.revision.position,
        "repo_url": run.revision.repo_url,
        "testbed": run.testbed.name,
        "project": run.project,
        "branch": run.branch,
        "tracked": run.tracked,
        "hardware": run.testbed.fingerprint,
        "tracker_version": run.tracker_version,
        "measured_at": export.moment(run),
        "is_tip": run.is_tip,
        "ancestors": run.revision.ancestors,
        "environment": dict(run.environment),
        "descendants": run.revision.descendants,
    }
    results: list[object] = [
        {
            "case": result.case.name,
            "identity": result.case.identity,
            "parent": result.case.parent,
            "floors": {metric: codec.encode(floor) for metric, floor in result.rules.floors.items()},
            "table": result.case.table,
            "status": result.status,
            "reason": str(result.reason),
            **({"reason_data": reasons.as_json(result.reason)} if result.reason else {}),
            **({"digest": result.details[DIGEST]} if DIGEST in result.details else {}),
            **({"curves": result.curves} if result.curves else {}),
            "points": {
                point.metric.name: {
                    "value": point.value,
                    "unit": point.metric.unit,
                    "better": point.metric.better,
                }
                for point in result.points
            },
        }
        for result in run.results
    ]
    return comment_data.pack(about, "results", results)


def _compared(report: NightReport, say: Phrases) -> str:
    shas = dict.fromkeys(previous.sha for previous in report.previous.values())
    url = next((run.revision.repo_url for run in report.runs), "")
    return say("compared", commits=say.join((markdown.commit(sha, url) for sha in shas), 4)) if shas else ""


def _absent(report: NightReport, status: Status, say: Phrases) -> list[Absent]:
    by_reason: dict[Reason, set[str]] = {}
    for result in report.having(status):
        by_reason.setdefault(result.reason, set()).add(result.case.name)
    return [
        Absent(
            say(f"absent.{status}", n=len(names), reason=say.reason(reason) or say("no_reason")),
            [markdown.text(name) for name in sorted(names, key=natural)],
        )
        for reason, names in sorted(by_reason.items(), key=lambda pair: str(pair[0]))
    ]


def _facts(run: Run, say: Phrases) -> list[tuple[str, str]]:
    decoders = sorted({result.details["decoder"] for result in run.results if "decoder" in result.details})
    clocks = sorted(int(mhz) for each in run.results if (mhz := each.details.get("sm_mhz", "")).isdecimal())
    clock_range = sorted({clocks[0], clocks[-1]}) if clocks else []
    facts = {
        "testbed": run.testbed.name,
        "hardware": run.testbed.fingerprint,
        "subject": run.revision.subject,
        **run.environment,
        "decoder": ", ".join(decoders),
        "sm_mhz": "–".join(map(str, clock_range)),
        "tracker": run.tracker_version,
    }
    return [(say.term("fact", name), markdown.code(value)) for name, value in facts.items() if value]
