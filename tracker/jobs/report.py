"""`tracker report`: from what is known of a night to its comment."""

from datetime import date

from tracker.config.settings import Settings
from tracker.domain.night import NightReport
from tracker.history import History
from tracker.report.comment import comment, headline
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
