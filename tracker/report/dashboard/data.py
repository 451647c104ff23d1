"""The archive as JSON: an index that every view needs, and a file for each case and each commit."""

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
    archive: DashboardData,
    day: NightReport,
    project: str,
    aliases: Mapping[str, str],
    languages: Sequence[Phrases],
) -> Iterator[tuple[str, object]]:
    """The first language is the one that the page opens in."""
    chronicles = sorted(
        archive.chronicles,
        key=lambda each: (
            each.testbed,
            tables.natural(each.case.table),
            tables.natural(each.case.name),
        ),
    )
    reasons = list(dict.fromkeys(lapse.reason for each in chronicles for lapse in each.lapses))
    commits = {stop.revision.sha: stop.revision for stop in archive.stops}
    numbers = {sha: n for n, sha in enumerate(commits)}
    ranks = {incident.id: n for n, incident in enumerate(headline.active(day.incidents))}
    incidents = sorted(day.incidents, key=lambda each: (ranks.get(each.id, len(ranks)), -each.id))
    yield (
        "index",
        {
            "project": project,
            "repoUrl": day.repo_url,
            "aliases": list(aliases.items()),
            "latestPair": _latest_pair(archive),
            "nights": list(map(str, archive.nights)),
            "commits": [
                {"sha": sha, "subject": each.subject, "repoUrl": each.repo_url}
                for sha, each in commits.items()
            ],
            "stops": [
                {"night": str(each.night), "commit": numbers[each.revision.sha], "branch": each.branch}
                for each in archive.stops
            ],
            "cases": list(map(_row, chronicles, filters.of_cases([each.case for each in chronicles]))),
            "incidents": [_incident(each, languages[0]) for each in incidents],
            "words": {say.lang: words.in_language(day, reasons, say) for say in languages},
        },
    )
    reason_numbers = {reason: n for n, reason in enumerate(reasons)}
    for number, chronicle in enumerate(chronicles):
        yield f"case-{number}", _case(chronicle, reason_numbers)
    for sha, number in numbers.items():
        yield f"commit-{number}", _commit(sha, chronicles, archive)


def _latest_pair(archive: DashboardData) -> tuple[str, str] | None:
    """The last commit, and the latest before it that has at least half of its cases, or else the most."""
    head, *earlier = dict.fromkeys(stop.revision.sha for stop in reversed(archive.stops) if not stop.branch)
    own = [each.standings for each in archive.chronicles if head in each.standings]
    base = max(
        earlier[:RECENT_COMMITS],
        key=lambda sha: min(len(own) / 2, sum(sha in each for each in own)),
        default=None,
    )
    return (base, head) if base else None


def _row(chronicle: CaseHistory, own_axes: dict[str, str]) -> dict[str, object]:
    order = tables.in_order(track.metric.name for track in chronicle.tracks)
    return {
        "name": chronicle.case.name,
        "testbed": chronicle.testbed,
        "group": chronicle.case.table,
        "axes": own_axes,
        "marks": chronicle.marks,
        "metrics": [
            asdict(track.metric)
            | {
                "band": track.band and _short(track.band),
                "marks": track.marks,
                "latest": (track.stops[-1], track.values[-1]) if track.values else None,
                "rank": order.index(track.metric.name),
                "secondary": track.metric.name in SECONDARY,
            }
            for track in chronicle.tracks
        ],
    }


def _case(chronicle: CaseHistory, reasons: Mapping[Reason, int]) -> dict[str, object]:
    return {
        "params": dict(chronicle.case.params),
        "tracks": [
            {
                "stops": each.stops,
                "values": _short(each.values),
                "baselines": _short(each.baselines),
                "widths": _short(each.widths),
                "verdicts": each.verdicts,
                "breaks": each.breaks,
            }
            for each in chronicle.tracks
        ],
        "lapses": [
            {"stop": each.stop, "status": each.status, "reason": reasons[each.reason]}
            for each in chronicle.lapses
        ],
        "changes": [{"stop": stop, "differences": differences} for stop, differences in chronicle.changes],
    }


def _commit(sha: str, chronicles: Sequence[CaseHistory], archive: DashboardData) -> dict[str, object]:
    """A case has a status and an era, or null; those that have them have their figures in turn."""
    standings = [each.standings.get(sha) for each in chronicles]
    return {
        "environments": archive.environments[sha],
        "cases": [each and each[:2] for each in standings],
        "figures": _short([value for each in standings if each for value in each.values]),
    }


def _incident(incident: Incident, say: Phrases) -> dict[str, object]:
    """What `tracker incidents` prints, and where on a chart each change begins."""
    return json_fields.of_incident(incident, say) | {
        "command": incident_text.command(incident),
        "ends": incident.finding and [incident.finding.good, incident.finding.bad],
        "starts": [{"night": str(each.bad.night), "sha": each.bad.sha} for each in incident.members],
    }


def _short(values: Sequence[float]) -> NDArray[np.floating[Any]]:
    """Single precision prints as about seven digits, which halves the files; NaN prints as null."""
    exact = np.array(values, dtype=float)
    size = np.abs(exact)
    return exact if ((size >= 1e7) | ((size < 1e-30) & (size > 0))).any() else exact.astype(np.float32)
