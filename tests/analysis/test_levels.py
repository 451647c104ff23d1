"""The pure functions between points and incidents, called directly."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from histories import noisy
from tracker.analysis import judge
from tracker.analysis.detect.levels import find_levels
from tracker.analysis.incidents import events, state
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.metrics import BUILT_IN
from tracker.domain.series import Place


def steps(values, **options):
    return [
        (step.index, step.is_sure) for step in find_levels(values, lambda level: level / 50, **options).steps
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


def test_known_steps_are_levels_and_no_noise():
    values = [10.9, 10.6, 10.8, 54, 10.2, 18.3, 18.6, 37]
    assert steps(values, keen=True, known=[3, 4, 5]) == [(3, True), (4, True), (5, True), (7, False)]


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
