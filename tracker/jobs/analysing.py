"""Replay the nights that have not been analysed yet, and keep what each showed."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import groupby

from tracker import reasons
from tracker.analysis import history
from tracker.analysis.incidents.findings import names_of
from tracker.analysis.incidents.lifecycle import METHOD, Ledger
from tracker.analysis.window import NIGHTS, Window
from tracker.config.settings import Settings
from tracker.domain.incidents import Acceptance, Incident
from tracker.domain.results import Run
from tracker.errors import TrackerError
from tracker.store import findings, outbox, reading
from tracker.store import incidents as stored
from tracker.store.database import Connection, Database

NIGHTS_AT_ONCE = 60  # in one transaction: others wait for it, and an interrupted replay keeps the rest
PATIENCE_S = 10  # between two signs of life from a long replay

_log = logging.getLogger(__name__)


class _Pulse:
    def __init__(self) -> None:
        self.last = time.monotonic()

    def reached(self, night: date) -> None:
        if time.monotonic() - self.last >= PATIENCE_S:
            _log.warning("Analysing the history, which is done once: at %s.", night)
            self.last = time.monotonic()


def incidents_on(database: Database, settings: Settings, night: date) -> list[Incident]:
    """In every state, as known on that night."""
    return _analysed(database, settings, night)[0]


def as_known_on(
    database: Database, settings: Settings, night: date, line: str
) -> tuple[list[Incident], Window]:
    """The incidents, which only the tracked line has, and the nights up to this one."""
    incidents, window = ([], None) if line else _analysed(database, settings, night)
    return incidents, window or window_up_to(database, settings, night, line)


def window_up_to(database: Database, settings: Settings, night: date, line: str) -> Window:
    window = Window()
    with database.read() as connection, collector_paused():
        for each, runs in nights_up_to(connection, settings, night, night, line):
            window.add(each, runs)
    return window


def _analysed(database: Database, settings: Settings, night: date) -> tuple[list[Incident], Window | None]:
    """With the window that a replay ended on, which saves reading it again."""
    window, pulse = None, _Pulse()
    method = repr((METHOD, sorted(settings.aliases.items()), sorted(settings.default_floors().items())))
    while True:
        with database.read() as connection:
            if not _left(connection, method, night):
                return stored.as_of(connection, night), window
        with database.write() as connection, collector_paused():
            if left := _left(connection, method, night)[:NIGHTS_AT_ONCE]:
                window = None  # or two would be in memory
                window = _replay(connection, settings, left[0], left[-1], pulse)
                stored.mark_analysed(connection, left[-1] + timedelta(1), method)


def nights_up_to(
    connection: Connection, settings: Settings, first: date, last: date, line: str = ""
) -> Iterator[tuple[date, list[Run]]]:
    """Each night's runs, starting early enough to fill the window of the night `first`."""
    start = min(
        [night for night in reading.nights(connection, line) if night < first][-NIGHTS:], default=first
    )
    runs = history.latest_attempts(reading.runs(connection, start, last, line, aliases=settings.aliases))
    return ((night, list(group)) for night, group in groupby(runs, lambda run: run.night))


def numbered(database: Database, settings: Settings, number: int) -> Incident:
    known = {incident.id: incident for incident in incidents_on(database, settings, date.max)}
    if number not in known:
        raise TrackerError(f"There is no incident {number}. `tracker incidents` lists them.")
    return known[number]


def accept(database: Database, settings: Settings, number: int, note: str) -> Incident:
    incident = numbered(database, settings, number)
    if not incident.is_active:
        raise TrackerError(f"Incident {number} is already {incident.state}, so there is nothing to accept.")
    if not note.strip():
        raise TrackerError("--note is empty. Say why the new level is fine.")
    with database.write() as connection:
        night = reading.nights(connection)[-1]
        names = names_of(incident)
        stored.accept(
            connection, Acceptance(night, incident.testbed, incident.kind, names, reasons.one_line(note))
        )
        outbox.mark_stale(connection, night, "")
    return incident


@contextmanager
def collector_paused() -> Iterator[None]:
    """A window is a million small objects with no cycles; looking for some takes a tenth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _left(connection: Connection, method: str, last: date) -> list[date]:
    first = stored.unanalysed_from(connection, method)
    return [night for night in reading.nights(connection) if first <= night <= last]


def _replay(connection: Connection, settings: Settings, first: date, last: date, pulse: _Pulse) -> Window:
    stored.rewind(connection, first)
    ledger = Ledger(
        stored.as_of(connection, first),
        stored.acceptances(connection),
        settings.default_floors(),
        findings.filed(connection),
    )
    window = Window()
    for night, runs in nights_up_to(connection, settings, first, last):
        window.add(night, runs)
        if night >= first:
            stored.save(connection, night, ledger.advance(window))
            pulse.reached(night)
    return window
