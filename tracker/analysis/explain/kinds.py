"""The kinds of thing that make a step slower or larger.

All but waiting for input and time in Python rest on what a step does, and not on how long it took. That
is the same in every run, so unchanged code gives no explanation.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import median

from tracker.analysis.explain.growth import Growth, ms, size
from tracker.domain.work import Action, ActionKind, Explanation, Profile

MOST = 4
MOST_NAMES = 3
LEAST_SHARE = 0.1  # of the change that is to be explained
LEAST_OF_STEP = 0.02  # for what rests on time alone
LEAST_BYTES = 1 << 20
LEAST_MS = 0.001
_COPYING = {
    f"aten::{name}" for name in ("clone", "contiguous", "copy_", "to", "_to_copy", "reshape", "repeat")
}
_COUNTED: tuple[ActionKind, ...] = (
    "recompilations",
    "graph_breaks",
    "copies_to_device",
    "copies_to_host",
    "host_waits",
    "driver_calls",
)


def of_time(before: Sequence[Profile], after: Sequence[Profile], change_ms: float) -> tuple[Explanation, ...]:
    """The most telling come first. `change_ms` is how much longer a step was measured to take."""
    noticeable = max(3 * LEAST_SHARE * change_ms, LEAST_OF_STEP * min(each.step_ms for each in before))
    found = [*_settings(before, after), *_input(before, after, noticeable)]
    if growth := _growth(before, after):
        causes = [*_lost_replays(growth), *_precision(growth), *_attention(growth)]
        found += [*causes, *_counted(growth), *_collectives(growth)]
        # Other settings, graphs or number formats change the work everywhere, and that is no further news.
        if not any(each.kind in ("setting", "not_compiled", "precision", "graph_breaks") for each in found):
            found += [*_work(growth, LEAST_SHARE * change_ms), *_python(growth.of("python"), noticeable)]
    return _one_for_each_line(found)


def of_memory(before: Sequence[Profile], after: Sequence[Profile]) -> tuple[Explanation, ...]:
    found = list(_settings(before, after))
    if growth := _growth(before, after):
        found += [*_precision(growth), *_attention(growth)]
        peak, kept = growth.of("peak"), growth.of("kept")
        whole = peak.total(size)
        for function in peak.functions(size) if whole >= LEAST_BYTES else ():
            grown, site = function.total(size), function.site(size)
            if grown >= 2 * LEAST_SHARE * whole:
                outlives = kept.at(site).total(size)
                kind = "kept" if outlives >= grown / 2 else "peak"
                found.append(Explanation(kind, site, size=int(grown)))
    return tuple(found[:MOST])


def _growth(before: Sequence[Profile], after: Sequence[Profile]) -> Growth | None:
    old, new = ([step for profile in side for step in profile.steps] for side in (before, after))
    return Growth(old, new) if old and new else None


def _settings(before: Sequence[Profile], after: Sequence[Profile]) -> Iterator[Explanation]:
    for name, new in after[0].settings.items():
        if (old := before[0].settings.get(name, new)) != new:
            yield Explanation("setting", names=(name,), old=old, new=new)


def _input(before: Sequence[Profile], after: Sequence[Profile], least_ms: float) -> Iterator[Explanation]:
    def waited(profile: Profile) -> float:
        """A script may also fetch from a DataLoader inside its step."""
        loading = (time for name, time in profile.host_ms.items() if name.startswith("enumerate(DataLoader)"))
        return profile.input_ms + sum(loading)

    if (growth := min(map(waited, after)) - max(map(waited, before))) >= least_ms:
        yield Explanation("input", ms=growth)


def _lost_replays(growth: Growth) -> Iterator[Explanation]:
    replays = growth.of("replay")
    left = {action.name for step in replays.after for action in step}
    lost = set(replays.reversed().names()) - left
    if "cuda_graph" in lost:
        yield Explanation("no_cuda_graph")
    if "compiled" in lost and "cuda_graph" not in left:
        yield Explanation("not_compiled")


def _precision(growth: Growth) -> Iterator[Explanation]:
    products = growth.of("precision")
    gained, lost = products.names(), products.reversed().names()
    if gained and lost:
        moved = products.named(gained[:1])
        found = Explanation("precision", count=int(moved.total()), old=lost[0], new=gained[0])
        yield replace(found, site=moved.site()) if len(moved.functions()) == 1 else found


def _attention(growth: Growth) -> Iterator[Explanation]:
    calls = growth.of("attention")
    gained, lost = calls.names(), calls.reversed().names()
    if gained and lost:
        site = calls.named(gained[:1]).site()
        yield Explanation("attention", site, old=lost[0], new=gained[0])
    elif lost and not any(calls.after) and any(growth.of("operators").after):
        yield Explanation("attention_unfused", old=lost[0])


def _counted(growth: Growth) -> Iterator[Explanation]:
    for kind in _COUNTED:
        own = growth.of(kind)
        count, moved = int(own.total()), int(own.total(size))
        if kind == "copies_to_host" and moved < LEAST_BYTES:
            continue  # Reading a few numbers costs the wait, and not the copy.
        if moved >= LEAST_BYTES:
            yield Explanation(kind, own.site(size), max(count, 0), size=moved)
        elif count > 0:
            yield Explanation(kind, own.site(), count, size=max(moved, 0), names=own.names()[:1])


def _collectives(growth: Growth) -> Iterator[Explanation]:
    own = growth.of("collectives")
    count, moved = max(0, int(own.total())), max(0, int(own.total(size)))
    if count or moved:
        yield Explanation("collectives", own.site(), count, size=moved, names=own.names()[:MOST_NAMES])


def _work(growth: Growth, least_ms: float) -> Iterator[Explanation]:
    """The functions that call other operators, or call them on other shapes, and take longer for it."""
    operators = _with_typical_times(growth.of("operators"))
    least_ms = max(least_ms, LEAST_SHARE * operators.total(ms), LEAST_MS)
    for function in operators.functions(ms):
        grown = function.total(ms)
        if grown < least_ms:
            break
        added = function.named(function.names())
        if added.total(ms) >= grown / 2:
            yield _more_work(added, growth.of("kernels"), grown)
        else:
            yield from _other_shapes(function, grown)


def _with_typical_times(operators: Growth) -> Growth:
    """Calls that are alike all get their median time. Then only a change in the calls can show as growth."""
    times = defaultdict(list)
    for action in chain(*operators.before, *operators.after):
        times[_call(action)].append(action.ms)
    typical = {call: median(each) for call, each in times.items()}
    before, after = (
        [tuple(replace(action, ms=typical[_call(action)]) for action in step) for step in side]
        for side in (operators.before, operators.after)
    )
    return Growth(before, after)


def _more_work(added: Growth, kernels: Growth, grown_ms: float) -> Explanation:
    site, names = added.site(ms), added.names(ms)[:MOST_NAMES]
    copies = added.named(_COPYING)
    if copies.total(ms) >= added.total(ms) / 2:
        return Explanation("copying", copies.site(ms), int(copies.total()), grown_ms, names=copies.names(ms))
    launches = kernels.where(lambda action: action.site.function == site.function).total()
    if launches > 0:
        return Explanation("more_launches", site, int(launches), grown_ms, names=names)
    return Explanation("more_operators", site, int(added.total()), grown_ms, names=names)


def _other_shapes(function: Growth, grown_ms: float) -> Iterator[Explanation]:
    """The new call that takes longest, beside the one like it that it has replaced."""
    gone = function.reversed().by(_call)
    for name, new in function.by(_call, ms):
        if alike := [old for other, old in gone if other == name and len(old) == len(new)]:
            old = min(alike, key=partial(_distance, new))
            site = function.named([name]).site(ms)
            yield Explanation("shapes", site, ms=grown_ms, names=(name,), old=_text(old), new=_text(new))
            return


def _python(lines: Growth, least_ms: float) -> Iterator[Explanation]:
    for function in lines.functions(ms)[:1]:
        site = function.site(ms)
        line = function.at(site)
        grown = min(line.total(ms), function.total(ms))
        if grown >= max(least_ms, 2 * line.earlier(ms)):
            yield Explanation("python", site, ms=grown)


def _one_for_each_line(found: Sequence[Explanation]) -> tuple[Explanation, ...]:
    """A copy to the host is also a wait and an operator. The first thing said of a line is enough."""
    kept: list[Explanation] = []
    for each in found:
        if not each.site.file or all(each.site != other.site for other in kept):
            kept.append(each)
    return tuple(kept[:MOST])


Shapes = tuple[tuple[int, ...], ...]


def _call(action: Action) -> tuple[str, Shapes]:
    return action.name, action.shapes


def _distance(one: Shapes, other: Shapes) -> float:
    sizes = (zip(a, b, strict=False) for a, b in zip(one, other, strict=True))
    return sum(abs(math.log((a + 1) / (b + 1))) for pairs in sizes for a, b in pairs)


def _text(shapes: Shapes) -> str:
    return ", ".join("×".join(map(str, each)) for each in shapes)
