"""The dashboard's data as JSON: what all branches share, and a file for each commit.

branch.py writes each branch's own files, and templates/site/types/data.d.ts describes them all.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from tracker.domain import units
from tracker.domain.comparison import Release
from tracker.domain.dashboard import Column, CommitResults, Comparing, DashboardData
from tracker.domain.net import NOTABLE
from tracker.report.comment import headline
from tracker.report.dashboard import branch, words
from tracker.report.dashboard.columns import File, Reasons, gaps, rounded, short, unless_alike
from tracker.report.phrases import Phrases

RECENT_COMMITS = 30
BAND_DIGITS = 4


class Names(NamedTuple):
    project: str
    branches: Sequence[str]  # in the data's order
    tags: Sequence[Release]
    aliases: Mapping[str, str]


def files(data: DashboardData, names: Names, languages: Sequence[Phrases]) -> Iterator[File]:
    """The page opens in the first language, unless the browser asks for another."""
    reasons, rows = Reasons(), branch.rows(data.cases)
    commits = {stop.revision.sha: stop.revision for stop in data.stops}
    numbers = {sha: n for n, sha in enumerate(commits)}
    excluded: defaultdict[str, dict[int, int]] = defaultdict(dict)
    decisions = {}
    for number, own in enumerate(data.branches):
        for name, content in branch.files(data, own, rows, reasons, languages):
            yield f"{number}-{name}" if number else name, content
        for case, case_history in own.cases.items():
            for stop, decision in case_history.exclusions:
                excluded[data.stops[stop].revision.sha][case] = decision.id
                decisions[decision.id] = decision
    measured: dict[str, Column] = {}
    for commit in data.commits:
        measured[commit.sha] = data.comparing.tracks[commit.figures.series]
        yield f"commit-{numbers[commit.sha]}", _commit(commit, excluded[commit.sha], reasons)
    yield "comparing", _comparing(data.comparing, reasons)
    yield (
        "site",
        {
            "project": names.project,
            "repoUrl": data.branches[0].nights[-1].repo_url,
            "aliases": list(names.aliases.items()),
            "ladders": [
                {"most": most, "units": [(unit, units.convert(1, unit, ladder[0])) for unit in ladder]}
                for ladder, most in units.LADDERS
            ],
            "notable": NOTABLE,
            "latestPair": _latest_pair(data, measured),
            "branches": [
                {
                    "name": name,
                    "fork": own.fork,
                    "cases": list(own.cases),
                    "incidents": [each.id for each in branch.shown_incidents(own)],
                    "verdicts": {say.lang: headline.judgement(own.nights[-1], say) for say in languages},
                }
                for name, own in zip(names.branches, data.branches, strict=True)
            ],
            "tags": [asdict(tag) for tag in names.tags if tag.sha in commits],
            "commits": [
                {"sha": sha, "subject": each.subject, "repoUrl": each.repo_url}
                for sha, each in commits.items()
            ],
            "stops": [
                {"night": str(each.night), "commit": numbers[each.revision.sha], "branch": each.branch}
                for each in data.stops
            ],
            "words": {say.lang: words.general(list(reasons), decisions, say) for say in languages},
        },
    )


def _latest_pair(data: DashboardData, measured: Mapping[str, Column]) -> tuple[str, str] | None:
    """The main branch's two commits that the comparison opens with. `measured` has each commit's tracks.

    The head is the last commit. The base is the latest one before it that has at least half of the
    head's figures. If there is none, it is the recent commit that has the most of them.
    """
    head, *earlier = dict.fromkeys(stop.revision.sha for stop in reversed(data.stops) if not stop.branch)

    def shared_figures(sha: str) -> float:
        return min(len(measured[head]) / 2, int(np.isin(measured[head], measured[sha]).sum()))

    base = max(earlier[:RECENT_COMMITS], key=shared_figures, default=None)
    return (base, head) if base else None


def _commit(commit: CommitResults, excluded: Mapping[int, int], reasons: Reasons) -> dict[str, object]:
    figures = commit.figures
    builds = {run.testbed.name: run.build_failure for run in commit.runs}
    return {
        "environments": {run.testbed.name: run.environment for run in commit.runs},
        "failedBuilds": [
            (testbed, reasons[failure.reason]) for testbed, failure in builds.items() if failure
        ],
        "excluded": excluded,
        "forms": gaps(commit.forms),
        "outcomes": unless_alike(commit.outcomes),
        "series": gaps(figures.series),
        "values": short(figures.values),
        "positions": unless_alike(figures.positions),
        "up": rounded(figures.up, BAND_DIGITS),
        "down": rounded(figures.down, BAND_DIGITS),
        "isRatio": unless_alike(figures.is_ratio),
        "floors": unless_alike(figures.floors),
    }


def _comparing(comparing: Comparing, reasons: Reasons) -> dict[str, object]:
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
        "curves": {series: [each._asdict() for each in own] for series, own in comparing.curves.items()},
        "refuted": [each._asdict() for each in comparing.refuted],
        "gone": comparing.gone,
    }
