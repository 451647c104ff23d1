"""`tracker report`: from what is known of a night to its comment."""

import os
from datetime import date
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.night import NightReport
from tracker.domain.progress import Progress
from tracker.history import History
from tracker.report.comment import comment, headline, split
from tracker.report.templates import Templates


def templates_for(settings: Settings) -> Templates:
    return Templates(settings.lang, settings.templates)


def render(night_report: NightReport, settings: Settings) -> str:
    return comment.render(
        night_report, templates_for(settings), headline.mentions(night_report, settings.owners)
    )


def of_night(settings: Settings, night: date | None, branch: str | None) -> str:
    with History.read(settings) as history:
        night, line = history.choose(night, branch)
        history.warn_of_idle_floors()
        return render(history.on(line).night(night), settings)


def write_step_summary(markdown: str, progress: Progress) -> None:
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    first, *rest = split.split(markdown, split.SUMMARY_BYTES)
    try:
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(f"{first}\n\n…\n" if rest else first)
    except OSError as error:
        progress.note(f"The step summary could not be written to {path}: {error.strerror}.")
