"""A suite's limits: a result that breaks one has failed, however fast it was."""

from collections.abc import Mapping, Sequence

from tracker.domain import reasons
from tracker.domain.plans import CasePlan, Limit
from tracker.domain.results import Result, Status


def broken(limits: Mapping[str, Limit], metric: str, values: Sequence[float]) -> str | None:
    """The worst sample counts: a kernel that is wrong once is wrong."""
    limit = limits.get(metric, Limit())
    if values and limit.maximum is not None and max(values) > limit.maximum:
        return reasons.say("beyond_limit", text=f"{metric} {max(values):.7g} > {limit.maximum:.7g}")
    if values and limit.minimum is not None and min(values) < limit.minimum:
        return reasons.say("beyond_limit", text=f"{metric} {min(values):.7g} < {limit.minimum:.7g}")
    return None


def gated(plan: CasePlan, results: Sequence[Result]) -> list[Result]:
    """Each benchmark of a result file is judged alone. One that lacks a limited metric was not checked."""
    names = [name for name in plan.limits if name in plan.directions]

    def judged(result: Result) -> Result:
        for name in names if result.status is Status.OK else ():
            point = result.point(name)
            if (
                reason := broken(plan.limits, name, [point.value])
                if point
                else reasons.say("no_metric", text=name)
            ):
                return Result(result.case, Status.FAILED, reason)
        return result

    return list(map(judged, results))
