import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker import find_changes


def noisy(*stretches, noise=0.01, seed=0):
    draw = random.Random(seed)
    return [level * draw.gauss(1, noise) for level, count in stretches for _ in range(count)]


def found(values, **options):
    return [(change.index, change.confirmed) for change in find_changes(values, **options)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], []),
        ([5.0] * 40, []),
        ([0, 0, 0, 0], []),
        (noisy((100, 60)), []),
        (noisy((100, 20), (180, 1), (100, 10), (170, 2), (100, 20)), []),
        ([5.0] * 20 + [5.5] * 3, [(20, True)]),
        ([0] * 20 + [3] * 6, [(20, True)]),
        (noisy((-50, 20), (-30, 20)), [(20, True)]),
        (noisy((100, 30), (106, 30)), [(30, True)]),
        (noisy((100, 30), (120, 4), (150, 20)), [(30, True), (34, True)]),
        (noisy((100, 30), (120, 4), (100, 20)), [(30, True), (34, True)]),
        (noisy((100, 12), (150, 30), (100, 9), (150, 1), noise=0.003), [(12, True), (42, True), (51, False)]),
        (noisy((100, 30), (120, 1)), [(30, False)]),
        (noisy((100, 30), (120, 2)), [(30, False)]),
        ([76.1, 76.4, 38.1], [(2, False)]),
        ([100, 103, 98, 150], [(3, False)]),
        (noisy((100, 5), (150, 5)), [(5, True)]),
        (noisy((100, 3), (150, 9)), [(3, True)]),
    ],
)
def test_the_shapes_that_series_take(values, expected):
    assert found(values) == expected


def test_a_series_that_jumps_between_levels_has_no_change_until_it_leaves_them():
    quiet = 0
    for seed in range(20):
        draw = random.Random(seed)
        values = [draw.choice([4246, 4756, 4756, 5146]) + draw.gauss(0, 2) for _ in range(60)]
        quiet += not any(confirmed for _, confirmed in found(values))
        assert found([*values, *[6000, 6001] * 4])[-1][0] == 60  # just beyond them: suspected at least
        assert found([*values, *[8000, 8001] * 4])[-1] == (60, True)
    assert quiet >= 18


def test_a_step_among_deep_spikes_is_found_by_the_order_of_the_points():
    found_it = 0
    for seed in range(20):
        draw = random.Random(seed)
        values = [
            v * (draw.uniform(1.3, 3) if draw.random() < 0.15 else 1)
            for v in noisy((100, 15), (110, 15), noise=0.025, seed=seed)
        ]
        found_it += any(confirmed and abs(index - 15) <= 2 for index, confirmed in found(values))
    assert found_it >= 10


def test_where_it_can_be_measured_again_five_steady_points_show_a_step_of_the_floor():
    values = [100, 100.05, 99.95, 100, 100.02, 101]
    assert (found(values), found(values, keen=True)) == ([], [(5, False)])


def test_creep_that_no_night_shows_is_found():
    values = [value * 1.002 ** max(0, night - 20) for night, value in enumerate(noisy((100, 80)))]
    changes = [change for change in find_changes(values) if change.confirmed]
    assert changes and all(change.worse for change in changes)
    assert changes[-1].after / changes[0].before > 1.06


def test_levels_direction_gaps_and_floor():
    values = [100.0] * 10 + [None, float("nan")] + [100.3] * 10
    assert find_changes(values) == []
    [change] = find_changes(values, better="higher", floor=0.001)
    assert (change.index, change.before, change.after, change.worse) == (12, 100, 100.3, False)
    with pytest.raises(ValueError, match="'lower' or 'higher'"):
        find_changes(values, better="less")


@given(st.lists(st.floats(-1e30, 1e30) | st.sampled_from([0.0, 1.0, 2.0]), max_size=40))
def test_any_series_gives_changes_in_order(values):
    indices = [change.index for change in find_changes(values)]
    assert indices == sorted(set(indices)) and all(0 < index < len(values) for index in indices)
