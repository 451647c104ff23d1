"""A suite's limits: a result that breaks one has failed, however fast it was."""

from collections.abc import Mapping, Sequence

from tracker.domain import reasons
from tracker.domain.plans import CasePlan, Limit
from tracker.domain.reasons import Reason
from tracker.domain.results import Result, Status


def broken(limits: Mapping[str, Limit], metric: str, values: Sequence[float]) -> Reason | None:
    """The worst sample counts: a kernel that is wrong once is wrong."""
    limit = limits.get(metric, Limit())
    if values and limit.maximum is not None and max(values) > limit.maximum:
        return reasons.say("beyond_limit", text=f"{metric} {max(values):.7g} > {limit.maximum:.7g}")
    if values and limit.minimum is not None and min(values) < limit.minimum:
        return reasons.say("beyond_limit", text=f"{metric} {min(values):.7g} < {limit.minimum:.7g}")
    return None


def gated(plan: CasePlan, results: Sequence[Result]) -> list[Result]:
    """Each benchmark of a result file is judged alone. One that lacks a limited metric was not checked."""
    names = [name for name in plan.limits if name in plan.file_metrics]

    def judged(result: Result) -> Result:
        if result.status is not Status.OK:
            return result
        for name in names:
            point = result.point(name)
            if point is None:
                return Result(result.case, Status.FAILED, reasons.say("no_metric", text=name))
            if reason := broken(plan.limits, name, [point.value]):
                return Result(result.case, Status.FAILED, reason)
        return result

    return list(map(judged, results))
