"""Read what was known on one night, or on each of many."""

import os
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial

from tracker.analysis import gaps
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.night import Nights, around_new_steps, previous_points, trends
from tracker.analysis.order import Order
from tracker.config.settings import GITHUB_API, Settings
from tracker.domain.decisions import Decision
from tracker.domain.incidents import Incident
from tracker.domain.night import Night, NightReport
from tracker.domain.results import Case, Revision, Run
from tracker.domain.rules import AnalysisSettings
from tracker.history import branches, tables, transport
from tracker.store import incidents as stored
from tracker.store import reading
from tracker.store.database import Connection


def nights(
    connection: Connection,
    settings: Settings,
    rules: AnalysisSettings,
    line: str,
    misdated: Collection[date],
    first: date,
    last: date,
) -> Nights:
    """The night `first`, and each later one with a run, up to `last`. The results are read only once."""
    runs = branches.runs_of(connection, line, misdated, last)
    own_runs = {key: run for key, run in runs.items() if run.line == line}
    dates = sorted({first, *(run.night for run in own_runs.values() if run.night > first)})
    states = _states(connection, rules, dates)
    latest = {each.id: each for night in dates for each in states[night]}
    table = tables.load(
        connection, runs, first, rules, branches.before_the_baseline(latest.values(), line, runs)
    )
    # A branch may run at another pace than the main one, and with other cases.
    own_table = tables.load(connection, own_runs, first, rules) if line else table
    cases_on = cache(partial(_last_cases, connection, line, rules))
    found = Nights(table, line, repo_url(settings, list(runs.values())))
    for night in dates:
        incidents = [each for each in states[night] if each.line == line]
        changed = stored.changed_on(connection, night) if night == first else [each.id for each in incidents]
        absent = replace(
            gaps.of_night(own_table, night),
            misdated=(night,) if night in misdated else (),
            silent=gaps.silent_testbeds(own_runs.values(), night, table.decisions, cases_on),
        )
        found.add(night, incidents, changed, absent)
    return found


def _states(
    connection: Connection, rules: AnalysisSettings, dates: Sequence[date]
) -> dict[date, list[Incident]]:
    """For the first night, every incident as it stood then. For each later one, those that had changed."""
    states: dict[date, list[Incident]] = {night: [] for night in dates}
    states[dates[0]] = stored.as_of(connection, dates[0], rules.aliases)
    for night, incident in stored.timeline(connection, rules.aliases) if len(dates) > 1 else ():
        if dates[0] < night <= dates[-1]:
            states[dates[bisect_left(dates, night)]].append(incident)
    return states


def _last_cases(
    connection: Connection, line: str, rules: AnalysisSettings, testbed: str, night: date
) -> list[Case]:
    runs = reading.runs(connection, night, night, line, aliases=rules.aliases)
    return [each.case for run in runs if run.testbed.name == testbed for each in run.results]


def load(
    connection: Connection,
    settings: Settings,
    rules: AnalysisSettings,
    night: date,
    line: str,
    misdated: Collection[date],
) -> NightReport:
    """One night, with all that its comment shows and carries."""
    found = nights(connection, settings, rules, line, misdated, night, night)
    table, [known], [judged] = found.table, found.nights, found.judged
    attempts = list(reading.runs(connection, night, night, line, aliases=rules.aliases))
    attempts = [run for run in attempts if not run.is_backfill] or attempts
    counted = latest_attempts(reading.without(attempts, table.decisions))
    results = {(run.revision.sha, run.testbed): run.results for run in counted}
    runs = tuple(
        replace(run, revision=_as_known(run, table.order), results=results[run.revision.sha, run.testbed])
        for run in known.runs
    )
    decisions = (transport.of_decision(each) for each in table.decisions if _is_carried(each, night))
    return NightReport(
        **vars(replace(known, runs=runs)),
        previous=previous_points(table, judged.points),
        trends=trends(table, judged),
        around=around_new_steps(table, known),
        site_url=settings.site_url or "",
        records=(*_records(known), *decisions),
    )


def _is_carried(decision: Decision, night: date) -> bool:
    """A retirement must come back from any month's comments, and an exclusion from those of its own."""
    return decision.night == night or (decision.kind == "retire" and decision.night < night)


def _records(known: Night) -> list[transport.Json]:
    """Enough that one month's comments give back that month's incidents, and those that it began with."""
    carried = [
        each
        for each in known.incidents
        if each.id in known.changed or (each.is_active and each.kind != "improvement")
    ]
    last_number = max((each.id for each in known.incidents), default=0)
    return [
        transport.reservation(known.night, last_number),
        *(piece for each in carried for piece in transport.pieces(known.night, each)),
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
