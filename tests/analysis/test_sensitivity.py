"""What green is worth: the smallest change that a night would catch, and the cases that it cannot judge."""

import json
import random

import numpy as np
import pytest

from helpers import light_suite, store_night, tracker, write
from histories import night, sha
from tracker.analysis.detect.model import noise_of
from tracker.analysis.detect.scan import find_levels
from tracker.analysis.detect.smallest import smallest_step
from tracker.analysis.sensitivity import remedy
from tracker.domain.sensitivity import Sensitivity

STEADY = [100, 100.2, 99.9, 100.1, 99.8] * 4
JUMPY = [100, 135, 80, 120, 70, 140, 95, 75, 130, 105] * 2


def store(**cases):
    for number, values in enumerate(zip(*cases.values(), strict=True)):
        store_night(night(number), sha(number), dict(zip(cases, values, strict=True)))


def listed(*flags):
    return {
        (row["case"], row["metric"]): row
        for row in json.loads(tracker("sensitivity", "--format", "json", *flags).out)
    }


@pytest.mark.parametrize(("noise", "spikes"), [(0.004, 0), (0.03, 0), (0.01, 0.05)])
def test_a_step_of_the_stated_size_is_suspected_nine_times_in_ten(noise, spikes):
    chance = np.random.default_rng(0)
    rows = chance.normal(0, noise, (300, 61)) + 0.3 * (chance.random((300, 61)) < spikes)
    earlier, keen = rows[:, :-1], np.full(300, True)
    rows[:, -1] += smallest_step(earlier, noise_of(earlier), np.full(300, np.log(1.02)), keen, ~keen)
    found = (find_levels(np.exp(row).tolist(), lambda level: 0.02 * level, keen=True) for row in rows)
    caught = [any(step.side > 0 and step.index >= 58 for step in each.steps) for each in found]
    assert 0.85 <= np.mean(caught) <= 0.96


@pytest.mark.parametrize(("metric", "sign"), [("latency", 1), ("throughput", -1)])
def test_the_next_night_shows_the_stated_change_and_not_half_of_it(metric, sign):
    chance = random.Random(1)
    figures = [{metric: chance.gauss(100, 2)} for _ in range(30)]
    store(whole=figures, half=figures)
    detects = listed()["whole", metric]["detects"]
    assert 0.06 < detects < 0.14
    steps = {"whole": detects, "half": detects / 2}
    store_night(night(30), sha(30), {case: {metric: 100 * (1 + sign * step)} for case, step in steps.items()})
    [incident] = json.loads(tracker("incidents", "--format", "json").out)[-1:]
    assert [(each["case"], incident["kind"]) for each in incident["changes"]] == [("whole", "regression")]


def test_green_says_how_small_a_slowdown_it_would_have_seen():
    store(net=[{"latency": each, "prepare": 3} for each in STEADY])
    assert (
        tracker("report")
        .out.splitlines()[0]
        .endswith("nothing got worse; a slowdown of 2.2% would have shown")
    )
    row = listed()["net", "latency"]
    assert (row["testbed"], row["floor"], row["remedy"]) == ("box", pytest.approx(0.02), None)


def test_a_night_whose_only_case_is_too_noisy_is_not_green_for_its_steady_memory():
    store(net=[{"latency": each, "memory": 1000} for each in JUMPY])
    first = tracker("report").out.splitlines()[0]
    assert first.startswith("### ⚪") and first.endswith("1 case measured, 1 too noisy to judge")


def test_a_noisy_case_is_named_and_does_not_count_as_fine():
    store(net=STEADY, jumpy=JUMPY)
    first, _, note, *_ = tracker("report").out.splitlines()
    assert "1 too noisy to judge, and none of the others got worse; a slowdown of 2.2%" in first
    assert note.startswith("⚪ Too noisy to judge: jumpy (it takes 381% to show in latency)")
    _, worst, best = tracker("sensitivity").out.splitlines()
    assert worst.split()[1] == "jumpy" and worst.endswith("more trials (too noisy to judge)")
    assert best.split()[1] == "net"
    store_night(night(20), sha(20), {"net": 100, "jumpy": 181})
    first, _, note, *_ = tracker("report").out.splitlines()
    assert first.startswith("### 🟡") and "jumpy (latency is 77% worse" in note
    assert "噪声过大" in tracker("report", "--lang", "zh").out


def test_a_night_of_noisy_cases_alone_is_not_green_unless_their_floor_is_as_wide():
    store(jumpy=[100 + (each - 100) / 4 for each in JUMPY])
    assert tracker("report").out.startswith("### ⚪")
    write("tracker.yaml", "case_floors: {jumpy: {latency: {relative: 0.5}}}")
    assert tracker("report").out.startswith("### 🟢")


def test_a_new_case_needs_more_nights_and_a_mistyped_one_is_an_error():
    assert "holds no results" in tracker("sensitivity", code=2).err
    store(net=[100])
    assert [(row["detects"], row["remedy"]) for row in listed().values()] == [(None, "nights")]
    assert "net" in tracker("sensitivity", "--only", "nett", code=2).err


@pytest.mark.parametrize(
    ("trials", "expected"),
    [
        ([[70, 100, 130]], "timing"),
        ([[100, 100.1, 99.9]], "trials"),
        ([[90, 90], [100, 100], [110, 110]], "trials"),
        ([[100, 100], [100.1, 100.1], [99.9, 99.9]], "machine"),
    ],
)
def test_the_remedy_goes_by_where_the_noise_comes_from(trials, expected):
    assert remedy(Sensitivity(None, detects=0.25, floor=0.02, noise=0.05), 20, [trials] * 5) == expected


def test_the_remedy_reads_the_samples_that_nights_stored():
    light_suite('for each in (0.7, 1, 1.3): report("latency", each * float(open("level").read()))')
    for number, level in enumerate([100, 108, 95, 104, 92, 106, 97, 103]):
        write("level", str(level))
        tracker("nightly", "--suite", "suite.yaml", "--date", night(number), "--budget-s", "0")
    assert [row["remedy"] for row in listed().values()] == ["timing"]
