"""How two curves of the loss differ."""

import random
from itertools import pairwise

import numpy as np
import pytest

from tracker.analysis import bisection, divergence, outputs
from tracker.analysis.bisection import Answer, Next, Reading
from tracker.analysis.outputs import Expectation
from tracker.domain.outputs import Probed, Sketch, Tolerance, curve_of, step_at

EXACT = Tolerance()


def curve(scale=lambda step: 1, noise=0.0, seed=0, steps=60):
    draw = random.Random(seed)
    return tuple(4 / step**0.3 * scale(step) * draw.gauss(1, noise) for step in range(1, steps + 1))


def test_a_long_curve_keeps_its_first_steps_and_begins_as_a_shorter_one_does():
    steps = curve_of(range(1, 1_000_001))
    assert steps == tuple(map(step_at, range(len(steps)))) and len(steps) < 1000
    assert steps[:128] == tuple(range(1, 129)) and all(0 < b - a <= 1 + a / 64 for a, b in pairwise(steps))
    assert steps[: len(curve_of(range(1, 5001)))] == curve_of(range(1, 5001))


@pytest.mark.parametrize(
    ("factor", "nudged_by", "expected"),
    [
        (1, None, "same"),
        (1 + 1e-7, None, "rounding"),
        (1 + 1e-4, None, "rounding"),
        (1 + 1e-4, 1e-7, "real"),
        (1 - 1e-4, 1e-7, "real"),
        (1 + 5e-3, None, "real"),
        (1 + 5e-3, 1e-3, "rounding"),
    ],
)
def test_a_nudge_decides_where_rounding_ends(factor, nudged_by, expected):
    tolerance = outputs.with_nudge(EXACT, curve(), curve(lambda _: 1 + nudged_by)) if nudged_by else EXACT
    assert outputs.degree(curve(), curve(lambda _: factor), tolerance) == expected


def test_an_early_fault_shows_in_a_training_that_is_chaotic_later():
    tolerance = outputs.with_nudge(EXACT, curve(), curve(lambda step: 1 + min(0.1, 1e-8 * 2**step)))
    assert outputs.degree(curve(), curve(lambda step: 1 - min(0.2, 2e-8 * 2**step)), tolerance) == "rounding"
    assert outputs.degree(curve(), curve(lambda _: 1.001), tolerance) == "real"


def test_reruns_that_agree_in_their_first_step_show_other_rounding_in_that():
    reruns = [curve()[:1] + curve(noise=1e-4, seed=seed)[1:] for seed in range(4)]
    tolerance = outputs.with_reruns(EXACT, reruns[:3])
    assert outputs.degree(reruns[0], reruns[3], tolerance) == "same"
    assert outputs.degree(reruns[0], curve(noise=1e-4, seed=9), tolerance) == "rounding"


def in_bf16(losses):
    return tuple((np.array(losses, np.float32).view(np.int32) >> 16 << 16).view(np.float32).tolist())


@pytest.mark.parametrize("printed", [lambda losses: tuple(round(each, 2) for each in losses), in_bf16])
def test_a_last_digit_that_flips_is_rounding_and_one_that_stays_off_is_not(printed):
    old = printed(curve())
    assert outputs.degree(old, printed(curve(lambda _: 1.0004)), EXACT) == "rounding"
    assert outputs.degree(old, printed(curve(lambda _: 1.008)), EXACT) == "real"


def test_an_unrepeatable_curve_is_judged_by_its_level():
    found = {1: [], 0.9: []}
    for first in range(0, 1000, 10):
        nights = [curve(noise=0.03, seed=first + n) for n in range(9)]
        tolerance = outputs.usual(list(pairwise(nights)), floor=0)
        assert outputs.why_unrepeatable("gpt", nights[0], tolerance).cause == "start"
        for factor, degrees in found.items():
            degrees.append(
                outputs.degree(nights[0], curve(lambda _, f=factor: f, 0.03, first + 9), tolerance)
            )
    assert found[1].count("same") >= 98 and found[0.9].count("real") >= 95


def test_a_search_takes_only_the_steps_that_show_the_difference():
    late = curve(lambda step: 1.1 if step >= 42 else 1)
    expected = Expectation.between("loss", curve(), late, EXACT, "real")
    assert (expected.steps, expected.is_exact) == (42, True)
    assert (expected.value_of(curve()[:42]), expected.value_of(late[:42])) == (0, 1)


def test_a_probe_that_ends_early_sees_the_gap_that_the_whole_curve_has():
    whole = tuple(4 * 0.9**step for step in range(60))
    old, new = Probed(whole[:42], ()), Probed((*whole[:41], whole[41] + 0.003), ())
    assert divergence.first_step(old, new, old, Tolerance(chance=(0, 1e-3)), whole) == 42


def test_the_step_follows_from_the_place_where_chance_hides_the_first_losses():
    def probed(update):
        return Probed((), (Sketch("41 update w 1", 41, "update", "w", "", (update,)),))

    found, _ = divergence.first_place([probed(1), probed(1.001)], [probed(0.1)], 44, is_exact=False)
    assert (found.step, found.part, found.part_step) == (42, "update", 41)


def probed_step(output, gradient):
    first = Sketch("1 output net 1", 1, "output", "net", "", (1,))
    own = Sketch("2 output net 1", 2, "output", "net", "", (output,))
    return Probed((), (first, own, Sketch("2 gradient w 1", 2, "gradient", "w", "", (gradient,))))


@pytest.mark.parametrize("flipped", range(4))
@pytest.mark.parametrize("output", [1.0003, 1.04])  # Adam makes percents of a flip.
def test_a_last_bit_that_flips_in_any_one_probe_is_not_taken_for_the_place(flipped, output):
    four = [probed_step(output if n == flipped else 1, gradient=1 + n // 2) for n in range(4)]
    found, _ = divergence.first_place(four[:2], four[2:], 6, is_exact=False)
    assert (found.step, found.part, found.part_step) == (3, "gradient", 2)


def test_a_fault_that_is_itself_random_is_placed_where_it_is():
    four = [probed_step(output, output) for output in (1, 1, 1.3, 0.8)]
    found, _ = divergence.first_place(four[:2], four[2:], 2, is_exact=False)
    assert (found.step, found.part) == (2, "output")


@pytest.mark.parametrize("culprit", [1, 37, 64])
def test_exact_readings_take_one_trial_a_commit(culprit):
    readings = [Reading(commit, commit >= culprit, "confirm", is_exact=True) for commit in (0, 64)]
    while isinstance(move := bisection.search(readings, 64, 0.5, failures=True), Next):
        readings.append(Reading(move.commit, move.commit >= culprit, move.stage, is_exact=True))
    assert move == Answer("culprit", (culprit,)) and len(readings) == 2 + 6
