"""`tracker report`: from what is known of a night to its comment."""

import os
from datetime import date
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.globs import name_matches
from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.history import History
from tracker.report.comment import comment, split
from tracker.report.templates import Templates


def templates_for(settings: Settings) -> Templates:
    return Templates(settings.lang, settings.templates)


def mentions(night_report: NightReport, settings: Settings) -> dict[int, list[str]]:
    """For each incident that opened on this night, its owners."""
    return {
        incident.id: sorted(
            {
                owner.removeprefix("@")
                for pattern, owners in settings.owners.items()
                for owner in owners
                if any(name_matches(series.case, [pattern]) for series in incident.members)
            }
        )
        for incident in night_report.incidents
        if incident.confirmed_on == night_report.night
        and incident.state == "open"
        and incident.kind != "improvement"
    }


def render(night_report: NightReport, settings: Settings) -> str:
    return comment.render(night_report, templates_for(settings), mentions(night_report, settings))


def of_night(settings: Settings, night: date | None, branch: str | None) -> str:
    with History.open(settings) as history:
        return render(history.night(*history.choose(night, branch)), settings)


def write_step_summary(markdown: str, progress: Progress) -> None:
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    first, *rest = split.split(markdown, split.SUMMARY_BYTES)
    try:
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(f"{first}\n\n…\n" if rest else first)
    except OSError as error:
        progress.note(f"The step summary could not be written to {path}: {error.strerror}.")
