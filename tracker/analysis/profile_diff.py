"""Which operators or kernels a slower step spends its extra time in."""

from collections.abc import Mapping

from tracker.domain.findings import OUTSIDE, Operator, Profile

MOST = 5
LEAST_SHARE = 0.1  # of the largest growth


def grown(before: Profile, after: Profile) -> tuple[Operator, ...]:
    """It compares time on the GPU if the step's growth is mostly there, and else time on the host."""
    on_gpu = sum(after.device_ms.values()) - sum(before.device_ms.values())
    if on_gpu > 0 and on_gpu >= (after.step_ms - before.step_ms) / 2:
        old, new = before.device_ms, after.device_ms
    else:
        old, new = _on_host(before), _on_host(after)
    every = [Operator(name, old.get(name, 0), time) for name, time in new.items() if time > old.get(name, 0)]
    every.sort(key=lambda each: each.before_ms - each.after_ms)
    growths = [each.after_ms - each.before_ms for each in every]
    return tuple(
        each
        for each, growth in zip(every[:MOST], growths, strict=False)
        if growth >= LEAST_SHARE * growths[0]
    )


def _on_host(profile: Profile) -> Mapping[str, float]:
    return {**profile.host_ms, OUTSIDE: max(0, profile.step_ms - sum(profile.host_ms.values()))}
