"""Two commits side by side, from the results in the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.night import Word
from tracker.domain.results import Run, Status
from tracker.domain.series import CaseKey, SeriesKey
from tracker.report import markdown
from tracker.report.comment.tables import natural
from tracker.report.terminal.columns import aligned

Verdicts = Mapping[SeriesKey, Word]


@dataclass(frozen=True)
class Row:
    """One metric of one case. A case that has no figures at either commit has one row, with no metric."""

    testbed: str
    case: str
    base_status: Status
    head_status: Status
    metric: Metric | None = None
    base: float | None = None
    head: float | None = None
    verdict: Word | None = None

    @property
    def is_loss(self) -> bool:
        return self.verdict == "worse" or (self.head_status.is_failure and self.base_status is Status.OK)


@dataclass
class _Side:
    """How one case last ended at one of the two commits, and all of its figures there."""

    status: Status = Status.MISSING
    values: dict[Metric, list[float]] = field(default_factory=dict)

    def median_of(self, metric: Metric) -> float | None:
        return median(self.values[metric]) if metric in self.values else None


def rows(base: Sequence[Run], head: Sequence[Run], verdicts: Verdicts) -> list[Row]:
    """A row for each metric of each case. Cases on other hardware, or defined otherwise, are not paired."""
    at_base, at_head = _by_case(base), _by_case(head)
    found = []
    for key in sorted(at_base | at_head, key=lambda key: (key.testbed.name, natural(key.case.name))):
        before, after = at_base.get(key, _Side()), at_head.get(key, _Side())
        metrics = list(before.values | after.values)
        if not metrics:
            found.append(Row(key.testbed.name, key.case.name, before.status, after.status))
        for metric in metrics:
            row = Row(
                testbed=key.testbed.name,
                case=key.case.name,
                base_status=before.status,
                head_status=after.status,
                metric=metric,
                base=before.median_of(metric),
                head=after.median_of(metric),
                verdict=verdicts.get(SeriesKey(key.testbed, key.case, metric)),
            )
            found.append(row)
    return found


def _by_case(runs: Sequence[Run]) -> dict[CaseKey, _Side]:
    sides: dict[CaseKey, _Side] = {}
    for run in runs:
        for result in run.results:
            if result.status is not Status.OK and not result.status.is_failure:
                continue
            side = sides.setdefault(CaseKey(run.testbed, result.case), _Side())
            side.status = result.status
            if result.status is Status.OK:
                for point in result.points:
                    side.values.setdefault(point.metric, []).append(point.value)
    return sides


def render(base: Sequence[Run], head: Sequence[Run], verdicts: Verdicts) -> str:
    found = rows(base, head, verdicts)
    has_several_testbeds = len({row.testbed for row in found}) > 1
    base_sha, head_sha = markdown.short(base[0].revision.sha), markdown.short(head[0].revision.sha)
    lines = [["case", "metric", base_sha, head_sha, "change", ""]]
    for row in found:
        name = f"{row.case} on {row.testbed}" if has_several_testbeds else row.case
        before = _cell(row.metric, row.base, row.base_status)
        after = _cell(row.metric, row.head, row.head_status)
        change = verdict = ""
        if row.base is not None and row.head is not None:
            change = markdown.change(row.base, row.head)
            if row.verdict and row.verdict != "same":
                verdict = row.verdict
        lines.append([name, row.metric.name if row.metric else "", before, after, change, verdict])
    return aligned(lines, left=2)


def _cell(metric: Metric | None, value: float | None, status: Status) -> str:
    if metric is None or value is None:
        return str(status)
    value, unit = units.readable(value, metric.unit)
    return f"{markdown.number(value, unit)} {unit}".strip()
