"""Find the stored results of a case, of two commits or of every night, with the judge's word on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from tracker.analysis import compare, dashboard, net
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.detect.changes import smallest_change
from tracker.analysis.incidents import findings
from tracker.analysis.incidents.view import SeriesView
from tracker.analysis.judge import Judge
from tracker.analysis.night import last_rows
from tracker.analysis.order import Order
from tracker.domain.comparison import Compared, Difference
from tracker.domain.dashboard import DashboardData
from tracker.domain.decisions import Decision, standing
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.net import Net
from tracker.domain.results import Result, Run, Testbed
from tracker.domain.series import SeriesKey
from tracker.errors import TrackerError, suggest
from tracker.history import History, branches, night, tables
from tracker.measure.revisions.git import Repository
from tracker.store import decisions, reading


@dataclass(frozen=True)
class CaseResults:
    runs: list[Run]  # in order, with only the cases and metrics that were asked for
    with_excluded: list[Run]  # the same, with the results that `exclusions` take out
    exclusions: list[Decision]
    smallest: dict[SeriesKey, float]  # the least change that the next night can show, as a share of the level
    baselines: dict[SeriesKey, Difference]  # at each series' newest point


@dataclass(frozen=True)
class TwoCommits:
    base: list[Run]
    head: list[Run]
    rows: list[Compared]
    net: Net


def case_history(history: History, pattern: str, metrics: Sequence[str], branch: str | None) -> CaseResults:
    history, rules = history.of_branch(branch), history.rules
    names: set[str] = set()

    def wanted(name: str) -> bool:
        names.add(name)
        return name_matches(name, [pattern, rules.aliases.get(pattern, pattern)])

    with history.database.read() as connection:
        line = history.line if branch or history.line else next(iter(reading.lines(connection)), "")
        attempts = list(reading.runs(connection, line=line, only=wanted, aliases=rules.aliases))
        exclusions = standing(decisions.every(connection), "exclude")
    order = Order(attempts)
    runs = order.of_runs(run for run in latest_attempts(attempts) if run.results)
    if not runs:
        hint = "Try --branch." if any(map(wanted, list(names))) else no_such_case(pattern, names)
        raise TrackerError(f"{history.database.path} has no results for '{pattern}'. {hint}")
    known = {point.metric.name for run in runs for result in run.results for point in result.points}
    for name in set(metrics) - known:
        raise TrackerError(f"'{pattern}' has no metric '{name}'. {suggest(name, known)}")

    def narrowed(result: Result) -> Result:
        return replace(
            result, points=tuple(p for p in result.points if not metrics or p.metric.name in metrics)
        )

    def shown(runs: Iterable[Run]) -> list[Run]:
        own = (replace(run, results=tuple(map(narrowed, run.results))) for run in runs if run.results)
        return order.of_runs(own)

    counted = shown(latest_attempts(reading.without(attempts, exclusions)))
    return CaseResults(counted, shown(runs), exclusions, *_judged(history.on(line), wanted))


def _judged(
    history: History, wanted: Callable[[str], bool]
) -> tuple[dict[SeriesKey, float], dict[SeriesKey, Difference]]:
    incidents, rules, misdated = history.incidents(), history.rules, history.misdated
    with history.database.read() as connection:
        headers = branches.runs_of(connection, history.line, misdated)
        table = tables.load(connection, headers, date.min, rules, findings.refuted_points(incidents), wanted)
    series = [n for n in range(len(table.keys)) if table.is_watched[n] and len(table.points.of(n))]
    rows, lasts = table.points, table.points.starts[1:][series] - 1
    found = Judge(table, incidents).at(np.flatnonzero(np.isin(rows.first_tied, rows.first_tied[lasts])))
    smallest, baselines = {}, {}
    for row, number in zip(last_rows(table, found, rows.owners[found.points]), series, strict=True):
        key, own = table.keys[number], table.points.of(number)
        view = SeriesView(table, number, int(table.points.nights[own].max()))
        if share := smallest_change(view.values, view.floor, key.metric.sign, view.is_our_own):
            smallest[key] = share
        baselines[key] = found.difference(row)
    return smallest, baselines


def two_commits(history: History, base: str, head: str, only: Sequence[str]) -> TwoCommits:
    """Each is named as for `stored_sha`."""
    shas, rules = [stored_sha(history, ref) for ref in (base, head)], history.rules
    incidents = history.on("").incidents()

    def wanted(name: str) -> bool:
        return not only or name_matches(name, only)

    with history.database.read() as connection:
        sides = [
            list(latest_attempts(reading.counted_runs(connection, rules.aliases, None, sha=sha, only=wanted)))
            for sha in shas
        ]
        last = max((run.night for side in sides for run in side), default=date.min)
        every = reading.run_headers(connection, last=last, line=None)
        own = [key for key, run in every.items() if run.revision.sha in shas]
        runs = {key: run for key, run in every.items() if run.tracked or key in own}
        table = tables.load(connection, runs, last, rules, only=wanted, also=own)
    old, new = (compare.points_at(table, sha) for sha in shas)
    rows = compare.of_stored(sides[0], sides[1], Judge(table, incidents).between(old, new))
    return TwoCommits(sides[0], sides[1], rows, net.between(table, old, new))


def every_night(history: History, firsts: Mapping[str, date]) -> DashboardData:
    """The nights of some branches, the main one first. `firsts` has the first night of each, by its line."""
    found = []
    for line, first in firsts.items():
        branch = history.on(line)
        branch.catch_up()
        rules, misdated, last = branch.rules, branch.misdated, branch.nights()[-1]
        with history.database.read() as connection:
            found.append(night.nights(connection, history.settings, rules, line, misdated, first, last))
    return dashboard.build(found, history.events())


def branch_name(history: History) -> str:
    with history.database.read() as connection:
        named = None if reading.line_of(connection, history.settings.branch) else history.settings.branch
        return history.line or reading.latest_names(connection)[1] or named or "main"


def stored_sha(history: History, ref: str) -> str:
    """`ref` is a stored commit, or any name that the repository knows, or else a branch that was measured."""
    repo = history.settings.repo
    with history.database.read() as connection:
        sha = reading.stored_sha(connection, ref) or reading.stored_sha(connection, ref.lower())
        full = Repository.open(repo).find(ref) if repo and not sha else None
        if full:
            sha = reading.stored_sha(connection, full)
    if not sha and not full:
        sha = next((_last_commit(each) for each in history.every_branch() if branch_name(each) == ref), None)
    if not sha:
        fix = "Give at least 7 digits of a measured commit, or --repo to use a branch or tag."
        raise TrackerError(f"{history.database.path} has no results for '{ref}'. {fix}")
    return sha


def _last_commit(history: History) -> str:
    with history.database.read() as connection:
        return Order(reading.run_headers(connection, line=history.line).values()).places[-1].sha


def across_testbeds(two: TwoCommits, base: str, head: str) -> TwoCommits:
    """Pair two machines' results. Another machine is no regression, so none is judged."""
    sides = []
    for runs, name in ((two.base, base), (two.head, head)):
        own = [run for run in runs if run.testbed.name == name]
        if not own:
            hint = suggest(name, {run.testbed.name for run in runs})
            raise TrackerError(f"{runs[0].revision.sha[:7]} has no results on '{name}'. {hint}")
        sides.append([replace(run, testbed=Testbed(f"{base} → {head}")) for run in own])
    return replace(two, base=sides[0], head=sides[1], rows=compare.of_stored(sides[0], sides[1], {}))
