"""A reason keeps its key through exports and comments, and is text to those who read it."""

import json

import pytest

from helpers import exported, store_night, tracker, write
from tracker.domain import reasons
from tracker.text import placeholders

FEW_GPUS = reasons.say("few_gpus", wanted=8, found=1)
LOOKALIKE = reasons.quote("exit code 3")  # A workload's own words, which only look like the tracker's.


def stored(*flags):
    return {row["case"]: reasons.from_json(json.loads(row["reason_data"])) for row in exported(*flags)}


@pytest.mark.parametrize("key", reasons.ENGLISH)
def test_the_english_of_an_earlier_release_gives_its_key(key):
    reason = reasons.say(key, **dict.fromkeys(placeholders.names(reasons.ENGLISH[key]), 7))
    assert reasons.carried(str(reason), {}) == reason


@pytest.mark.parametrize("data", [{"key": "of_a_newer_tracker"}, {"key": "few_gpus"}, {"other": "field"}])
def test_a_reason_that_is_not_known_keeps_its_words(data):
    assert reasons.carried("some words", data) == reasons.quote("some words")


@pytest.mark.parametrize("command", [("export",), ("export", "--format", "jsonl"), ("report",)])
def test_keys_are_carried_and_no_words_are_parsed(command):
    store_night("2026-03-01", "a" * 40, {"big": ("skipped", FEW_GPUS), "own": ("failed", LOOKALIKE)})
    tracker("import", write("carried.txt", tracker(*command).out), "--db", "other.db")
    assert stored("--db", "other.db") == stored() == {"big": FEW_GPUS, "own": LOOKALIKE}


def test_to_a_users_template_a_reason_is_text():
    store_night("2026-03-01", "a" * 40, {"big": ("skipped", FEW_GPUS)})
    write(
        "own/comment.md.j2",
        "{% for each in day.runs[0].results if 'GPUs' in each.reason %}"
        "{{ each.reason[:7] | upper }}/{{ each.reason | tojson }}/{{ say.reason(each.reason) }}{% endfor %}",
    )
    write("tracker.yaml", "{templates: own, lang: zh}")
    cut, whole, translated = tracker("report").out.splitlines()[0].split("/")
    assert (cut, json.loads(whole)) == ("NEEDS 8", "needs 8 GPUs; this machine has 1")
    assert "8" in translated and "needs" not in translated
