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
    has_several_testbeds: bool


def as_of(settings: Settings, night: date | None, branch: str | None) -> Listing:
    with History.read(settings) as history:
        history.warn_of_idle_floors()
        night, own = night or date.max, history.of_branch(branch)
        path, has_several = str(history.database.path), len(own.testbeds()) > 1
        return Listing(own.incidents(night), history.events(night), path, has_several)
