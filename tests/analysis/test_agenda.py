"""How a night's time is shared among its cases, and the cases among the shards."""

import math
import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

from tracker.analysis import agenda, sharing
from tracker.domain.agenda import Demand, Turn
from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import Case, Testbed
from tracker.domain.sensitivity import Sensitivity
from tracker.domain.series import SeriesKey
from tracker.domain.shards import Shard, shard_of

FIRST = date(2026, 1, 1)


def tonight(demands, time_s):
    bookings = agenda.book(agenda.in_order(demands, time_s), time_s, agenda.usual_cost(demands))
    return {each.case: each.rounds for each in bookings if each.rounds}


def test_incidents_go_first_then_priorities_then_the_longest_wait():
    demands = [
        Demand("plain", 10),
        Demand("waited", 10, waited=2),
        Demand("important", 10, priority=5),
        Demand("troubled", 10, priority=-1, has_incident=True),
        *(Demand(f"other{n}", 10) for n in range(5)),
    ]
    assert list(tonight(demands, 40)) == ["troubled", "important", "waited", "plain"]


def test_a_short_case_fills_the_gap_that_a_long_one_leaves():
    assert list(tonight([Demand("a", 60), Demand("b", 60), Demand("c", 30)], 100)) == ["a", "c"]


def test_a_case_that_has_never_run_is_expected_to_cost_what_the_others_do():
    assert list(tonight([Demand("a", 40), Demand("new"), Demand("newer")], 100)) == ["a", "new"]
    assert agenda.total_s(agenda.book([Demand("new")], 100, None)) is None


@pytest.mark.parametrize("seed", range(12))
def test_no_case_waits_more_than_twice_its_fair_turn_however_many_go_before_it(seed):
    draw = random.Random(seed)
    demands = [
        Demand(f"c{n}", draw.lognormvariate(0, 0.8), draw.randrange(3), has_incident=draw.random() < 0.4)
        for n in range(100)
    ]
    fair_turn = draw.uniform(1.2, 6)
    time_s = sum(each.cost_s for each in demands) / fair_turn
    for _ in range(40):
        ran = tonight(demands, time_s)
        assert sum(each.cost_s for each in demands if each.case in ran) <= time_s
        demands = [replace(each, waited=1 if each.case in ran else each.waited + 1) for each in demands]
        assert max(each.waited for each in demands) <= 2 * fair_turn


def test_a_case_that_is_longer_than_the_night_gets_one_of_its_own():
    demands, nights = [Demand("short", 1, priority=1), Demand("long", 500)], []
    for _ in range(4):
        nights.append(list(tonight(demands, 100)))
        demands = [
            replace(each, waited=1 if each.case in nights[-1] else each.waited + 1) for each in demands
        ]
    assert nights == [["short"], ["long"], ["short"], ["long"]]


def test_further_rounds_take_only_the_time_that_no_case_needs():
    demands = [Demand("noisy", 10, wanted_rounds=9), Demand("rough", 10, wanted_rounds=2), Demand("calm", 10)]
    assert tonight(demands, 30) == {"noisy": 1, "rough": 1, "calm": 1}
    assert tonight(demands, 60) == {"noisy": 3, "rough": 2, "calm": 1}
    assert tonight(demands, 999) == {"noisy": agenda.MOST_ROUNDS, "rough": 2, "calm": 1}


@pytest.mark.parametrize(
    ("detects", "remedy", "had", "wanted"),
    [
        (0.03, None, 1, 1),
        (0.07, "trials", 1, 4),
        (0.04, None, 4, 4),
        (0.021, None, 4, 3),
        (0.2, "machine", 2, 2),
        (None, "nights", 1, 1),
    ],
)
def test_a_case_wants_the_rounds_with_which_it_would_see_its_floor(detects, remedy, had, wanted):
    latency, prepare = (
        SeriesKey(Testbed("box"), Case("net"), BUILT_IN[name]) for name in ("latency", "prepare")
    )
    series = [Sensitivity(latency, detects, 0.02, 0.01, remedy=remedy), Sensitivity(prepare, 2, 0.2, 0.5)]
    assert agenda.rounds_wanted(series, [Turn(FIRST, "box", 10, had)] * 5) == wanted


def test_a_job_that_is_too_short_for_its_cases_keeps_time_for_searching():
    demands = [Demand("a", 600), Demand("b", 600)]
    assert agenda.time_to_share(demands, None, math.inf, 7200) == math.inf
    assert agenda.time_to_share(demands, None, 1300, 7200) == 1300
    assert agenda.time_to_share(demands, 700, 1000, 7200) == 700
    assert (
        agenda.time_to_share(demands, None, 1000, 7200)
        == agenda.time_to_share(demands, 5000, 1000, 7200)
        == 750
    )
    assert agenda.time_to_share(demands, None, 1000, 0) == 1000


def test_a_cost_rises_at_once_and_is_not_lowered_by_one_crash():
    def cost(*seconds):
        return agenda.cost_of([Turn(FIRST, "box", each) for each in seconds])

    assert (cost(), cost(10, 10, 30), cost(10, 10, 1), cost(10, 90, 10)) == (None, 30, 10, 10)


def sharded_nights(costs, counts):
    """Each night's shares, where `counts` has its number of shards."""
    turns, found = {case: [] for case in costs}, []
    for day, count in enumerate(counts):
        found.append(sharing.shares(turns, count))
        for case, number in found[-1].items():
            turns[case].append(
                Turn(FIRST + timedelta(day), f"box{number}", costs[case], 1, Shard(number, count))
            )
    return found


def spread(costs, shares):
    loads = [sum(costs[case] for case in costs if shares[case] == n) for n in set(shares.values())]
    return max(loads) / (sum(loads) / len(loads))


def test_shards_even_out_on_the_second_night_and_then_no_case_moves():
    draw = random.Random(0)
    costs = {f"c{n}": draw.lognormvariate(0, 1.2) for n in range(60)}
    first, second, *later = sharded_nights(costs, [4] * 6)
    assert first == {case: shard_of(case, 4) for case in costs}
    assert spread(costs, first) > 1.3 and spread(costs, second) < 1.05
    assert all(each == second for each in later)
    assert sum(first[case] != second[case] for case in costs) < 12


def test_one_more_shard_or_one_fewer_is_evened_out_once():
    costs = {f"c{n}": 1 + n % 7 for n in range(60)}
    *_, three, four, again, two, last = sharded_nights(costs, [3, 3, 3, 4, 4, 2, 2])
    assert {four[case] for case in costs if four[case] != three[case]} == {4}
    assert spread(costs, four) < 1.1 and spread(costs, two) < 1.05
    assert again == four and last == two


def test_a_case_with_a_baseline_from_an_earlier_release_stays():
    turns = {f"c{n}": [Turn(FIRST + timedelta(day), "box", 2**n) for day in range(2)] for n in range(9)}
    assert sharing.shares(turns, 2) == {case: shard_of(case, 2) for case in turns}
