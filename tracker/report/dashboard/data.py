"""The dashboard's data as JSON: an index that every view needs, and files for cases, nights and commits.

templates/site/types/data.d.ts describes the files.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from tracker.domain import units
from tracker.domain.dashboard import CaseHistory, Column, CommitResults, Comparing, DashboardData
from tracker.domain.globs import natural
from tracker.domain.incidents import Incident
from tracker.domain.metrics import SECONDARY
from tracker.domain.reasons import Reason
from tracker.report.comment import headline, tables, tally
from tracker.report.dashboard import filters, incidents, words
from tracker.report.phrases import Phrases

RECENT_COMMITS = 30

File = tuple[str, object]  # a name and its content


class _Reasons(dict[Reason, int]):
    """Gives each reason a number when it is first asked for."""

    def __missing__(self, reason: Reason) -> int:
        self[reason] = len(self)
        return self[reason]


def files(
    data: DashboardData, project: str, aliases: Mapping[str, str], languages: Sequence[Phrases]
) -> Iterator[File]:
    """The page opens in the first language, unless the browser asks for another."""
    first, last, reasons = data.nights[0], data.nights[-1], _Reasons()
    commits = {stop.revision.sha: stop.revision for stop in data.stops}
    numbers = {sha: n for n, sha in enumerate(commits)}
    for number, case_history in enumerate(data.cases):
        yield f"case-{number}", _case(case_history, reasons)
    measured: dict[str, Column] = {}
    for commit in data.commits:
        measured[commit.sha] = data.comparing.tracks[commit.figures.series]
        yield f"commit-{numbers[commit.sha]}", _commit(commit, reasons)
    yield "comparing", _comparing(data.comparing, reasons)
    # An incident that ended before the first night has nothing to show.
    shown = [each for each in last.incidents if not each.closed_on or each.closed_on >= first.night]
    yield from _nights(data, {each.id: each for each in shown}, languages)
    yield (
        "index",
        {
            "project": project,
            "repoUrl": last.repo_url,
            "aliases": list(aliases.items()),
            "ladders": [
                {"most": most, "units": [(unit, units.convert(1, unit, ladder[0])) for unit in ladder]}
                for ladder, most in units.LADDERS
            ],
            "latestPair": _latest_pair(data, measured),
            "nights": [str(each.night) for each in data.nights],
            "commits": [
                {"sha": sha, "subject": each.subject, "repoUrl": each.repo_url}
                for sha, each in commits.items()
            ],
            "stops": [
                {"night": str(each.night), "commit": numbers[each.revision.sha], "branch": each.branch}
                for each in data.stops
            ],
            "cases": _rows(data.cases),
            "incidents": [incidents.fields(each, last.repo_url, languages) for each in shown],
            "events": {each.id: data.events.get(each.id, []) for each in shown},
            "words": {say.lang: words.general(list(reasons), say) for say in languages},
        },
    )


def _nights(
    data: DashboardData, latest: Mapping[int, Incident], languages: Sequence[Phrases]
) -> Iterator[File]:
    """The index has each incident as it is now. An earlier state is in a file for its first night."""
    written: dict[int, tuple[Incident, int]] = {}
    for number, (night, figures) in enumerate(zip(data.nights, data.figures, strict=True)):
        shown = _worst_first([each for each in night.incidents if each.id in latest])
        outdated = {each.id: each for each in shown if each is not latest[each.id]}
        new = [
            each for each in outdated.values() if each.id not in written or written[each.id][0] is not each
        ]
        written |= {each.id: (each, number) for each in new}
        if new:
            yield f"incidents-{number}", [incidents.fields(each, night.repo_url, languages) for each in new]
        yield (
            f"night-{number}",
            {
                "words": {say.lang: words.of_night(night, say) for say in languages},
                "incidents": [
                    (each.id, written[each.id][1] if each.id in outdated else None) for each in shown
                ],
                "begun": [each.id for each in headline.active(shown) if tally.has_begun(each, night)],
                "values": _short(figures.values),
                "baselines": _short(figures.baselines),
            },
        )


def _worst_first(found: Collection[Incident]) -> list[Incident]:
    """The active ones come as in the comment, and the others follow, the newest first."""
    ranks = {incident.id: n for n, incident in enumerate(headline.active(list(found)))}
    return sorted(found, key=lambda each: (ranks.get(each.id, len(ranks)), -each.id))


def _latest_pair(data: DashboardData, measured: Mapping[str, Column]) -> tuple[str, str] | None:
    """The two commits that the comparison opens with. `measured` has each commit's tracks.

    The head is the last commit. The base is the latest one before it that has at least half of the
    head's figures. If there is none, it is the recent commit that has the most of them.
    """
    head, *earlier = dict.fromkeys(stop.revision.sha for stop in reversed(data.stops) if not stop.branch)

    def shared_figures(sha: str) -> float:
        return min(len(measured[head]) / 2, int(np.isin(measured[head], measured[sha]).sum()))

    base = max(earlier[:RECENT_COMMITS], key=shared_figures, default=None)
    return (base, head) if base else None


def _rows(cases: Sequence[CaseHistory]) -> list[dict[str, object]]:
    def place_in_grid(number: int) -> tuple[str, list[str], list[str]]:
        each = cases[number]
        return each.testbed, natural(each.case.table), natural(each.case.name)

    order = sorted(range(len(cases)), key=place_in_grid)
    axes = filters.of_cases([cases[number].case for number in order])
    rows = {number: _row(cases[number], rank, axes[rank]) for rank, number in enumerate(order)}
    return [rows[number] for number in range(len(cases))]


def _row(case_history: CaseHistory, rank: int, own_axes: dict[str, str]) -> dict[str, object]:
    order = tables.in_order((each.metric.name for each in case_history.tracks), case_history.suite_order)
    return {
        "name": case_history.case.name,
        "testbed": case_history.testbed,
        "group": case_history.case.table,
        "rank": rank,
        "axes": own_axes,
        "marks": case_history.marks,
        "metrics": [
            asdict(metric_history.metric)
            | {
                "marks": metric_history.marks,
                "rank": order.index(metric_history.metric.name),
                "secondary": metric_history.metric.name in SECONDARY,
            }
            for metric_history in case_history.tracks
        ],
    }


def _case(case_history: CaseHistory, reasons: _Reasons) -> dict[str, object]:
    return {
        "params": dict(case_history.case.params),
        "tracks": [
            {
                "stops": each.stops,
                "values": _short(each.values),
                "baselines": _short(each.baselines),
                "widths": _short(each.widths),
                "verdicts": each.verdicts,
                "breaks": each.breaks,
            }
            for each in case_history.tracks
        ],
        "lapses": [
            {"stop": each.stop, "status": each.status, "reason": reasons[each.reason]}
            for each in case_history.lapses
        ],
        "changes": [{"stop": stop, "differences": differences} for stop, differences in case_history.changes],
    }


def _commit(commit: CommitResults, reasons: _Reasons) -> dict[str, object]:
    figures = commit.figures
    builds = {run.testbed.name: run.build_failure for run in commit.runs}
    return {
        "environments": {run.testbed.name: run.environment for run in commit.runs},
        "failedBuilds": [
            (testbed, reasons[failure.reason]) for testbed, failure in builds.items() if failure
        ],
        "forms": commit.forms,
        "outcomes": _unless_alike(commit.outcomes),
        "series": figures.series,
        "values": _short(figures.values),
        "positions": _unless_alike(figures.positions),
        "up": _short(figures.up),
        "down": _short(figures.down),
        "isRatio": _unless_alike(figures.is_ratio),
        "floors": _unless_alike(figures.floors),
    }


def _comparing(comparing: Comparing, reasons: _Reasons) -> dict[str, object]:
    return {
        "cases": comparing.cases,
        "hardware": comparing.hardware,
        "forms": comparing.forms,
        "tracks": comparing.tracks,
        "outcomes": [
            {"status": each.status, "reason": reasons[each.reason], "isDisturbed": each.is_disturbed}
            for each in comparing.outcomes
        ],
        "floors": list(map(tuple, comparing.floors)),  # An infinite cap prints as null.
        "steps": [each._asdict() for each in comparing.steps],
        "refuted": [each._asdict() for each in comparing.refuted],
    }


def _unless_alike(column: Column) -> Column:
    """A column whose items are all the same is cut down to one."""
    return column[:1] if (column == column[:1]).all() else column


def _short(values: Column) -> Column:
    """Use single precision unless that would spoil a value.

    It prints as about seven digits, which halves the files. NaN prints as null.
    """
    size = np.abs(values)
    is_too_large = size >= 1e7
    is_too_small = (size > 0) & (size < 1e-30)
    if (is_too_large | is_too_small).any():
        return values
    return values.astype(np.float32)
