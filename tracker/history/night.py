"""Gather what is known about one night."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date

from tracker.analysis import counts, idle_gpus
from tracker.analysis import night as analysis
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.order import Order
from tracker.config.settings import GITHUB_API, Settings
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.results import Revision, Run
from tracker.domain.rules import AnalysisSettings
from tracker.domain.series import Place
from tracker.history import tables, transport
from tracker.store import incidents as stored
from tracker.store import reading
from tracker.store.database import Connection


def load(
    connection: Connection,
    settings: Settings,
    rules: AnalysisSettings,
    night: date,
    line: str,
    misdated: Collection[date],
) -> NightReport:
    """Another branch has no incidents and no baseline. It is set against the commit that it started from."""
    tracked = reading.run_headers(connection, last=night)
    runs = {key: run for key, run in tracked.items() if run.night == night or run.night not in misdated}
    if line:
        runs = _with_branch(runs, reading.run_headers(connection, last=night, line=line))
    table = tables.load(connection, runs, night, rules)
    url = _repo_url(settings, list(runs.values()))
    tonight = tuple(
        replace(run, revision=replace(_as_known(run, table.order), repo_url=run.revision.repo_url or url))
        for run in table.order.of_runs(
            latest_attempts(reading.runs(connection, night, night, line, aliases=rules.aliases))
        )
    )
    report = NightReport(
        night=night,
        runs=tonight,
        previous=analysis.previous_points(table, night),
        derived=tuple(analysis.derived(tonight)),
        idle_gpus=idle_gpus.causes(tonight),
        repo_url=url,
        site_url=settings.site_url or "",
    )
    if line:
        return report
    incidents = stored.as_of(connection, night, rules.aliases)
    return replace(
        report,
        trends=analysis.trends(table, incidents, night),
        incidents=tuple(incidents),
        counts=tuple(counts.moved_tonight(table, night)),
        gaps=replace(analysis.gaps(table, night), misdated=tuple(each for each in misdated if each == night)),
        records=tuple(_records(night, incidents, stored.changed_on(connection, night))),
    )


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


def _with_branch(tracked: Mapping[int, Run], branch: Mapping[int, Run]) -> dict[int, Run]:
    """The branch's runs, and the tracked branch's up to where git says that the branch left it."""
    order = Order(tracked.values())
    starts = {sha for run in branch.values() for sha in run.revision.ancestors}
    last = max(
        (stop for stop, place in enumerate(order.places) if place.sha in starts), default=len(order.places)
    )
    kept = set(order.places[: last + 1])
    return {key: run for key, run in tracked.items() if Place(run.night, run.revision.sha) in kept} | dict(
        branch
    )


def _repo_url(settings: Settings, runs: Sequence[Run]) -> str:
    url = settings.repo_url or next(
        (run.revision.repo_url for run in runs[::-1] if run.revision.repo_url), ""
    )
    if url or not settings.github.repository:
        return url
    usual = "https://github.com" if settings.github.api_url == GITHUB_API else ""
    server = os.environ.get("GITHUB_SERVER_URL", usual)
    return server and f"{server}/{settings.github.repository}"
