"""`tracker patch`."""

from tracker.config.settings import Settings
from tracker.domain.findings import Patch
from tracker.history import History, patches


def of_incident(settings: Settings, number: int) -> Patch:
    with History.read(settings) as history:
        return patches.on_offer(history.incident(number))
