"""Which of a step's work takes the time that it has gained: other calls, slower calls, or Python."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import median

from tracker.analysis.explain.growth import Growth, function_of, ms
from tracker.analysis.explain.places import MOST_OF_IT, placed
from tracker.domain.work import Action, Explanation

MOST_NAMES = 3
MOST_FUNCTIONS = 2  # What is spread over more is told as one thing.
PYTHON_TIMES = 3  # A line's time varies, so it counts only if it has become so many times as long.
_COPYING = {
    f"aten::{name}" for name in ("clone", "contiguous", "copy_", "to", "_to_copy", "reshape", "repeat")
}

Shapes = tuple[tuple[int, ...], ...]


def in_other_calls(operators: Growth, kernels: Growth, least_ms: float) -> Iterator[Explanation]:
    """More operators, or operators on other shapes. Code that has only moved makes the same calls."""
    typical = with_typical_times(operators)
    changed = {*typical.by(_call), *typical.reversed().by(_call)}
    for part, grown_ms in _parts(typical.where(lambda action: _call(action) in changed), least_ms):
        added = part.named(part.names())
        if added.total(ms) >= grown_ms / 2:
            yield _more_work(added, kernels, grown_ms)
        else:
            yield _other_shapes(part, grown_ms)


def in_slower_calls(operators: Growth, noise: float, least_ms: float) -> Iterator[Explanation]:
    """The same calls on the same shapes, as after a change of layout or of kernel."""
    changed = {*operators.by(_call), *operators.reversed().by(_call)}
    same = operators.where(lambda action: _call(action) not in changed)
    old, new = (_median_times(chain(*side)) for side in (same.before, same.after))
    drift = median([new[call] / old[call] for call in new if old.get(call)] or [1])
    for part, grown_ms in _parts(same.multiplied(_call, max(1, drift) + noise), least_ms):
        yield placed(Explanation("slower", ms=grown_ms, names=_main_names(part)), part, ms)


def in_python(lines: Growth, least_ms: float) -> Iterator[Explanation]:
    """A line that was edited or moved takes the place of one that has gone, and gains only the difference."""
    lost_ms = lines.reversed().multiplied(_line, PYTHON_TIMES).total(ms)
    for function in lines.multiplied(_line, PYTHON_TIMES).functions(ms)[:1]:
        if (grown_ms := function.total(ms) - lost_ms) >= least_ms:
            yield placed(Explanation("python", ms=grown_ms), function, ms)


def _parts(growth: Growth, least_ms: float) -> list[tuple[Growth, float]]:
    """The few functions that hold most of the growth, each with its milliseconds; or else the whole."""
    whole_ms = growth.total(ms)
    if whole_ms < least_ms:
        return []
    parts = [(each, each.total(ms)) for each in growth.functions(ms)[:MOST_FUNCTIONS]]
    parts = [(each, grown_ms) for each, grown_ms in parts if grown_ms >= least_ms]
    parts_ms = sum(grown_ms for _, grown_ms in parts)
    if parts_ms < MOST_OF_IT * whole_ms:
        return [(growth, whole_ms)]
    # One function may have taken over the work of another.
    return [(each, grown_ms * min(1, whole_ms / parts_ms)) for each, grown_ms in parts]


def with_typical_times(operators: Growth) -> Growth:
    """Calls that are alike all get their median time. Then only a change in the calls can show as growth."""
    typical = _median_times(chain(*operators.before, *operators.after))
    return operators.changed(lambda action: replace(action, ms=typical[_call(action)]))


def _median_times(actions: Iterator[Action]) -> dict[tuple[str, Shapes], float]:
    times = defaultdict(list)
    for action in actions:
        times[_call(action)].append(action.ms)
    return {call: median(each) for call, each in times.items()}


def _more_work(added: Growth, kernels: Growth, grown_ms: float) -> Explanation:
    copies = added.named(_COPYING)
    if copies.total(ms) >= MOST_OF_IT * added.total(ms):
        found = Explanation("copying", count=int(copies.total()), ms=grown_ms, names=_main_names(copies))
        return placed(found, copies, ms)
    functions = added.keys(function_of)
    launches = kernels.named(added.names()).where(lambda action: function_of(action) in functions).total()
    kind, count = ("more_launches", launches) if launches > 0 else ("more_operators", added.total())
    return placed(Explanation(kind, count=int(count), ms=grown_ms, names=_main_names(added)), added, ms)


def _other_shapes(part: Growth, grown_ms: float) -> Explanation:
    """The new call that takes longest, beside the one like it that it has replaced."""
    gone = part.reversed().by(_call)
    for name, new in sorted(part.by(_call, ms), key=lambda call: _is_backward(call[0])):
        if alike := [old for other, old in gone if other == name and len(old) == len(new) and old != new]:
            old = min(alike, key=partial(_distance, new))
            differing = dict.fromkeys(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
            was, now = map(_text, zip(*differing, strict=True))
            found = Explanation("shapes", ms=grown_ms, names=(name,), old=was, new=now)
            return placed(found, part, ms)
    return placed(Explanation("slower", ms=grown_ms, names=_main_names(part)), part, ms)


def _main_names(growth: Growth) -> tuple[str, ...]:
    """Those of the forward pass come first, since they are what the author wrote."""
    grown = growth.by(lambda action: action.name, ms)
    main = [name for name in grown if grown[name] >= 0.1 * max(grown.values())]
    return tuple(sorted(main, key=_is_backward)[:MOST_NAMES])


def _is_backward(name: str) -> bool:
    return "backward" in name or name in ("aten::mm", "aten::bmm")


def _call(action: Action) -> tuple[str, Shapes]:
    return action.name, action.shapes


def _line(action: Action) -> tuple[str, ...]:
    return action.site.file, action.site.source, action.inside.library.file, action.inside.library.source


def _distance(one: Shapes, other: Shapes) -> float:
    sizes = (zip(a, b, strict=False) for a, b in zip(one, other, strict=True))
    return sum(abs(math.log((a + 1) / (b + 1))) for pairs in sizes for a, b in pairs)


def _text(shapes: Shapes) -> str:
    return ", ".join("×".join(map(str, each)) for each in shapes)
