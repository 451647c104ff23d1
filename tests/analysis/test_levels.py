"""The pure functions between points and incidents, called directly."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from histories import noisy
from tracker.analysis import judge
from tracker.analysis.detect import model
from tracker.analysis.detect.changes import suspected_moves
from tracker.analysis.detect.model import MODEL
from tracker.analysis.detect.ordinary import may_end_a_step, reach
from tracker.analysis.detect.scan import Known, find_levels
from tracker.analysis.incidents import events, state
from tracker.analysis.incidents.matching import Claim, match
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.metrics import BUILT_IN
from tracker.domain.series import Place


def steps(values, **options):
    return [
        (step.index, step.confirmed)
        for step in find_levels(values, lambda level: level / 50, **options).steps
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_step_is_suspected_at_once_and_confirmed_at_its_own_point(seed):
    values = noisy((100, 12 + seed), (110, 4), seed=seed)
    assert steps(values[:-4]) == []
    assert steps(values[:-3]) == [(12 + seed, False)]
    assert steps(values) == [(12 + seed, True)]


@pytest.mark.parametrize("seed", range(20))
def test_the_unit_and_the_direction_change_nothing(seed):
    values = noisy((100, 15), (130, 6), (100, 9), (60, 5), seed=seed)
    assert steps([value * 1e-6 for value in values]) == steps(values) == [(15, True), (21, True), (30, True)]
    assert steps([1 / value for value in values], worse=-1) == steps(values)


def test_the_manuals_example():
    values = [100.2, 99.8, 100.1, 99.7, 100.3, 100.0, 99.6, 100.2, 99.9, 100.1, 108.1, 107.9, 108.2]
    found = [find_levels(values[:end], lambda level: level / 50).steps[0] for end in (11, 12, 13)]
    assert [(step.index, round(step.evidence, 1), step.confirmed) for step in found] == [
        (10, 1.4, False),
        (10, 2.9, False),
        (10, 4.4, True),
    ]


@pytest.mark.parametrize("size", [1.05, 2, 1000])
def test_one_point_of_any_size_confirms_nothing_and_two_cases_do_not_either(size):
    [step] = find_levels([*[100] * 20, 100 * size], lambda level: level / 50).steps
    assert not step.confirmed and model.with_siblings([step.evidence] * 2) < MODEL.confirm


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("spikes", [[-2], [-6, -3], [-9, -5, -2]])
def test_spikes_may_delay_a_step_to_their_height_but_never_hide_it(seed, spikes):
    values = noisy((100, 30), seed=seed)
    for index in spikes:
        values[index] *= 1.3
    assert steps(values + noisy((130, 20), seed=seed + 1)) == [(30, True)]


@pytest.mark.parametrize("seed", range(10))
def test_slow_creep_is_at_least_suspected(seed):
    values = [value * 1.0005**night for night, value in enumerate(noisy((100, 120), seed=seed))]
    found = find_levels(values, lambda level: level / 50).steps
    assert found and all(step.side == 1 and step.is_gradual for step in found)


def test_plain_noise_is_seldom_suspected_and_hardly_ever_confirmed():
    told = [steps(noisy((100, 40), noise=0.02, seed=seed)) for seed in range(500)]
    assert sum(map(bool, told)) <= 10 and sum(sure for each in told for _, sure in each) <= 2


@pytest.mark.parametrize("seed", range(30))
def test_the_judge_and_the_quick_look_agree_with_the_detector_on_one_new_point(seed):
    values = noisy((100, 60), noise=[0.001, 0.01, 0.05][seed % 3], seed=seed)
    rows, floor = np.log([values]), np.log([1.02])
    [up], _ = reach(rows, floor, np.array([False]))
    level = np.median(values[-12:])
    beyond, within = ([*values, level * np.exp(up * times)] for times in (1.3, 0.7))
    assert [is_confirmed for _, is_confirmed in steps(beyond)] == [False] and (60, False) not in steps(within)
    assert may_end_a_step(np.log([beyond]), floor, False).all()


@pytest.mark.parametrize(
    ("values", "expected"),
    [([100], []), ([100, 130], [1]), ([100, 101], []), ([100, 104, 99, 103, 98, 160, 165, 159], [5])],
)
def test_the_moves_between_backfilled_commits_that_are_worth_a_search(values, expected):
    assert suspected_moves(values, lambda level: level / 50) == expected


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([Claim(20, 100, 130), Claim(30, 130, 170)], [20, 30]),
        ([Claim(22, 100, 130)], [20]),
        ([Claim(22, 100, 130), Claim(20, 100, 130)], [None, 20]),
        ([Claim(26, 100, 130)], [20]),
        ([Claim(22, 100, 130, stands=False, may_move=False)], [None]),
        ([Claim(20, 100, 70)], [None]),
        ([Claim(5, 100, 130)], [None]),
    ],
)
def test_a_record_takes_its_own_step_or_one_that_could_be_it(claims, expected):
    levels = find_levels(noisy((100, 20), (130, 10), (170, 10)), lambda level: level / 50)
    assert [step and step.index for step in match(claims, levels)] == expected


def test_a_large_step_is_suspected_after_three_noisy_nights():
    assert steps([159, 147, 162, 246], keen=True) == [(3, False)]


def test_known_steps_are_levels_and_no_noise():
    values = [10.9, 10.6, 10.8, 54, 10.2, 18.3, 18.6, 37]
    assert steps(values, keen=True, known=Known([3, 4, 5], [3, 4, 5])) == [
        (3, True),
        (4, True),
        (5, True),
        (7, False),
    ]


def test_a_verdict_follows_the_metrics_direction_and_needs_more_than_the_width():
    values, same = np.array([110.0, 110, 105, 90]), np.full(4, 1.0)
    found = judge.verdicts(values, 100 * same, 5 * same, np.array([1, -1, 1, 1]))
    assert found.tolist() == [judge.WORSE, judge.BETTER, judge.SAME, judge.BETTER]


NIGHT = date(2026, 3, 2)
GOOD, BAD = Place(date(2026, 3, 1), "a"), Place(NIGHT, "b")
CHANGE = AffectedSeries("net", "", GOOD, BAD, BUILT_IN["latency"], 100, 130)
SUSPECTED = Incident(1, "regression", "suspected", "box", "", NIGHT, (CHANGE,), GOOD, BAD)


@pytest.mark.parametrize(
    ("fields", "expected", "event"),
    [
        ({"confirmed": True}, "open", "opened"),
        ({"ended_on": NIGHT, "ending": "passed"}, "dismissed", "passed"),
        ({"confirmed": True, "ended_on": NIGHT, "ending": "recovered"}, "recovered", "recovered"),
    ],
)
def test_an_incident_takes_its_state_from_its_series_unless_it_is_accepted(fields, expected, event):
    changed = replace(SUSPECTED, affected=(replace(CHANGE, **fields),))
    new = state.settled(changed, NIGHT, ["net"], {})
    assert (new.state, events.between(SUSPECTED, new, NIGHT)[-1].kind) == (expected, event)
    assert state.settled(replace(changed, state="accepted"), NIGHT, ["net"], {}).state == "accepted"


@pytest.mark.parametrize("event", state.TRANSITIONS)
def test_only_its_author_can_take_an_acceptance_back(event):
    accepted = state.moved(SUSPECTED, "accepted", NIGHT)
    assert (state.moved(accepted, event, NIGHT) == accepted) == (event != "undone")


@pytest.mark.parametrize("decision", ["accepted", "dismissed"])
@pytest.mark.parametrize("incident", [SUSPECTED, state.moved(SUSPECTED, "confirmed", NIGHT)])
def test_a_decision_that_is_taken_back_leaves_no_trace(incident, decision):
    closed = state.decided(incident, decision, NIGHT, "A note", None)
    assert (closed.state, closed.closed_on) == (decision, NIGHT)
    assert state.undone(closed, NIGHT) == incident
