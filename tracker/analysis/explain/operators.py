"""Which operators or kernels a slower step spends its extra time in."""

from collections.abc import Mapping, Sequence
from statistics import median

from tracker.domain.findings import OUTSIDE, Operator
from tracker.domain.work import Profile

MOST = 5
LEAST_SHARE = 0.1  # of the change that is to be explained, and of the largest growth
LEAST_OF_STEP = 0.005
# An operator's time differs by less than this share between two runs of the same code.
DEVICE_NOISE, HOST_NOISE = 0.1, 0.5

Times = Sequence[Mapping[str, float]]  # by operator, for each run


def grown(before: Sequence[Profile], after: Sequence[Profile], change_ms: float) -> tuple[Operator, ...]:
    """It compares time on the GPU if the change is mostly there, and else time on the host."""
    on_gpu = grown_on_device(before, after)
    least = max(LEAST_SHARE * change_ms, LEAST_OF_STEP * min(each.step_ms for each in before))
    if on_gpu > 0 and on_gpu >= change_ms / 2:
        found = _grown([each.device_ms for each in before], [each.device_ms for each in after], DEVICE_NOISE)
    else:
        old, new = [_on_host(each) for each in before], [_on_host(each) for each in after]
        found = _grown(old, new, HOST_NOISE + _drift(old, new))
    least = max([least, *(LEAST_SHARE * _growth(each) for each in found)])
    return tuple(each for each in found if _growth(each) >= least)[:MOST]


def grown_on_device(before: Sequence[Profile], after: Sequence[Profile]) -> float:
    """How many milliseconds longer the GPU works in a step."""
    old, new = ([sum(each.device_ms.values()) for each in side] for side in (before, after))
    return min(new) - max(old)


def _grown(old: Times, new: Times, noise: float) -> list[Operator]:
    """The slowest run before is set against the fastest after, so that one stall names nothing.

    A growth must also exceed the most by which any operator differs between runs of the same code.
    """
    wobble = max(_wobble(old), _wobble(new))
    every = (
        Operator(name, max(run.get(name, 0) for run in old), min(run.get(name, 0) for run in new))
        for name in new[0]
    )
    found = (each for each in every if _growth(each) > max(wobble, noise * each.before_ms))
    return sorted(found, key=_growth, reverse=True)


def _wobble(runs: Times) -> float:
    times = ([run.get(name, 0) for run in runs] for name in runs[0] if name != OUTSIDE)
    return max((max(each) - min(each) for each in times), default=0)


def _drift(old: Times, new: Times) -> float:
    """The share by which the host has got slower at everything."""
    ratios = [ms / old[0][name] for name, ms in new[0].items() if old[0].get(name)]
    return max(0, median(ratios or [1]) - 1)


def _growth(operator: Operator) -> float:
    return operator.after_ms - operator.before_ms


def _on_host(profile: Profile) -> Mapping[str, float]:
    """Waiting for the device is no work of the host's. It only echoes the work that was launched."""
    working = {name: ms for name, ms in profile.host_ms.items() if "Synchronize" not in name}
    return {**working, OUTSIDE: max(0, profile.step_ms - sum(profile.host_ms.values()))}
