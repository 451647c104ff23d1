"""Two commits side by side, from the results in the database."""

from collections.abc import Sequence

from tracker.domain import units
from tracker.domain.comparison import Compared
from tracker.domain.metrics import Metric
from tracker.domain.results import Status
from tracker.report import markdown
from tracker.report.terminal.columns import aligned


def render(base: str, head: str, rows: Sequence[Compared]) -> str:
    has_several_testbeds = len({row.testbed for row in rows}) > 1
    lines = [["case", "metric", markdown.short(base), markdown.short(head), "change", ""]]
    for row in rows:
        difference = row.difference
        cells = [
            f"{row.case} on {row.testbed}" if has_several_testbeds else row.case,
            row.metric.name if row.metric else "",
            _cell(row.metric, difference.before, row.base_status),
            _cell(row.metric, difference.after, row.head_status),
            markdown.change(difference.before, difference.after),
            str(difference.verdict) if difference.has_moved else "",
        ]
        lines.append(cells)
    return aligned(lines, left=2)


def _cell(metric: Metric | None, value: float | None, status: Status) -> str:
    if metric is None or value is None:
        return str(status)
    value, unit = units.readable(value, metric.unit)
    return f"{markdown.number(value, unit)} {unit}".strip()
