"""`tracker incidents`."""

from dataclasses import dataclass
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.incidents import Incident
from tracker.history import History


@dataclass(frozen=True)
class Listing:
    incidents: list[Incident]
    events: dict[int, list[tuple[date, str]]]  # by incident: the night and the kind of each
    database: str


def as_of(settings: Settings, night: date | None) -> Listing:
    with History.open(settings) as history:
        night = night or date.max
        return Listing(history.incidents(night), history.events(night), str(history.database.path))
