"""A case over time, as plain text for a terminal."""

from collections.abc import Mapping, Sequence

from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.night import Trend
from tracker.domain.results import Case, Result, Run, Status, Testbed
from tracker.domain.series import SeriesKey
from tracker.report import markdown, sparkline
from tracker.report.comment.tables import in_order, natural
from tracker.report.terminal.columns import aligned

CHART_HEIGHT = 4
CHART_WIDTH = 60

Entries = Sequence[tuple[Run, Result]]


def render(
    runs: Sequence[Run], last: int, smallest: Mapping[SeriesKey, float], newest: Mapping[SeriesKey, Trend]
) -> str:
    """`smallest` is the least change that each series can show, as a share of its level."""
    by_case: dict[tuple[Case, Testbed], list[tuple[Run, Result]]] = {}
    for run in runs:
        for result in run.results:
            by_case.setdefault((result.case, run.testbed), []).append((run, result))
    blocks = []
    for case, testbed in sorted(by_case, key=lambda key: (natural(key[0].name), key[1].name)):
        entries = by_case[case, testbed]
        shown = entries[-last:]
        found = {point.metric.name: point.metric for _, result in shown for point in result.points}
        metrics = [found[name] for name in in_order(found)]
        part = f", the last {last} of {len(entries)} results" if len(entries) > last else ""
        blocks.append(f"{case.name} on {testbed.name}{part}")
        blocks += filter(
            None, (_chart(shown, m) for m in [m for m in metrics if m.name not in SECONDARY] or metrics)
        )
        shares = [(m.name, share) for m in metrics if (share := smallest.get(SeriesKey(testbed, case, m)))]
        seen = ", ".join(f"{name} {100 * share:.{1 if share > 0.01 else 2}f}%" for name, share in shares)
        blocks.append(f"  Smallest change that one night can detect: {seen or 'too few results to say'}")
        trends = [(m, newest.get(SeriesKey(testbed, case, m))) for m in metrics]
        if told := [_against_baseline(m, trend) for m, trend in trends if trend and trend.judged]:
            blocks[-1] += f"\n  Newest against its baseline: {', '.join(told)}"
        blocks.append(_table(shown, metrics))
    return "\n\n".join(blocks)


def _against_baseline(metric: Metric, trend: Trend) -> str:
    return f"{metric.name} {markdown.change(trend.baseline or 0, trend.value or 0)} ({trend.verdict})"


def _value(result: Result, metric: Metric) -> float | None:
    return next((point.value for point in result.points if point.metric == metric), None)


def _chart(entries: Entries, metric: Metric) -> str:
    values = [_value(result, metric) if result.status is Status.OK else None for _, result in entries]
    if all(value is None for value in values):
        return ""
    low, high = (markdown.number(value, metric.unit) for value in sparkline.span(values))
    labels = [high, *[""] * (CHART_HEIGHT - 2), low]
    width, stretch = max(map(len, labels)), max(1, min(3, CHART_WIDTH // len(values)))
    rows = sparkline.bars([value for value in values for _ in range(stretch)], CHART_HEIGHT)
    title = ", ".join(filter(None, [metric.name, metric.unit, f"{metric.better} is better"]))
    return "\n".join(
        [
            f"  {title}",
            *(f"  {label:>{width}} │{row}".rstrip() for label, row in zip(labels, rows, strict=True)),
        ]
    )


def _table(entries: Entries, metrics: Sequence[Metric]) -> str:
    rows = [["night", "commit", *(f"{m.name} ({m.unit})" if m.unit else m.name for m in metrics), ""]]
    for run, result in entries:
        figures = ["" if (v := _value(result, m)) is None else markdown.number(v, m.unit) for m in metrics]
        remark = (
            result.reason if result.status is Status.OK else f"{result.status}: {result.reason}".rstrip(": ")
        )
        rows.append([str(run.night), markdown.short(run.revision.sha), *figures, remark])
    return aligned(rows, left=2)
