"""What a report says about a case's input, and about what the case can show."""

import random
import re

from helpers import light_suite, store_night, tracker, write


def test_an_input_bound_case_is_marked():
    store_night(
        "2026-01-01",
        "a" * 7,
        {"fed": {"latency": 5, "input_wait": 1}, "starved": {"latency": 9, "input_wait": 30}},
    )
    report = tracker("report").out
    assert "| fed |" in report and "| starved ⏳ |" in report and "⏳ Input-bound" in report


def test_a_change_of_decoder_is_reported_though_nothing_got_slower():
    light_suite('emit(type="note", name="decoder", value=open("decoder").read()); report("latency", 5)')
    reports = []
    for day, decoder in enumerate(["torchvision 0.26", "torchcodec 1.0", "torchcodec 1.0"], 1):
        write("decoder", decoder)
        reports.append(tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-01-0{day}").out)
    sentence = "decoder changed from `torchvision 0.26` to `torchcodec 1.0`"
    assert [sentence in report for report in reports] == [False, True, False]


def test_history_gives_the_smallest_change_that_the_next_night_would_raise():
    noise = random.Random(0)
    for day in range(1, 21):
        store_night(
            f"2026-01-{day:02}", f"{day:07}", {"calm": 10.0, "over": (x := noise.gauss(10, 0.2)), "under": x}
        )
    calm, noisy, _ = map(float, re.findall(r"can detect: latency ([\d.]+)%", tracker("history", "*").out))
    assert 2 <= calm < 4 and 8 < noisy < 16
    store_night("2026-01-21", "f" * 7, {"over": 10 + 0.11 * noisy, "under": 10 + 0.09 * noisy})
    incidents = tracker("incidents").out
    assert "over" in incidents and "under" not in incidents
