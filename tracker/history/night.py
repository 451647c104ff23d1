"""Gather what is known about one night."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from tracker.analysis import counts, idle_gpus, outputs, silence
from tracker.analysis import night as analysis
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.order import Order
from tracker.config.settings import GITHUB_API, Settings
from tracker.domain.decisions import Decision, is_retired
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport, Silent
from tracker.domain.results import Case, Revision, Run
from tracker.domain.rules import AnalysisSettings
from tracker.history import branches, tables, transport
from tracker.store import decisions, reading
from tracker.store import incidents as stored
from tracker.store.database import Connection


def load(
    connection: Connection,
    settings: Settings,
    rules: AnalysisSettings,
    night: date,
    line: str,
    misdated: Collection[date],
) -> NightReport:
    runs, every = (
        branches.runs_of(connection, line, misdated, night),
        stored.as_of(connection, night, rules.aliases),
    )
    incidents, decided = [each for each in every if each.line == line], decisions.every(connection)
    table = tables.load(connection, runs, night, rules, branches.before_the_baseline(every, line, runs))
    url = repo_url(settings, list(runs.values()))
    measured = list(reading.runs(connection, night, night, line, aliases=rules.aliases))
    measured = [run for run in measured if not run.is_backfill] or measured
    tonight = tuple(
        replace(run, revision=replace(_as_known(run, table.order), repo_url=run.revision.repo_url or url))
        for run in table.order.of_runs(latest_attempts(reading.without(measured, decided)))
    )
    # A branch may run at another pace than the main one, and with other cases.
    own = (
        tables.load(connection, {k: r for k, r in runs.items() if r.line == line}, night, rules)
        if line
        else table
    )
    own_runs = (run for run in runs.values() if run.line == line)
    gaps = replace(
        analysis.gaps(own, night),
        misdated=tuple(each for each in misdated if each == night),
        silent=silent_testbeds(own_runs, night, decided, partial(last_cases, connection, line, rules)),
    )
    return NightReport(
        night=night,
        line=line,
        runs=tonight,
        previous=analysis.previous_points(table, night),
        trends=analysis.trends(table, incidents, night),
        incidents=tuple(incidents),
        derived=tuple(analysis.derived(tonight)),
        counts=tuple(counts.moved_tonight(table, night)),
        outputs=tuple(outputs.changed_tonight(table, night)),
        gaps=gaps,
        idle_gpus=idle_gpus.causes(tonight),
        decisions=tuple(each for each in decided if is_news(each, night, measured)),
        repo_url=url,
        site_url=settings.site_url or "",
        records=(
            *_records(night, incidents, stored.changed_on(connection, night)),
            *(transport.of_decision(each) for each in decided if _is_carried(each, night)),
        ),
    )


def last_cases(
    connection: Connection, line: str, rules: AnalysisSettings, testbed: str, night: date
) -> list[Case]:
    runs = reading.runs(connection, night, night, line, aliases=rules.aliases)
    return [each.case for run in runs if run.testbed.name == testbed for each in run.results]


def silent_testbeds(
    runs: Iterable[Run], night: date, decided: Sequence[Decision], cases_on: Callable[[str, date], list[Case]]
) -> tuple[Silent, ...]:
    """A testbed is retired once all the cases of its last night are. `cases_on` gives those."""

    def is_awaited(silent: Silent) -> bool:
        cases = cases_on(silent.testbed, silent.last_night) or [Case("")]
        return not all(is_retired(decided, night, silent.testbed, case) for case in cases)

    return tuple(filter(is_awaited, silence.overdue(runs, night)))


def is_news(decision: Decision, night: date, runs: Sequence[Run]) -> bool:
    if decision.undone:
        return False
    return decision.night == night or (decision.kind == "exclude" and any(map(decision.covers, runs)))


def _is_carried(decision: Decision, night: date) -> bool:
    """A retirement must come back from any month's comments, and an exclusion from those of its own."""
    return decision.night == night or (decision.kind == "retire" and decision.night < night)


def _records(night: date, incidents: Sequence[Incident], changed: Collection[int]) -> list[transport.Json]:
    """Enough that one month's comments give back that month's incidents, and those that it began with."""
    carried = [
        each for each in incidents if each.id in changed or (each.is_active and each.kind != "improvement")
    ]
    last_number = max((each.id for each in incidents), default=0)
    return [
        transport.reservation(night, last_number),
        *(p for each in carried for p in transport.pieces(night, each)),
    ]


def _as_known(run: Run, order: Order) -> Revision:
    """The run's revision, without the relatives that were measured only later."""
    ancestors, descendants = (
        tuple(sha for sha in shas if sha in order.revisions)
        for shas in (run.revision.ancestors, run.revision.descendants)
    )
    return replace(run.revision, ancestors=ancestors, descendants=descendants)


def repo_url(settings: Settings, runs: Sequence[Run]) -> str:
    url = settings.repo_url or next(
        (run.revision.repo_url for run in runs[::-1] if run.revision.repo_url), ""
    )
    if url or not settings.github.repository:
        return url
    usual = "https://github.com" if settings.github.api_url == GITHUB_API else ""
    server = os.environ.get("GITHUB_SERVER_URL", usual)
    return server and f"{server}/{settings.github.repository}"
