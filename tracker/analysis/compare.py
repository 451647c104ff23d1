"""Judge one case at two commits, from trials that were made in turns."""

from collections.abc import Sequence

from tracker.analysis import floors
from tracker.analysis.contrast import Contrast
from tracker.domain import reasons, units
from tracker.domain.comparison import Compared
from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.results import Result, Status
from tracker.domain.rules import AnalysisSettings


def rows(
    case: str, base: Sequence[Result], head: Sequence[Result], settings: AnalysisSettings
) -> list[Compared]:
    """A row for each main metric; or a single row that says why there are no figures to compare."""
    base_status, head_status = _status(base), _status(head)
    if base_status is not Status.OK or head_status is not Status.OK:
        troubles = (result.reason for result in (*head, *base) if result.status is not Status.OK)
        return [Compared(case, base_status, head_status, reason=next(troubles, reasons.NONE))]
    found = []
    for point in [each for each in base[0].points if each.metric.name not in SECONDARY] or base[0].points:
        metric, sign = point.metric, point.metric.sign
        before, after = _values(base, metric), _values(head, metric)
        if not after:
            continue
        least = floors.least_change(metric, point.value, head[0], settings) or 1e-12
        contrast = Contrast.of([sign * value for value in before], [sign * value for value in after], least)
        low, high = sorted(sign * contrast.quantile(share) for share in (0.025, 0.975))
        interval = (low, high) if contrast.pairs > 1 else None
        found.append(
            Compared(case, Status.OK, Status.OK, metric, before, after, interval, contrast.verdict(least))
        )
    return found


def _status(results: Sequence[Result]) -> Status:
    if not results:
        return Status.MISSING
    return next((result.status for result in results if result.status is not Status.OK), Status.OK)


def _values(results: Sequence[Result], metric: Metric) -> tuple[float, ...]:
    points = (result.point(metric.name) for result in results)
    return tuple(
        units.convert(point.value, point.metric.unit, metric.unit)
        for point in points
        if point and units.factor(point.metric.unit, metric.unit)
    )
