"""Why a step got slower or larger. A reason is given only if it accounts for a good part of the change.

Some reasons have a time of their own, such as more operators. Others have none, such as a new wait for the
device or another setting. Those are given only if the first kind leaves a good part unexplained.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean

from tracker.analysis.explain import operators, places, time_gained
from tracker.analysis.explain.growth import Growth, function_of, ms, size
from tracker.analysis.explain.places import placed
from tracker.domain.work import LOADING, ActionKind, Explanation, Profile

MOST = 4
GOOD_PART = 0.2  # of the change that is to be explained
LEAST_OF_STEP = 0.02  # for what rests on time alone
LEAST_BYTES = 1 << 20
LEAST_MS = 0.001
# These change the work everywhere, and that is then no further news.
_SWEEPING_SETTINGS = {"anomaly detection", "activation checkpointing"}
_COPIES: tuple[ActionKind, ...] = ("copies_to_device", "copies_to_host")
_OF_THE_COMPILER: tuple[ActionKind, ...] = ("recompilations", "graph_breaks")


def of_time(before: Sequence[Profile], after: Sequence[Profile], change_ms: float) -> tuple[Explanation, ...]:
    """The most telling come first. `change_ms` is how much longer a step was measured to take."""
    account = _Account(before, after, max(change_ms, LEAST_MS))
    settings, growth = list(_settings(before, after)), _growth(before, after)
    account.add_input()
    if growth is None:
        account.add_settings(settings)
    elif sweeping := [*(e for e in settings if e.names[0] in _SWEEPING_SETTINGS), *_lost_replays(growth)]:
        account.add_causes(sweeping, account.change_ms)
    else:
        account.add_work(growth)
        account.add_untimed(list(_of_the_compiler(growth)))
        account.add_settings(settings)
        counted = list(_counted(growth))
        account.add_python(growth.of("python"), has_rivals=bool(counted))
        account.add_untimed(counted)
        account.add_slower_calls(growth.of("operators"))
    return account.reasons()


class _Account:
    """Shares the change out among its reasons."""

    def __init__(self, before: Sequence[Profile], after: Sequence[Profile], change_ms: float) -> None:
        self.before, self.after, self.change_ms = before, after, change_ms
        self.least_ms = GOOD_PART * change_ms
        self.noticeable_ms = max(self.least_ms, LEAST_OF_STEP * min(each.step_ms for each in before))
        self.device_ms = operators.grown_on_device(before, after)
        self.is_on_device = self.device_ms >= change_ms / 2
        self.causes: list[Explanation] = []  # They lead, since the others may follow from them.
        self.timed: list[Explanation] = []
        self.untimed: list[tuple[Explanation, float]] = []  # each with what it may account for
        self.left_ms = change_ms

    def add_causes(self, causes: Sequence[Explanation], their_ms: float) -> None:
        self.causes += causes
        self.left_ms = min(self.left_ms, self.change_ms - their_ms)

    def add_input(self) -> None:
        def waited(profile: Profile) -> float:
            """A workload may also fetch from a DataLoader inside its step."""
            return profile.input_ms or sum(
                t for name, t in profile.host_ms.items() if name.startswith(LOADING)
            )

        grown_ms = min(map(waited, self.after)) - max(map(waited, self.before))
        if grown_ms >= self.noticeable_ms:
            # What is left stays, since a line of the loader may be found to take this same time.
            self.causes.append(Explanation("input", ms=min(grown_ms, self.change_ms)))

    def add_work(self, growth: Growth) -> None:
        """Compiled code is judged by the steps taken without the compiler, up to the time that it gained."""
        most_ms, kernels = self.change_ms, growth.of("kernels")
        if uncompiled := _uncompiled_growth(self.before, self.after):
            compiled = self._operators(growth)
            typical_ms = time_gained.with_typical_times(compiled).total(ms)
            most_ms = min(most_ms, max(self.device_ms, compiled.usual(ms), typical_ms))
            growth, kernels = uncompiled, uncompiled.where(lambda _: False)
        calls = self._operators(growth)
        found = list(time_gained.in_other_calls(calls, kernels, self.least_ms))
        self._add_timed(found, most_ms)
        if min(most_ms, 2 * growth.of("precision").usual(ms)) >= self.least_ms:  # The other calls follow.
            self._add_if_any(list(_precision(growth)), calls.usual(ms))
        attending = growth.of("attention").keys(function_of)
        attention_ms = min(most_ms, calls.where(lambda action: function_of(action) in attending).usual(ms))
        if max(attention_ms, self.change_ms - self.left_ms) >= self.least_ms:
            causes = [e for e in _attention(growth) if attention_ms >= self.least_ms or not e.site.file]
            self._add_if_any(causes, attention_ms)

    def add_python(self, lines: Growth, has_rivals: bool) -> None:
        """Following its lines makes Python many times slower, so their time is only an upper bound."""
        most_ms = self.left_ms
        if has_rivals:
            old, new = (mean(map(_outside_operators, side)) for side in (self.before, self.after))
            most_ms = min(most_ms, new - old)
        for each in time_gained.in_python(lines, self.noticeable_ms) if most_ms > 0 else ():
            callers = (n for n, other in enumerate(self.timed) if _is_same_function(each, other))
            if (caller := next(callers, None)) is None:
                self._add_timed([each], most_ms)
            else:  # It is the Python round the new calls.
                more_ms = min(each.ms, most_ms)
                self.timed[caller] = replace(self.timed[caller], ms=self.timed[caller].ms + more_ms)
                self.left_ms -= more_ms

    def add_settings(self, settings: Sequence[Explanation]) -> None:
        """Nothing ties a setting to the time, so it is named only if most of that has no other reason."""
        uses_cudnn = any(
            "cudnn_conv" in name or "cudnn_rnn" in name
            for each in (*self.before, *self.after)
            for name in each.host_ms
        )
        if self.left_ms >= self.change_ms / 2:
            self.add_untimed([each for each in settings if uses_cudnn or "cudnn" not in each.names[0]])

    def add_untimed(self, found: Sequence[Explanation]) -> None:
        """A copy or a wait also takes the place of the operator that makes it, since it says more."""
        input_ms = sum(each.ms for each in self.causes if each.kind == "input")
        for each in found:
            may_be_ms = self.left_ms - input_ms
            if each.kind != "host_waits" or not self.is_on_device:
                may_be_ms = max(0, may_be_ms) + sum(t.ms for t in self.timed if places.is_same(each, t))
            if may_be_ms >= self.least_ms:
                self.untimed.append((each, may_be_ms))

    def add_slower_calls(self, calls: Growth) -> None:
        has_device = any(each.device_ms for each in self.after)
        if self.left_ms >= self.change_ms / 2 and (self.is_on_device or not has_device):
            noise = operators.DEVICE_NOISE if has_device else operators.HOST_NOISE
            self._add_timed(list(time_gained.in_slower_calls(calls, noise, self.noticeable_ms)), self.left_ms)

    def reasons(self) -> tuple[Explanation, ...]:
        """Slower calls come last, since they may follow from the rest. One thing is enough for each place."""
        timed = [(replace(each, share=round(each.ms / self.change_ms, 2)), each.ms) for each in self.timed]
        ranked = sorted([*self.untimed, *timed], key=lambda pair: (pair[0].kind == "slower", -pair[1]))
        kept: list[Explanation] = []
        for each in [*self.causes, *(each for each, _ in ranked)]:
            if not any(places.is_same(each, other) for other in kept):
                kept.append(each)
        return tuple(kept[:MOST])

    def _add_if_any(self, causes: Sequence[Explanation], their_ms: float) -> None:
        if causes:
            self.add_causes(causes, their_ms)

    def _add_timed(self, found: Sequence[Explanation], most_ms: float) -> None:
        """Under the profiler they may take longer than the whole change."""
        scale = min(1, most_ms / sum(each.ms for each in found)) if found else 1
        for each in found:
            if scale * each.ms >= self.least_ms:
                self.timed.append(replace(each, ms=scale * each.ms))
                self.left_ms -= scale * each.ms

    def _operators(self, growth: Growth) -> Growth:
        """Unless the device has the extra time, an operator may also cost what the host spends on it."""
        calls = growth.of("operators")
        return calls if self.is_on_device else calls.changed(lambda a: replace(a, ms=max(a.ms, a.host_ms)))


def of_memory(before: Sequence[Profile], after: Sequence[Profile]) -> tuple[Explanation, ...]:
    found = list(_settings(before, after))
    if growth := _growth(before, after):
        found += [*_precision(growth), *_attention(growth)]
        peak, kept = growth.of("peak"), growth.of("kept")
        whole = peak.total(size)
        for function in peak.functions(size) if whole >= LEAST_BYTES else ():
            grown = function.total(size)
            if grown >= GOOD_PART * whole:
                outlives = kept.at(function.site(size)).total(size)
                kind = "kept" if outlives >= grown / 2 else "peak"
                found.append(placed(Explanation(kind, size=int(grown)), function, size))
    return tuple(found[:MOST])


def _growth(before: Sequence[Profile], after: Sequence[Profile]) -> Growth | None:
    old, new = ([step for profile in side for step in profile.steps] for side in (before, after))
    return Growth(old, new) if old and new else None


def _uncompiled_growth(before: Sequence[Profile], after: Sequence[Profile]) -> Growth | None:
    return _growth(
        *([replace(each, steps=each.uncompiled_steps) for each in side] for side in (before, after))
    )


def _outside_operators(profile: Profile) -> float:
    inside = (time for name, time in profile.host_ms.items() if "::" in name or name.startswith("cu"))
    return profile.step_ms - sum(inside)


def _is_same_function(one: Explanation, other: Explanation) -> bool:
    return len({(each.site.file, each.site.function) for each in (one, other)}) == 1


def _settings(before: Sequence[Profile], after: Sequence[Profile]) -> Iterator[Explanation]:
    for name, new in after[0].settings.items():
        if (old := before[0].settings.get(name, new)) != new:
            yield Explanation("setting", names=(name,), old=old, new=new)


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
        is_everywhere = moved.total() >= places.MOST_OF_IT * products.earlier()
        yield found if is_everywhere else placed(found, moved)


def _attention(growth: Growth) -> Iterator[Explanation]:
    calls = growth.of("attention")
    gained, lost = calls.names(), calls.reversed().names()
    if gained and lost:
        yield placed(Explanation("attention", old=lost[0], new=gained[0]), calls.named(gained[:1]))
    elif lost and not any(calls.after) and any(growth.of("operators").after):
        yield Explanation("attention_unfused", old=lost[0])


def _of_the_compiler(growth: Growth) -> Iterator[Explanation]:
    for kind in _OF_THE_COMPILER:
        yield from _more_of(growth.of(kind), kind)


def _counted(growth: Growth) -> Iterator[Explanation]:
    """Copying a few numbers costs the wait, and not the copy."""
    for kind in _COPIES:
        copies = growth.of(kind)
        if (moved := int(copies.total(size))) >= LEAST_BYTES:
            yield placed(Explanation(kind, count=max(0, int(copies.total())), size=moved), copies, size)
    yield from _more_of(growth.of("host_waits"), "host_waits")
    yield from _more_of(growth.of("driver_calls"), "driver_calls")
    own = growth.of("collectives")
    count, moved = max(0, int(own.total())), max(0, int(own.total(size)))
    if count or moved:
        names = own.names()[: time_gained.MOST_NAMES]
        yield placed(Explanation("collectives", count=count, size=moved, names=names), own)


def _more_of(own: Growth, kind: str) -> Iterator[Explanation]:
    if (count := int(own.total())) > 0:
        yield placed(Explanation(kind, count=count, names=own.names()[:1]), own)
