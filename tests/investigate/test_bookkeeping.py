"""A new parameter, statistic, host or branch name hides no regression, and chance names no commit."""

import platform
from dataclasses import replace

import pytest

from helpers import exported, tracker, write
from histories import incidents, percent, regressions
from teams import Team, only_incident
from tracker.jobs import parts
from tracker.measure import machine
from tracker.measure.launchers.local import Local

SCRIPT = "for times in (1, 1, 1, 1, 1.6): print('took', times * float(open('ms').read()))"


def team_with(**settings):
    return Team({"train.py": SCRIPT, "ms": "100"}, **settings)


def edited(team, old, new):
    return {"suite.yaml": (team.path / "suite.yaml").read_text().replace(old, new)}


def test_an_open_regression_outlives_a_new_parameter_and_then_recovers():
    team = team_with()
    team.quiet_nights()
    culprit = team.slow_down({"ms": "150"})
    team.night()
    team.commit(files=edited(team, "case: net", "case: net\nparams: {log_every: 10}"))
    text = team.night()
    assert "🔴 +50%" in text and "baseline lost" not in text
    assert (only_incident()["state"], only_incident()["culprit"]) == ("open", culprit)
    team.commit(files={"ms": "100"})
    team.night()
    assert only_incident()["state"] == "recovered"


def test_two_statistics_are_never_compared_and_a_change_of_them_hides_nothing():
    team = team_with()
    team.quiet_nights()
    team.commit(files=edited(team, "latency: {", "latency: {stat: p99, "))
    assert "nothing got worse" in team.night()
    team.commit(files=edited(team, "stat: p99", "stat: mean"))
    culprit = team.slow_down({"ms": "130"})
    team.night()
    assert (only_incident()["culprit"], round(percent(only_incident()))) == (culprit, 30)


def on_host(monkeypatch, **fields):
    monkeypatch.setattr(parts, "Local", lambda: Local(replace(machine.this_machine(), **fields)))


def test_new_hardware_hides_no_regression_of_the_same_night(monkeypatch):
    team = team_with()
    team.quiet_nights()
    on_host(monkeypatch, cpu="A newer one")
    culprit = team.slow_down({"ms": "150"})
    team.night()
    assert only_incident()["culprit"] == culprit


def test_a_host_with_a_new_name_each_night_keeps_its_history(monkeypatch):
    team = team_with()
    for number, ms in enumerate([100, 100, 100, 150]):
        on_host(monkeypatch, name=f"pod-{number}")
        last = team.commit(files={"ms": str(ms), "notes": str(number)})
        team.night()
    assert only_incident()["culprit"] == last and {row["testbed"] for row in exported()} == {"pod-0"}


def test_a_second_machine_of_the_same_kind_is_a_testbed_of_its_own_only_if_it_is_named(monkeypatch):
    team = team_with()
    team.night()
    team.night()
    on_host(monkeypatch, name="other")
    team.night()
    assert {row["testbed"] for row in exported()} == {platform.node()}
    monkeypatch.setenv("TRACKER_TESTBED", "other")
    team.night()
    assert {row["testbed"] for row in exported()} == {platform.node(), "other"}


def test_a_renamed_default_branch_goes_on_in_a_clone_that_still_has_the_old_name():
    team = team_with(repo="run", suites="run/suite.yaml")
    team.git("branch", "-m", "master")
    team.git("clone", "-q", ".", "../run")
    team.night()
    team.git("branch", "-m", "main")
    team.commit()
    team.git("-C", "../run", "fetch", "-q", "--prune")
    team.git("-C", "../run", "checkout", "-qB", "main", "origin/main")
    team.night()
    assert [(row["branch"], row["tracked"]) for row in exported()] == [("master", True), ("main", True)]


def test_earlier_incidents_do_not_blind_a_young_series():
    team = team_with()
    for ms in (10.9, 10.6, 10.8, 54, 10.2, 18.3):
        team.commit(files={"ms": str(ms)})
        team.night()
    tracker("accept", "2", "--note", "Meant")
    for ms in (18.6, 37):
        last = team.commit(files={"ms": str(ms)})
        team.night()
    assert [(each["culprit"], percent(each)) for each in regressions()] == [(last, pytest.approx(100, abs=3))]


DRAWS = """
import pathlib, sys
file = pathlib.Path(sys.argv[1])
first, *rest = file.read_text().split()
file.write_text(" ".join([*rest, first]))
print("took", first)
"""


@pytest.mark.parametrize(("afterwards", "is_named"), [("100 130.1 100.1", False), ("130.1 130 130.2", True)])
def test_a_second_mode_names_a_commit_only_if_it_has_become_the_rule(tmp_path, afterwards, is_named):
    draws = tmp_path / "draws"
    team = Team({"train.py": DRAWS}, ("{python}", "train.py", str(draws)))
    for ms in (100, 130, 100.1, 100, 99.9, 100, 130.1, 100, 100.1, 100, 99.9, 100):
        write(draws, str(ms))
        team.commit()
        team.night("--budget-s", "0")
    # The night's own trial, and then three pairs in which the new commit is slow by chance.
    write(draws, "130.1 130 100 100.1 130.1 130.2 99.9 " + f"{afterwards} " * 4 + "130 100 100 130 " * 9)
    team.commit()
    team.night()
    assert (incidents()[-1]["state"], incidents()[-1]["cause"]) == (
        ("open", "code") if is_named else ("suspected", None)
    )
