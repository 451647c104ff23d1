"""`tracker accept`."""

from tracker.config.settings import Settings
from tracker.history import History
from tracker.report import incident_text
from tracker.report.phrases import Phrases


def accept(settings: Settings, number: int, note: str) -> str:
    """Returns the incident's summary."""
    say = Phrases(settings.lang, settings.templates)
    with History.open(settings) as history:
        return incident_text.summary(history.accept(number, note), say, str)
