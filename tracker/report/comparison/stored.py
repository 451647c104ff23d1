"""Two commits side by side."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from tracker.domain.metrics import Metric
from tracker.domain.night import Word
from tracker.domain.results import Case, Run, Status, Testbed
from tracker.domain.series import SeriesKey
from tracker.report import markdown
from tracker.report.comment.tables import natural
from tracker.report.terminal.columns import aligned

Verdicts = Mapping[SeriesKey, Word]


def rows(base: Sequence[Run], head: Sequence[Run], verdicts: Verdicts) -> list[dict[str, object]]:
    """A row for each metric of each case. Cases on other hardware, or defined otherwise, are not paired."""
    values: dict[tuple[str, str, str, str], dict[Metric | None, tuple[list[float], list[float]]]] = {}
    statuses: dict[tuple[str, str, str, str], list[str]] = {}
    for side, runs in enumerate((base, head)):
        for run, result in [(each, result) for each in runs for result in each.results]:
            if result.status is Status.OK or result.status.is_failure:
                key = (run.testbed.name, result.case.name, run.testbed.fingerprint, result.case.identity)
                statuses.setdefault(key, [Status.MISSING, Status.MISSING])[side] = result.status
                for point in result.points if result.status is Status.OK else ():
                    values.setdefault(key, {}).setdefault(point.metric, ([], []))[side].append(point.value)
    found: list[dict[str, object]] = []
    for key in sorted(statuses, key=lambda key: (key[0], natural(key[1]))):
        for metric, sides in (values.get(key) or {None: ([], [])}).items():
            series = metric and SeriesKey(Testbed(key[0], key[2]), Case(key[1], key[3]), metric)
            found.append(
                {
                    "testbed": key[0],
                    "case": key[1],
                    **figures(metric, *sides),
                    "base_status": statuses[key][0],
                    "head_status": statuses[key][1],
                    "judged": verdicts.get(series) if series else None,
                }
            )
    return found


def figures(metric: Metric | None, base: Sequence[float], head: Sequence[float]) -> dict[str, Any]:
    """The fields that a stored and a measured comparison share."""
    before, after = (median(side) if side else None for side in (base, head))
    return {
        "metric": metric and metric.name,
        "unit": metric and metric.unit,
        "better": metric and metric.better,
        "base": before,
        "head": after,
        "change": (after - before) / abs(before) if before and after is not None else None,
    }


def render(base: Sequence[Run], head: Sequence[Run], verdicts: Verdicts) -> str:
    found = rows(base, head, verdicts)
    several = len({row["testbed"] for row in found}) > 1
    lines = [
        ["case", "metric", *(markdown.short(runs[0].revision.sha) for runs in (base, head)), "change", ""]
    ]
    for row in found:
        before, after, unit = row["base"], row["head"], str(row["unit"])
        cells = [
            f"{markdown.number(value, unit)} {unit}".strip()
            if isinstance(value, float)
            else str(row[f"{side}_status"])
            for side, value in (("base", before), ("head", after))
        ]
        change = way = ""
        if isinstance(before, float) and isinstance(after, float):
            change = markdown.change(before, after)
            way = "" if row["judged"] in (None, "same") else str(row["judged"])
        name = f"{row['case']} on {row['testbed']}" if several else str(row["case"])
        lines.append([name, str(row["metric"] or ""), *cells, change, way])
    return aligned(lines, left=2)
