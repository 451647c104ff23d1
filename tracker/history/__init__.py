"""Answers questions about stored results, and keeps the incidents' records."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from tracker.analysis import floors
from tracker.analysis.incidents import events, findings
from tracker.analysis.judge import Judge
from tracker.analysis.series import SeriesTable
from tracker.config.settings import Settings
from tracker.domain.branches import plain_name
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.rules import AnalysisSettings
from tracker.domain.sensitivity import Sensitivity
from tracker.domain.series import Place
from tracker.errors import TrackerError, suggest
from tracker.history import ancestry, branches, calendar, sensitivity, storage, tables, update
from tracker.history import night as one_night
from tracker.store import cursor, incidents, reading
from tracker.store.database import Connection, Database
from tracker.store.names import Names

STOPPED_AFTER = timedelta(hours=36)  # a day, and the hours by which a schedule may be late

_log = logging.getLogger(__name__)


class History:
    """Whatever needs incidents first takes in the nights that are new, so no answer is ever stale."""

    def __init__(self, database: Database, settings: Settings, line: str | None = None) -> None:
        """It answers for one branch. By default that is the one that the settings name."""
        self.database, self.settings = database, settings
        if line is None:
            with database.read() as connection:
                line = reading.line_of(connection, settings.branch)
        self.line = line

    def on(self, line: str) -> "History":
        return self if line == self.line else History(self.database, self.settings, line)

    @classmethod
    @contextmanager
    def open(cls, settings: Settings, create: bool = False) -> Iterator["History"]:
        """For a command that stores or posts. The database takes over its floors and aliases."""
        with storage.for_storing(settings, create) as database:
            yield cls._with_own_rules(database, settings)

    @classmethod
    @contextmanager
    def read(cls, settings: Settings) -> Iterator["History"]:
        """For a command that only reads. It brings the incidents up to date, and stores nothing else.

        So it judges a copy if its settings, or its repository, would tell the database something new.
        """
        with ExitStack() as stack:
            database = stack.enter_context(storage.for_reading(settings))
            if database.exists and (
                _has_other_rules(database, settings) or _git_has_news(database, settings)
            ):
                database = stack.enter_context(database.private_copy())
            yield cls._with_own_rules(database, settings)

    @classmethod
    def _with_own_rules(cls, database: Database, settings: Settings) -> "History":
        if _has_other_rules(database, settings):
            with database.write() as connection:
                cursor.put_settings(connection, settings.for_analysis())
        return cls(database, settings)

    @cached_property
    def rules(self) -> AnalysisSettings:
        """The floors and aliases."""
        with self.database.read() as connection:
            return cursor.settings(connection)

    @cached_property
    def misdated(self) -> list[date]:
        with self.database.read() as connection:
            found = calendar.misdated(reading.arrivals(connection), self.settings.today())
        if found:
            _log.warning(
                "warning: the results of %s are dated far in the future of the other nights, so they are "
                "set aside. Check the machine's clock, and --date.",
                ", ".join(map(str, found[:3])),
            )
        return found

    def nights(self) -> list[date]:
        """Every night that counts, oldest first."""
        misdated = self.misdated
        with self.database.read() as connection:
            return [night for night in reading.nights(connection, self.line) if night not in misdated]

    def of_branch(self, branch: str | None) -> "History":
        """The history of a branch that the user has named."""
        if branch is None:
            return self
        with self.database.read() as connection:
            lines, main = reading.lines(connection), reading.latest_names(connection)[1]
            line = reading.line_of(connection, branch)
        if not line and plain_name(branch) != plain_name(main):
            raise TrackerError(
                f"No results for branch '{branch}'. {suggest(branch, filter(None, [main, *lines]))}"
            )
        return self.on(line)

    def choose(self, night: date | None, branch: str | None) -> tuple[date, str]:
        """The night and line to report: by default the latest night, on the main branch if it ran then."""
        with self.database.read() as connection:
            every = reading.nights(connection, None)
        if not every:
            raise TrackerError(
                f"{self.database.path}: holds no results. Run `tracker nightly`, or check --db."
            )
        chosen, is_named = self.of_branch(branch), bool(branch or self.line)
        nights = (
            chosen.nights() if is_named else [n for n in every if n not in self.misdated]
        ) or self.misdated
        night = night or nights[-1]
        if night < nights[0]:
            raise TrackerError(f"No results for {night}: the first night is {nights[0]}.")
        with self.database.read() as connection:
            return night, chosen.line if is_named else next(iter(reading.lines(connection, night)), "")

    def warn_of_idle_floors(self) -> None:
        rules = self.rules
        with self.database.read() as connection:
            names = Names(connection, rules.aliases)
        series = {(names.cases[each.case_id].name, each.metric.name) for each in names.series.values()}
        for warning in floors.unmatched(rules, series) if series else ():
            _log.warning("warning: %s", warning)

    def night_to_check(self) -> date:
        """The latest night; but today, if the nightly job has stopped running."""
        today = self.settings.today()
        latest = max(self.nights(), default=today)
        with self.database.read() as connection:
            started = reading.measured_at(connection, latest)
        return max(latest, today) if started and datetime.now(UTC) - started > STOPPED_AFTER else latest

    def catch_up(self) -> None:
        """A branch starts from the main one's levels, so that is brought up to date first."""
        for line in dict.fromkeys(["", self.line]):
            update.catch_up(self.database, self.rules, self.settings.repo, self.misdated, line)

    def night(self, night: date) -> NightReport:
        """The night's results and incidents, as they were known on that night."""
        self.catch_up()
        with self.database.read() as connection:
            return one_night.load(connection, self.settings, self.rules, night, self.line, self.misdated)

    def table(
        self, first: date, last: date = date.max, only: Callable[[str], bool] | None = None
    ) -> SeriesTable:
        """The branch's series, reaching back far enough to judge the night `first`."""
        rules, misdated = self.rules, self.misdated
        with self.database.read() as connection:
            runs = branches.runs_of(connection, self.line, misdated, last)
            return tables.load(connection, runs, first, rules, only=only)

    def sensitivity(self) -> list[Sensitivity]:
        """What the next night could see, for each series that has been measured lately."""
        if not (nights := self.nights()):
            return []
        known = Judge(self.table(nights[-1]), self.incidents())
        with self.database.read() as connection:
            return sensitivity.of_every_series(connection, known)

    def incidents(self, night: date = date.max) -> list[Incident]:
        """The branch's incidents in every state, as known on that night."""
        self.catch_up()
        with self.database.read() as connection:
            return [
                each
                for each in incidents.as_of(connection, night, self.rules.aliases)
                if each.line == self.line
            ]

    def every_branch(self) -> list["History"]:
        with self.database.read() as connection:
            return [self.on(line) for line in reading.lines(connection)]

    def testbeds(self) -> set[str]:
        with self.database.read() as connection:
            return {run.testbed.name for run in reading.run_headers(connection, line=self.line).values()}

    def backfilled(self) -> set[Place]:
        with self.database.read() as connection:
            runs = reading.run_headers(connection, line=self.line).values()
        return {Place(run.night, run.revision.sha) for run in runs if run.is_backfill}

    def events(self, night: date = date.max) -> dict[int, list[tuple[date, str]]]:
        with self.database.read() as connection:
            return incidents.happenings(connection, night)

    def incident(self, number: int) -> Incident:
        """It may be of any branch."""
        for branch in self.every_branch():
            branch.catch_up()
        aliases = self.rules.aliases
        with self.database.read() as connection:
            return numbered(connection, number, aliases)

    def file_finding(self, number: int, night: date, finding: Finding) -> None:
        """Record what measuring again has shown so far, and what follows from it."""
        aliases, new_incidents = self.rules.aliases, []

        def change(connection: Connection) -> None:
            old = numbered(connection, number, aliases)
            if old.finding and old.finding.is_final and not finding.is_final:
                return  # Another shard has ended the same search meanwhile.
            when = max(night, incidents.last_events(connection)[number])
            spare = max(incidents.numbers(connection)) + 1
            own, *others = findings.split(findings.apply(old, finding, when), spare, when)
            found = events.between(old, own, when) + [
                e for each in others for e in events.between(None, each, when)
            ]
            incidents.append(connection, found, aliases)
            incidents.put_finding(connection, number, old.line, when, finding)
            if found:  # their scopes change, and a refuted point leaves its series
                cursor.invalidate(connection, when)
            new_incidents.extend(others)

        self.database.write_soon(change)
        if new_incidents:  # Their numbers are certain only once they are pushed.
            self.database.push()


def _has_other_rules(database: Database, settings: Settings) -> bool:
    """With no settings file, the database's own hold."""
    with database.read() as connection:
        return settings.has_file and not cursor.has_settings(connection, settings.for_analysis())


def _git_has_news(database: Database, settings: Settings) -> bool:
    """Git is asked only if there is something to analyse."""
    with database.read() as connection:
        is_behind = any(
            cursor.has_nights_left(connection, line) or cursor.read(connection, line).is_stale
            for line in reading.lines(connection)
        )
    return is_behind and bool(ancestry.news(database, settings.repo))


def numbered(connection: Connection, number: int, aliases: Mapping[str, str]) -> Incident:
    for incident in incidents.as_of(connection, date.max, aliases):
        if incident.id == number:
            return incident
    raise TrackerError(f"There is no incident {number}. `tracker incidents` lists them.")
