"""How much more of something the steps do after a change than before it, and where."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from tracker.domain.work import Action, ActionKind, Site, Step

Key = TypeVar("Key", bound=Hashable)
Weight = Callable[[Action], float]


def one(_: Action) -> float:
    return 1


def ms(action: Action) -> float:
    return action.ms


def size(action: Action) -> float:
    return action.size


@dataclass(frozen=True)
class Growth:
    """The most of any step before is set against the least of any step after.

    So neither a stall nor work that is done only now and then counts as growth.
    """

    before: Sequence[Step]
    after: Sequence[Step]

    def of(self, kind: ActionKind) -> "Growth":
        return self.where(lambda action: action.kind == kind)

    def named(self, names: Collection[str]) -> "Growth":
        return self.where(lambda action: action.name in names)

    def at(self, site: Site) -> "Growth":
        return self.where(lambda action: (action.site.file, action.site.source) == (site.file, site.source))

    def where(self, is_kept: Callable[[Action], bool]) -> "Growth":
        before, after = (
            [tuple(filter(is_kept, step)) for step in side] for side in (self.before, self.after)
        )
        return Growth(before, after)

    def reversed(self) -> "Growth":
        return Growth(self.after, self.before)

    def earlier(self, weight: Weight = one) -> float:
        return max(sum(map(weight, step)) for step in self.before)

    def total(self, weight: Weight = one) -> float:
        return min(sum(map(weight, step)) for step in self.after) - self.earlier(weight)

    def usual(self, weight: Weight) -> float:
        """The growth of the median step, for what is known to have changed."""
        old, new = (median(sum(map(weight, step)) for step in side) for side in (self.before, self.after))
        return new - old

    def changed(self, change: Callable[[Action], Action]) -> "Growth":
        before, after = ([tuple(map(change, step)) for step in side] for side in (self.before, self.after))
        return Growth(before, after)

    def keys(self, key: Callable[[Action], Key]) -> set[Key]:
        return {key(action) for step in (*self.before, *self.after) for action in step}

    def multiplied(self, key: Callable[[Action], Key], times: float) -> "Growth":
        """The part whose keys take more than so many times as long as they did."""
        earlier = [_sums(step, key, ms) for step in self.before]
        grown = self.by(key, ms)
        kept = {each for each in grown if grown[each] > (times - 1) * max(sums[each] for sums in earlier)}
        return self.where(lambda action: key(action) in kept)

    def by(self, key: Callable[[Action], Key], weight: Weight = one) -> dict[Key, float]:
        """The keys that grew, the most first."""
        old, new = ([_sums(step, key, weight) for step in side] for side in (self.before, self.after))
        growths = {each: min(s[each] for s in new) - max(s[each] for s in old) for each in list(new[0])}
        return {each: growth for each, growth in sorted(growths.items(), key=lambda i: -i[1]) if growth > 0}

    def names(self, weight: Weight = one) -> tuple[str, ...]:
        return tuple(self.by(lambda action: action.name, weight))

    def functions(self, weight: Weight = one) -> list["Growth"]:
        """The part of each function that grew, the most first. Its lines may move and change; it stays."""
        return [self._of_function(name) for name in self.by(function_of, weight)]

    def _of_function(self, name: tuple[str, str, bool]) -> "Growth":
        return self.where(lambda action: function_of(action) == name)

    def site(self, weight: Weight = one) -> Site:
        """The line that grew most, in the function that grew most. A line is known by its text."""
        for function in self.functions(weight):
            for source in function.by(lambda action: action.site.source, weight):
                site = next(each.site for each in function.after[0] if each.site.source == source)
                if site.file:
                    return site
        return Site()


def function_of(action: Action) -> tuple[str, str, bool]:
    return action.site.file, action.site.function, action.site.in_optimiser


def _sums(step: Step, key: Callable[[Action], Key], weight: Weight) -> defaultdict[Key, float]:
    sums: defaultdict[Key, float] = defaultdict(float)
    for action in step:
        sums[key(action)] += weight(action)
    return sums
