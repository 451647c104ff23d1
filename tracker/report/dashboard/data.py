"""The dashboard's data as JSON: an index that every view needs, and a file for each case and each commit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.domain.dashboard import CaseHistory, DashboardData
from tracker.domain.incidents import Incident
from tracker.domain.metrics import SECONDARY
from tracker.domain.night import NightReport
from tracker.domain.reasons import Reason
from tracker.report import incident_text, json_fields
from tracker.report.comment import headline, tables
from tracker.report.dashboard import filters, words
from tracker.report.phrases import Phrases

RECENT_COMMITS = 30


def files(
    data: DashboardData,
    report: NightReport,
    project: str,
    aliases: Mapping[str, str],
    languages: Sequence[Phrases],
) -> Iterator[tuple[str, object]]:
    """Yield the name and the content of each file. The page opens in the first language."""
    case_histories = sorted(
        data.chronicles,
        key=lambda each: (
            each.testbed,
            tables.natural(each.case.table),
            tables.natural(each.case.name),
        ),
    )
    reasons = list(dict.fromkeys(unusable.reason for each in case_histories for unusable in each.lapses))
    commits = {stop.revision.sha: stop.revision for stop in data.stops}
    numbers = {sha: n for n, sha in enumerate(commits)}
    ranks = {incident.id: n for n, incident in enumerate(headline.active(report.incidents))}
    incidents = sorted(report.incidents, key=lambda each: (ranks.get(each.id, len(ranks)), -each.id))
    yield (
        "index",
        {
            "project": project,
            "repoUrl": report.repo_url,
            "aliases": list(aliases.items()),
            "latestPair": _latest_pair(data),
            "nights": list(map(str, data.nights)),
            "commits": [
                {"sha": sha, "subject": each.subject, "repoUrl": each.repo_url}
                for sha, each in commits.items()
            ],
            "stops": [
                {"night": str(each.night), "commit": numbers[each.revision.sha], "branch": each.branch}
                for each in data.stops
            ],
            "cases": list(
                map(_row, case_histories, filters.of_cases([each.case for each in case_histories]))
            ),
            "incidents": [_incident(each, languages[0]) for each in incidents],
            "words": {say.lang: words.in_language(report, reasons, say) for say in languages},
        },
    )
    reason_numbers = {reason: n for n, reason in enumerate(reasons)}
    for number, case_history in enumerate(case_histories):
        yield f"case-{number}", _case(case_history, reason_numbers)
    for sha, number in numbers.items():
        yield f"commit-{number}", _commit(sha, case_histories, data)


def _latest_pair(data: DashboardData) -> tuple[str, str] | None:
    """The two commits that the comparison opens with.

    The head is the last commit. The base is the latest one before it that measured at least half of the
    head's cases. If there is none, it is the recent commit that measured the most of them.
    """
    head, *earlier = dict.fromkeys(stop.revision.sha for stop in reversed(data.stops) if not stop.branch)
    at_head = [case for case in data.chronicles if head in case.standings]

    def shared_cases(sha: str) -> float:
        return min(len(at_head) / 2, sum(sha in case.standings for case in at_head))

    base = max(earlier[:RECENT_COMMITS], key=shared_cases, default=None)
    return (base, head) if base else None


def _row(case_history: CaseHistory, own_axes: dict[str, str]) -> dict[str, object]:
    order = tables.in_order(metric_history.metric.name for metric_history in case_history.tracks)
    return {
        "name": case_history.case.name,
        "testbed": case_history.testbed,
        "group": case_history.case.table,
        "axes": own_axes,
        "marks": case_history.marks,
        "metrics": [
            asdict(metric_history.metric)
            | {
                "band": _short(metric_history.band) if metric_history.band else None,
                "marks": metric_history.marks,
                "latest": (metric_history.stops[-1], metric_history.values[-1])
                if metric_history.values
                else None,
                "rank": order.index(metric_history.metric.name),
                "secondary": metric_history.metric.name in SECONDARY,
            }
            for metric_history in case_history.tracks
        ],
    }


def _case(case_history: CaseHistory, reasons: Mapping[Reason, int]) -> dict[str, object]:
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


def _commit(sha: str, case_histories: Sequence[CaseHistory], data: DashboardData) -> dict[str, object]:
    """`cases` has each case's status and era, or null. `figures` has all their values, in that order."""
    at_commit = [each.standings.get(sha) for each in case_histories]
    return {
        "environments": data.environments[sha],
        "cases": [(each.status, each.era) if each else None for each in at_commit],
        "figures": _short([value for each in at_commit if each for value in each.values]),
    }


def _incident(incident: Incident, say: Phrases) -> dict[str, object]:
    """What `tracker incidents` prints, and where on a chart each change begins."""
    return json_fields.of_incident(incident, say) | {
        "command": incident_text.command(incident),
        "ends": [incident.finding.good, incident.finding.bad] if incident.finding else None,
        "starts": [{"night": str(each.bad.night), "sha": each.bad.sha} for each in incident.members],
    }


def _short(values: Sequence[float]) -> NDArray[np.floating[Any]]:
    """Use single precision unless that would spoil a value.

    It prints as about seven digits, which halves the files. NaN prints as null.
    """
    exact = np.array(values, dtype=float)
    size = np.abs(exact)
    is_too_large = size >= 1e7
    is_too_small = (size > 0) & (size < 1e-30)
    if (is_too_large | is_too_small).any():
        return exact
    return exact.astype(np.float32)
