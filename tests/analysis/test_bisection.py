"""The search and the comparison, on numbers alone."""

import random
from collections import Counter

import pytest

from tracker.analysis import bisection
from tracker.analysis.contrast import Contrast
from tracker.report.finding_text import pull_request


def run(measure, last=64, least=1.5, failures=False):
    readings = []
    while isinstance(move := bisection.confirm(readings, last, least), bisection.Next):
        readings.append(bisection.Reading(move.commit, measure(move.commit), move.stage))
    if move != "worse":
        return bisection.Answer("no_change" if move == "no_worse" else "inconclusive"), readings
    while isinstance(move := bisection.search(readings, last, least, failures), bisection.Next):
        readings.append(bisection.Reading(move.commit, measure(move.commit), move.stage))
    return move, readings


def spiky(seed):
    draw = random.Random(seed)
    return lambda: draw.gauss(0, 1) + (draw.uniform(3, 30) if draw.random() < 0.04 else 0)


@pytest.mark.parametrize("culprit", [1, 2, 31, 63, 64])
def test_a_clean_step_takes_few_trials_and_is_checked_against_its_parent(culprit):
    answer, readings = run(lambda commit: 100.0 + 10 * (commit >= culprit))
    assert answer == bisection.Answer("culprit", (culprit,)) and len(readings) <= 20
    assert Counter(p.commit for p in readings if p.stage == "check") == {culprit - 1: 2, culprit: 2}


def test_among_spikes_it_finds_a_small_step_and_blames_nobody_for_none():
    found = Counter()
    for seed in range(40):
        noise, culprit = spiky(seed), 1 + seed
        found[run(lambda commit: noise() + 3 * (commit >= culprit))[0].culprits == (culprit,)] += 1  # noqa: B023
        assert run(lambda _: noise())[0].culprits == ()  # noqa: B023
    assert found[True] >= 38


@pytest.mark.parametrize("sizes", [(10, 10), (8, 20), (20, 8)])
def test_a_loss_in_two_steps_has_two_culprits(sizes):
    for seed in range(5):
        noise = spiky(seed)
        answer, _ = run(lambda c: noise() + sizes[0] * (c >= 13) + sizes[1] * (c >= 50), least=4)  # noqa: B023
        assert answer == bisection.Answer("culprit", (13, 50))


def test_commits_that_cannot_be_measured_are_stepped_round_or_left_in_the_range():
    def measure(broken):
        return lambda commit: None if commit in broken else 10.0 * (commit >= 40)

    assert run(measure(range(20, 39)))[0] == bisection.Answer("culprit", (40,))
    assert run(measure(range(38, 42)))[0] == bisection.Answer("inconclusive", (), (37, 42))


def test_a_failure_that_comes_and_goes_blames_no_innocent_commit():
    draw = random.Random(0)
    named = Counter(
        run(lambda commit: float(commit >= 7 and draw.random() < 0.7), 16, 0.5, failures=True)[0].culprits
        for _ in range(60)
    )
    assert set(named) <= {(), (7,)} and named[(7,)] >= 30


def test_creep_has_no_culprit():
    answer, _ = run(lambda commit: commit / 64 * 10, least=2)
    assert answer.verdict == "inconclusive"


def test_the_interval_of_a_difference_holds_the_truth_as_often_as_it_says():
    draw, held = random.Random(0), 0
    for _ in range(300):
        contrast = Contrast.of(*([draw.gauss(level, 1) for _ in range(4)] for level in (100, 102)), 1)
        held += contrast.quantile(0.025) <= 2 <= contrast.quantile(0.975)
    assert 0.9 < held / 300 < 0.99


@pytest.mark.parametrize(
    ("subject", "number"),
    [
        ("Fuse it (#12)", 12),
        ("Merge pull request #7 from a/b", 7),
        ("Fix #3", None),
        ('Revert "A (#1)" (#2)', 2),
    ],
)
def test_a_pull_requests_number_is_read_from_the_subject(subject, number):
    assert pull_request(subject) == number
