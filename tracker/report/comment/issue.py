"""The title and the body of the month's issue."""

from datetime import date

from tracker.domain.night import NightReport
from tracker.report import markdown
from tracker.report.comment import incidents, split
from tracker.report.templates import Templates
from tracker.text import placeholders


def title(pattern: str, month: date, project: str, branch: str) -> str:
    return placeholders.fill(pattern, {"month": f"{month:%Y%m}", "project": project, "branch": branch})


def body(report: NightReport, templates: Templates, project: str, branch: str, month: date) -> str:
    """Introduce the month, and list the incidents that are active on this night.

    An issue has only one body, so whatever does not fit in it is left out.
    """
    say = templates.say
    text = templates.render(
        "issue.md.j2",
        dashboard=markdown.link(say("dashboard"), report.site_url) if report.site_url else "",
        project=project,
        branch=branch,
        month=month,
        night=report.night,
        incidents=incidents.blocks(report, say, mentions={}, with_charts=False),
    )
    return split.split(text)[0]
