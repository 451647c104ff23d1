"""The stored form of a finding, and the trials that one series gets from it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from helpers import ROOT
from tracker.domain.findings import (
    Confirmation,
    Culprit,
    Culprits,
    Ends,
    Finding,
    NoChange,
    Operator,
    PackageSearch,
    Profiles,
    Range,
    SearchTrial,
    Sought,
    TriedCommit,
    Unsettled,
    Variant,
)
from tracker.domain.metrics import BUILT_IN
from tracker.domain.packages import PackageChange
from tracker.domain.work import CountChange, Explanation
from tracker.store import findings
from tracker.text import codec

BETA = PackageChange("beta", "1.0", "2.0")
CULPRIT = Culprit("c2", "c1", "Sort twice", 10, 14, ("bench.py",), "Someone")
WHOLE = Finding(
    ends=Ends("c0", "c3", widened=True, suites_url="", has_untried_edits=True),
    sought=Sought("net", "latency", is_gain=True, is_output=True),
    confirmation=Confirmation("code", machine_too=True, flaky=("a",), alike=("b",), apart=("c",)),
    search=Culprits((CULPRIT,), (CountChange("net", "kernels", 1, 2),), Range("c2", "c3")),
    packages=PackageSearch((BETA,), ("beta",), (BETA,), "why"),
    profiles=Profiles(("trace.json",), (Explanation("host_waits"),), (Operator("sort", 1, 5),)),
    trials=(
        SearchTrial("b", Variant("c2"), "cross_check", 14, "", "latency", "ms", {"kernels": 2}, "d1"),
        SearchTrial("net", Variant("c2").with_packages({}), "confirm", 14),
        SearchTrial("net", Variant("c2").with_packages({"beta": "1.0", "new": None}), "confirm", None, "no"),
    ),
    commits=(TriedCommit("c2", 2, "Sort twice"),),
    obstacle="noisy",
    is_final=True,
    settled_on=date(2026, 3, 4),
    fix=Finding(Ends("c4", "c5"), search=NoChange()),
)


@pytest.mark.parametrize(
    "search",
    [WHOLE.search, None, NoChange(), Unsettled(), Unsettled(Range("c0", "c2"), goes_on=True)],
)
def test_every_kind_of_answer_comes_back_as_it_was_stored(search):
    finding = replace(WHOLE, search=search)
    assert findings.from_text(findings.as_text(finding)) == finding


def test_the_stored_names_stay_and_other_packages_are_kept_apart_from_the_commits_trials():
    stored = json.loads(findings.as_text(WHOLE))
    assert [each["stage"] for each in stored["trials"]] == ["vouch"]
    assert [each["sha"] for each in stored["packages"]["trials"]] == ["c2", "c2"]


@pytest.mark.parametrize("release", ["adb0d69", "1962942"])
def test_a_releases_findings_lose_nothing_on_the_way_in_and_out(release):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript((ROOT / "tests/releases" / release / "tracker.sql").read_text())
        contents = [json.loads(text) for (text,) in connection.execute("SELECT content FROM finding")]
    stored = [codec.decode(findings.StoredFinding, each.get("finding", each)) for each in contents]
    assert any(each.culprits for each in stored)
    assert [findings.to_stored(findings.from_stored(each)) for each in stored] == stored


def test_a_trial_that_was_named_after_its_packages_gets_its_commit():
    trial = {"case": "net", "sha": "0f1e2d3c4b5a6978", "stage": "confirm", "value": 10, "packages": "d1"}
    packages = {"moved": [], "candidates": [], "trials": [trial]}
    finding = findings.from_text(json.dumps({"outcome": "machine", "good": "c0", "packages": packages}))
    assert finding.trials == (SearchTrial("net", Variant("c0", swaps=()), "confirm", 10, packages="d1"),)
    assert finding.plain_trials == []


def test_a_series_gets_its_own_trials_in_its_own_unit():
    trials = [
        SearchTrial("net", Variant("c0"), "confirm", 0.5, metric="latency", unit="s"),
        SearchTrial("net", Variant("c0"), "confirm", 7),  # as the first release stored it
        SearchTrial("net", Variant("c0"), "confirm", 900, metric="memory", unit="MiB"),
        SearchTrial("other", Variant("c0"), "confirm", 3, metric="latency", unit="ms"),
    ]
    finding = Finding(sought=Sought("net", "latency"), trials=tuple(trials))
    assert [each.value for each in finding.trials_of("net", BUILT_IN["latency"])] == [500, 7]
    assert [each.value for each in finding.trials_of("net", BUILT_IN["memory"])] == [900]
