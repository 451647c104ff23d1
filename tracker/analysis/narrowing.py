"""Which of a commit's hunks carry a change. Hunks are numbered, and a trial runs a subset of them.

Adding the hunks one by one makes a chain from the parent to the commit, which is bisected like a range of
commits. That only finds a candidate, since half of a commit may be slow for reasons that the whole has
not. A hunk is named once the commit has been measured with it and without it, side by side.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

from tracker.analysis import bisection
from tracker.domain.findings import Obstacle, Stage

Subset = frozenset[int]
NONE: Subset = frozenset()

MOST_LINKS = 32  # of a chain. The hunks between two of them get a chain of their own.
MOST_BROKEN = 6  # subsets of one chain that do not run
MOST_RESTORED = 16  # trials to see which hunks can stay when another is undone
MOST_CLEARED = 4  # candidates that made no difference. The change is then spread too thinly to name any.
MOST_PEELED = 12  # hunks of a group, each of which is tried alone and left out
MOST_EXHAUSTED = 3  # With so few, that is every subset.
EXPLAINED = 0.75  # With so much of the change accounted for, no further hunk is sought.


@dataclass(frozen=True)
class Hints:
    needs: tuple[Subset, ...]  # for each hunk, those without which it is unlikely to run
    idle: Subset = NONE  # Comments and documents are tried as one, and apart only if that shows a change.
    suspects: Subset = NONE

    def with_needed(self, hunks: Iterable[int]) -> Subset:
        found = new = frozenset(hunks)
        while new := NONE.union(*(self.needs[each] for each in new)) - found:
            found |= new
        return found

    def with_dependents(self, hunks: Iterable[int]) -> Subset:
        found = frozenset(hunks)
        while new := {n for n, needed in enumerate(self.needs) if n not in found and needed & found}:
            found |= new
        return found

    def blocks(self, hunks: Subset) -> list[Subset]:
        """Hunks that need each other are one block. It follows those that it needs, and suspects go last."""
        last = self.with_dependents(self.suspects)
        needed = {hunk: self.with_needed([hunk]) & hunks for hunk in hunks}
        blocks, placed = [hunks & self.idle], set(hunks & self.idle)
        for hunk in sorted(hunks, key=lambda each: (each in last, each)):
            for each in sorted(needed[hunk] - placed, key=lambda each: (len(needed[each]), each)):
                blocks.append(needed[each] - placed)
                placed |= needed[each]
        return list(filter(None, blocks))


class Subsets(Protocol):
    """The trials so far, and a way to make one more. Those of no hunk and of all have been made."""

    def readings(self, chain: Sequence[Subset]) -> list[bisection.Reading]: ...

    def trial(self, subset: Subset, stage: Stage) -> None: ...


@dataclass(frozen=True)
class Answer:
    named: Subset = NONE
    undone: Subset = NONE  # They, and the hunks that do not run without them.
    change: float = 0  # that the named ones account for
    obstacle: Obstacle = ""


@dataclass(frozen=True)
class Search:
    """It makes only the trials that are lacking, so a search that was stopped is simply run again."""

    subsets: Subsets
    hints: Hints
    whole: float  # the commit's change
    least: float  # the smallest part of it that is worth naming a hunk for
    failures: bool = False

    def run(self) -> Answer:
        every = frozenset(range(len(self.hints.needs)))
        if len(every) == 1:
            return Answer(every, every, self.whole)
        if suspects := self.hints.with_dependents(self.hints.suspects):
            self._runs(every - suspects)
        groups, undone, change = self._take_out(every)
        if not groups or not self._runs(every - undone) or not self._is_step(every - undone, every):
            return Answer(obstacle="noisy" if self._runs(every - undone) else "unbuildable")
        change = min(change, self._step(every - undone, every))
        for partner in self._partners(groups[0], every) if len(groups) == 1 else ():
            groups.append(partner)
            if self._runs(every - undone - partner):
                undone |= partner
        may_be_smaller = any(len(group) > MOST_EXHAUSTED for group in groups)
        return Answer(NONE.union(*groups), undone, change, "unbuildable" if may_be_smaller else "")

    def _take_out(self, every: Subset) -> tuple[list[Subset], Subset, float]:
        """Undo one group after the other until the change is gone.

        Returns the groups that made a difference, all that is undone with them, and that difference.
        """
        groups: list[Subset] = []
        cleared: list[Subset] = []
        top, undone, change = every, NONE, 0.0
        while top and len(cleared) < MOST_CLEARED and (found := self._locate(NONE, top)):
            below, group = found
            without = self._without(group, below, top)
            low = without if self._runs(without | group) else below
            if self._is_step(low, low | group):
                groups.append(group)
                undone |= top - without
                change += self._step(low, low | group)
            else:
                cleared.append(group)
            top = without
            if change >= EXPLAINED * self.whole or not self._is_still_worse(top):
                break
        if groups and cleared and not self._is_step(every - undone, every):
            # Of two hunks that each cause the whole change, undoing the first made no difference.
            for group in cleared:
                if self._is_step(top, top | group):
                    groups.append(group)
                    undone |= group
        return groups, undone, change

    def _partners(self, group: Subset, every: Subset) -> Iterator[Subset]:
        """The hunks without which the group does no harm."""
        alone = self.hints.with_needed(group) | self.hints.idle
        while alone != every and self._is_harmless(alone) and (found := self._locate(alone, every)):
            _, partner = found
            if not self._is_step(every - partner, every):
                return
            yield partner
            alone |= self.hints.with_needed(partner)

    def _locate(self, bottom: Subset, top: Subset) -> tuple[Subset, Subset] | None:
        """The smallest group at which the change appears, after the subset to which it was added."""
        below, group = bottom, top - bottom
        while len(group) > 1:
            for blocks in self._orders(group):
                gap = self._bisect(list(accumulate(blocks, NONE.union, initial=below)))
                if gap is None:
                    return None
                if gap[1] - gap[0] != group:
                    below, group = gap[0], gap[1] - gap[0]
                    break
            else:
                break
        return below, group

    def _orders(self, group: Subset) -> Iterator[list[Subset]]:
        """As the hints have it; then, if no part of the group runs that way, in other ways."""
        hunks, count = sorted(group), len(group)
        singles = [frozenset([hunk]) for hunk in hunks]
        yield from (self.hints.blocks(group), singles)
        thirds = [frozenset(hunks[count * n // 3 : count * (n + 1) // 3]) for n in (1, 0, 2)]
        for part in filter(None, [*thirds, *(singles if count <= MOST_PEELED else ())]):
            yield from ([part, group - part], [group - part, part])

    def _bisect(self, chain: list[Subset]) -> tuple[Subset, Subset] | None:
        chain = [*chain[: -1 : 1 + len(chain) // MOST_LINKS], chain[-1]]
        while len(chain) > 2:
            readings = self.subsets.readings(chain)
            may_go_on = sum(each.value is None for each in readings) < MOST_BROKEN
            move = bisection.locate(readings, len(chain) - 1, self.least, self.failures, may_go_on)
            if not isinstance(move, bisection.Next):
                return (chain[move.low], chain[move.high]) if move else None
            self.subsets.trial(chain[move.commit], move.stage)
        return chain[0], chain[-1]

    def _without(self, group: Subset, below: Subset, top: Subset) -> Subset:
        """As much of `top` as runs without the group. `below` is known to."""
        if self._runs(top - group):
            return top - group
        hinted = below | (top - self.hints.with_dependents(group))
        kept = hinted if self._runs(hinted) else below
        parts = [self.hints.blocks(top - group - kept)]
        for _ in range(MOST_RESTORED):
            if not parts:
                break
            blocks = parts.pop()
            if self._runs(kept.union(*blocks)):
                kept = kept.union(*blocks)
            elif half := len(blocks) // 2:
                parts += [blocks[half:], blocks[:half]]
        return kept

    def _is_step(self, low: Subset, high: Subset) -> bool:
        chain = [NONE, low, high] if low else [low, high]
        while True:
            move = bisection.check(self.subsets.readings(chain), len(chain) - 1, self.least, self.failures)
            if not isinstance(move, bisection.Next):
                return move
            self.subsets.trial(chain[move.commit], move.stage)

    def _step(self, low: Subset, high: Subset) -> float:
        before, after = bisection.checked_levels(self.subsets.readings([low, high]), 1)
        return self.whole if self.failures else after - before

    def _is_still_worse(self, subset: Subset) -> bool:
        return self._level(subset) - self._level(NONE) >= self.least and self._is_step(NONE, subset)

    def _is_harmless(self, subset: Subset) -> bool:
        return self._runs(subset) and self._level(subset) - self._level(NONE) < self.whole / 2

    def _level(self, subset: Subset) -> float:
        return bisection.level(self.subsets.readings([subset]), 0)

    def _runs(self, subset: Subset) -> bool:
        if not self.subsets.readings([subset]):
            self.subsets.trial(subset, "search")
        return any(each.value is not None for each in self.subsets.readings([subset]))
