"""Give each case to a shard, so that the shards take about equally long and no case leaves its baseline."""

from collections.abc import Mapping, Sequence

from tracker.analysis import agenda
from tracker.domain.agenda import Turn
from tracker.domain.shards import shard_of

EVEN_ENOUGH = 0.05  # of the longest shard's time


def shares(turns: Mapping[str, Sequence[Turn]], count: int) -> dict[str, int]:
    """For each case, the number of its shard. Every shard that is given the same turns finds the same.

    A new case draws its shard by lot. Once its first turn has shown its cost, it may move one time. After
    that it stays, unless its shard is taken away or a new one needs cases.
    """
    homes = {case: _home(case, own, count) for case, own in turns.items()}
    costs = {case: agenda.cost_of(own) or 0 for case, own in turns.items()}
    loads = dict.fromkeys(range(1, count + 1), 0.0)
    for case in sorted(homes):
        loads[homes[case]] += costs[case]
    for case in sorted(turns, key=lambda case: (-costs[case], case)):
        home = homes[case]
        shortest = min(_may_move_to(turns[case], count), key=loads.__getitem__, default=home)
        gap = loads[home] - loads[shortest]
        is_uneven = gap > EVEN_ENOUGH * loads[home] and loads[home] > sum(loads.values()) / count
        if is_uneven and 0 < costs[case] < gap:
            homes[case] = shortest
            loads[home] -= costs[case]
            loads[shortest] += costs[case]
    return homes


def _home(case: str, turns: Sequence[Turn], count: int) -> int:
    shard = turns[-1].shard if turns else None
    return shard.number if shard and shard.number <= count else shard_of(case, count)


def _may_move_to(turns: Sequence[Turn], count: int) -> range:
    if not turns or (shard := turns[-1].shard) is None:
        return range(0)
    *earlier, last = turns
    is_settled = any(each.shard or each.testbed == last.testbed for each in earlier)
    return range(shard.of + 1 if is_settled and shard.number <= count else 1, count + 1)
