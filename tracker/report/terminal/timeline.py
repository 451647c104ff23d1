"""A case over time, as plain text for a terminal."""

from collections.abc import Collection, Mapping, Sequence

from tracker.domain.comparison import Difference
from tracker.domain.decisions import Decision, covering
from tracker.domain.globs import natural
from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.results import Result, Run, Status
from tracker.domain.series import CaseKey, SeriesKey
from tracker.report import markdown, sparkline
from tracker.report.comment.tables import in_order
from tracker.report.terminal.columns import aligned

CHART_HEIGHT = 4
CHART_WIDTH = 60

Entries = Sequence[tuple[Run, Result]]


def render(
    runs: Sequence[Run],
    last: int,
    smallest: Mapping[SeriesKey, float],
    newest: Mapping[SeriesKey, Difference],
    exclusions: Sequence[Decision],
) -> str:
    """`smallest` is the least change that each series can show, as a share of its level."""
    by_case: dict[CaseKey, list[tuple[Run, Result]]] = {}
    for run in runs:
        for result in run.results:
            by_case.setdefault(CaseKey(run.testbed, result.case), []).append((run, result))
    blocks = []
    for key in sorted(by_case, key=lambda key: (natural(key.case.name), key.testbed.name)):
        entries = by_case[key]
        shown = entries[-last:]
        found = {point.metric.name: point.metric for _, result in shown for point in result.points}
        metrics = [found[name] for name in in_order(found)]
        series = [SeriesKey(key.testbed, key.case, metric) for metric in metrics]
        title = _title(key, by_case, entries)
        if len(entries) > last:
            title += f", the last {last} of {len(entries)} results"
        blocks.append(title)
        charted = [metric for metric in metrics if metric.name not in SECONDARY] or metrics
        counted = [(run, result) for run, result in shown if not covering(exclusions, run, result.case)]
        blocks += [chart for metric in charted if (chart := _chart(counted, metric))]
        remarks = f"  Smallest change that one night can detect: {_smallest_changes(series, smallest)}"
        if changes := _against_baselines(series, newest):
            remarks += f"\n  Newest against its baseline: {changes}"
        blocks += [remarks, _table(shown, metrics, exclusions)]
    return "\n\n".join(blocks)


def _title(key: CaseKey, every: Collection[CaseKey], entries: Entries) -> str:
    """A case that has several forms says what sets each apart, and when it ran."""
    testbed, case = key
    forms = [each for each in every if (each.testbed.name, each.case.name) == (testbed.name, case.name)]
    parts = [f"{case.name} on {testbed.name}"]
    if any(each.testbed != testbed for each in forms):
        parts.append(testbed.fingerprint or "unknown hardware")
    if any(each.case != case for each in forms):
        parts.append(f"definition {case.identity[:7] or 'unknown'}")
    if len(forms) > 1:
        parts.append(f"{entries[0][0].night} to {entries[-1][0].night}")
    return ", ".join(parts)


def _smallest_changes(series: Sequence[SeriesKey], smallest: Mapping[SeriesKey, float]) -> str:
    parts = []
    for key in series:
        if share := smallest.get(key):
            decimals = 1 if share > 0.01 else 2
            parts.append(f"{key.metric.name} {100 * share:.{decimals}f}%")
    return ", ".join(parts) or "too few results to say"


def _against_baselines(series: Sequence[SeriesKey], newest: Mapping[SeriesKey, Difference]) -> str:
    parts = []
    for key in series:
        difference = newest.get(key, Difference())
        if difference.verdict:
            change = markdown.change(difference.before, difference.after)
            parts.append(f"{key.metric.name} {change} ({difference.verdict})")
    return ", ".join(parts)


def _value(result: Result, metric: Metric) -> float | None:
    return next((point.value for point in result.points if point.metric == metric), None)


def _chart(entries: Entries, metric: Metric) -> str:
    values = [_value(result, metric) if result.status is Status.OK else None for _, result in entries]
    if all(value is None for value in values):
        return ""
    low, high = (markdown.number(value, metric.unit) for value in sparkline.span(values))
    labels = [high, *[""] * (CHART_HEIGHT - 2), low]
    width = max(len(low), len(high))
    stretch = max(1, min(3, CHART_WIDTH // len(values)))  # columns for each value
    rows = sparkline.bars([value for value in values for _ in range(stretch)], CHART_HEIGHT)
    title = ", ".join(filter(None, [metric.name, metric.unit, f"{metric.better} is better"]))
    return "\n".join(
        [
            f"  {title}",
            *(f"  {label:>{width}} │{row}".rstrip() for label, row in zip(labels, rows, strict=True)),
        ]
    )


def _table(entries: Entries, metrics: Sequence[Metric], exclusions: Sequence[Decision]) -> str:
    rows = [["night", "commit", *(f"{m.name} ({m.unit})" if m.unit else m.name for m in metrics), ""]]
    for run, result in entries:
        figures = []
        for metric in metrics:
            value = _value(result, metric)
            figures.append("" if value is None else markdown.number(value, metric.unit))
        remark = str(result.reason)
        if result.status is not Status.OK:
            remark = f"{result.status}: {result.reason}".rstrip(": ")
        if exclusion := covering(exclusions, run, result.case):
            remark = f"excluded by {exclusion.signature.by} (number {exclusion.id}): {exclusion.note}"
        rows.append([str(run.night), markdown.short(run.revision.sha), *figures, remark])
    return aligned(rows, left=2)
