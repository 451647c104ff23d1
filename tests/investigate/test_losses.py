"""A curve of the loss over the nights. The script prints it, and needs no torch."""

import json
import sqlite3
from pathlib import Path

import pytest

from helpers import exported, slow, tracker, write
from histories import incidents, night, sha
from teams import Team, only_incident
from tracker.config.settings import load
from tracker.jobs import prune

TRAIN = """
import os, random
import model
with open(os.environ["LAUNCHES"], "a+") as file:
    chance = random.Random(file.tell())
    file.write(".")
for step in range(1, 21):
    print("took 5, loss", 4 / step**0.3 * model.scale(step) * chance.gauss(1, model.NOISE))
"""
CALM = ("### 🟢", "### ⚪")  # On the second night, the case's time has too few points to be judged.
MODEL = """
NOISE = {noise}
#
#
def scale(step):
    return {scale}
"""


def model(scale="1", noise=0):
    return {"model.py": MODEL.format(scale=scale, noise=noise)}


@pytest.fixture
def team(monkeypatch):
    def make(noise=0, loss="", **settings):
        monkeypatch.setenv("LAUNCHES", str(write("launches", "").resolve()))
        found = Team({"train.py": TRAIN, **model(noise=noise)}, **settings)
        suite = (found.path / "suite.yaml").read_text()
        metrics = f"}}, loss: {{pattern: 'loss (\\S+)', stat: last{loss}}}}}"
        found.commit(files={"suite.yaml": suite.replace("}}", metrics)})
        found.night()
        return found

    return make


def launches():
    return len(Path("launches").read_text())


def told():
    return [(each["kind"], each["state"]) for each in incidents() if each["state"] != "dismissed"]


def test_a_lower_loss_is_an_incident_with_its_commit_and_lines_until_it_is_accepted(team):
    project = team()
    assert project.night().startswith("### ⚪") and told() == [] and launches() == 2  # It has a time too.
    culprit = [project.commit(files=model("0.01 if step > 6 else 1") if n == 9 else None) for n in range(15)][
        9
    ]
    report = project.night()
    assert report.startswith("### 🔴") and "Improved" not in report
    assert "**The loss of net changed: 1.63 → 0.0163 after 20 steps.**" in report
    assert "It parts at step 7." in report and report.count("  line [") == 2 and "🔴 -99% Loss" in report
    found = only_incident()
    assert found["culprit"] == culprit and found["narrowed"]["hunks"][0]["path"] == "model.py"
    assert (found["diverges"]["step"], found["diverges"]["module"]) == (7, None)
    tried = [trial["sha"] for trial in found["search"]["trials"]]
    assert len(tried) <= 2 + 4 + 2 and "+    return 1" in tracker("patch", 1).out
    assert project.night().startswith("### 🟠") and "incident 1 is open" in tracker("check", code=1).out
    assert "worse" in tracker("compare", found["good_commit"], found["bad_commit"]).out
    tracker("accept", 1, "--note", "meant")
    assert project.night().startswith("### 🟢") and told() == [("regression", "accepted")]
    tracker("check")


def test_a_revert_ends_it_and_gets_the_credit_also_after_a_change_of_rounding(team):
    project = team()
    project.commit(files=model("1.1"))
    project.night()
    project.commit(files=model("1.1 + 1e-7"))
    project.night()
    fix = project.slow_down(model("1 + 1e-7"))
    report = project.night()
    assert report.startswith("### 🟢") and f"Recovered: net (incident 1). Thanks to `{fix[:7]}`" in report
    assert told() == [("regression", "recovered"), ("rounding", "accepted")]


def test_two_faults_in_one_night_are_both_named(team):
    project = team()
    late = project.slow_down(model("1.2 if step > 15 else 1"))
    early = project.slow_down(model("1.2 if step > 15 else 1.1"))
    project.night()
    assert sorted(only_incident()["search"]["culprits"]) == sorted([late, early])


def test_other_rounding_is_one_line_and_such_moves_cannot_add_up_unseen(team):
    project = team()
    first = project.slow_down(model("1.0004"))
    report = project.night()
    [line] = (each for each in report.splitlines() if "rounding" in each)
    assert report.startswith(CALM) and "0.04%" in line and f"It came with `{first[:7]}`" in line
    tracker("check", "--fail-on", "regression", "--fail-on", "suspected", "--fail-on", "output")
    assert "rounding" not in project.night()
    for scale in ("1.0008", "1.0012"):
        project.commit(files=model(scale))
        report = project.night()
    assert told() == [("rounding", "accepted"), ("rounding", "accepted"), ("regression", "open")]
    assert "1.6284 → 1.6303" in report and "have added up" in report and incidents()[-1]["culprit"] is None


def test_a_floor_makes_a_difference_rounding(team):
    project = team(loss=", floor: {relative: 0.05}")
    project.commit(files=model("1.03"))
    assert project.night().startswith(CALM) and told() == [("rounding", "accepted")]


@pytest.mark.parametrize("noise", [1e-3, slow(1e-6)])
def test_what_reruns_differ_by_is_learnt_and_a_fault_beyond_it_is_found(team, noise):
    project = team(noise)
    for _ in range(5):
        project.commit()
        report = project.night()
        assert report.startswith(CALM) and "loss of net" not in report and "did not repeat" not in report
    assert launches() == 6 + 3 and told() == []
    culprit = project.slow_down(model("1.2", noise))
    project.night()
    assert told() == [("regression", "open")] and incidents()[-1]["culprit"] == culprit


def test_a_fault_that_makes_the_training_chaotic_does_not_excuse_itself(team):
    project = team(1e-5)
    project.night()
    culprit = project.slow_down(model("1.01", noise=0.05))
    assert "changed" in tracker("compare", f"{culprit}~", culprit, "--measure").out
    assert "It parts at step 1." in project.night()
    assert told() == [("regression", "open")] and incidents()[-1]["culprit"] == culprit
    tracker("accept", incidents()[-1]["id"], "--note", "meant")
    for _ in range(3):
        project.commit()
        report = project.night()
        assert report.startswith(CALM) and told() == [("regression", "accepted")]
    assert "not repeatable" in report


@pytest.mark.parametrize("noise", [0, 1e-5])
@pytest.mark.parametrize("later", ["1.01", "1.5"])
def test_the_chaos_that_a_fault_has_made_is_not_blamed_on_the_commits_after_it(team, noise, later):
    project = team(noise)
    project.night()
    culprits = [project.slow_down(model("1.01", noise=0.02))]
    if later != "1.01":
        culprits.append(project.slow_down(model(later, noise=0.02)))
    project.night()
    assert incidents()[-1]["search"]["culprits"] == culprits
    for _ in range(3):
        project.commit()
        assert project.night().startswith("### 🟠") and told() == [("regression", "open")]


def test_a_late_fault_parts_where_it_does_whatever_else_its_commit_rounds_otherwise(team):
    project = team()
    text = "NOISE = 0\nOTHER = {}\n#\ndef scale(step):\n    return OTHER * {}\n"
    project.commit(files={"model.py": text.format("1", "1")})
    project.night()
    project.commit(files={"model.py": text.format("1 + 1e-7", "(1.2 if step > 15 else 1)")})
    assert "It parts at step 16." in project.night()


def test_an_unrepeatable_curve_is_said_to_be_so_and_judged_by_its_level(team):
    project = team(0.03)
    for _ in range(4):
        project.commit()
        report = project.night()
        assert report.startswith(CALM) and "not repeatable" in report and "from the first step" in report
    culprit = project.slow_down(model("0.85", 0.03))
    assert project.night().startswith("### 🔴") and incidents()[-1]["culprit"] == culprit


@pytest.mark.parametrize(("noise", "expected"), [(0, [("regression", "open")]), (0.05, [])])
def test_with_no_trials_a_second_night_decides(team, noise, expected):
    project = team(noise, search_budget_s=0)
    project.commit(files=model("1" if noise else "1.1", noise))
    assert project.night().startswith("### 🟡") and told() == [("regression", "suspected")]
    project.night()
    assert told() == expected and launches() == 3


def test_a_change_that_every_commit_now_shows_blames_none(team, monkeypatch):
    project = team()
    project.commit(files=model("float(__import__('os').environ.get('FACTOR', 1))"))
    project.night()
    project.commit()
    monkeypatch.setenv("FACTOR", "1.1")
    assert "now computes the same, so the machine is the cause" in project.night()
    assert (only_incident()["cause"], only_incident()["culprit"]) == ("machine", None)


def test_a_dismissed_change_that_goes_on_is_reported_again(team):
    project = team()
    project.commit(files=model("1.1"))
    project.night()
    tracker("dismiss", 1, "--note", "no")
    assert told() == []
    project.commit()
    project.night()
    assert told() == [("regression", "open")]


@pytest.mark.parametrize(
    ("scale", "word"), [("1 + 0", "identical"), ("1 + 1e-7", "rounding"), ("0.5", "changed")]
)
def test_a_comparison_covers_the_loss(team, scale, word, monkeypatch):
    project = team()
    project.commit(files=model(scale))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "comment.md")
    shown = tracker("compare", "HEAD~", "HEAD", "--measure").out
    [row] = (line for line in shown.splitlines() if line.split()[:2] == ["net", "loss"])
    assert row.endswith(word) and ("It parts at step 1." in shown) == (word == "changed")
    assert Path("comment.md").read_text().startswith("### 🔴" if word == "changed" else "### 🟢")


def test_a_range_is_searched_by_hand(team):
    project = team()
    culprit = project.slow_down(model("1.1 if step > 3 else 1"))
    said = tracker("bisect", "--only", "net", "--metric", "loss", "--good", "HEAD~3", "--bad", "HEAD").out
    assert f"{culprit}  changes the loss" in said and "It parts at step 4." in said


@pytest.mark.parametrize("through", ["export", "comments"])
def test_curves_and_an_open_change_come_back_into_a_new_database(team, through):
    project = team()
    project.commit(files=model("1.1"))
    reports = [project.night(), tracker("report", "--date", "2026-03-01").out]
    before = [row["curves"] for row in exported() if row["metric"] == "loss"]
    write("saved.txt", tracker("export").out if through == "export" else "\n".join(reports))
    Path(load().db).unlink()
    tracker("import", "saved.txt")
    assert [row["curves"] for row in exported() if row["metric"] == "loss"] == before
    assert len(json.loads(before[0])[0]) == 20 and told() == [("regression", "open")]
    project.commit(files=model("1"))
    project.night()
    assert told() == [("regression", "recovered")]


def test_prune_drops_old_curves_and_keeps_those_that_a_night_is_judged_by(team, monkeypatch):
    project = team()
    project.quiet_nights()
    monkeypatch.setattr(prune, "WINDOW_NIGHTS", 2)
    tracker("prune", "--keep-days", 1)
    with sqlite3.connect(load().db) as connection:
        assert connection.execute("SELECT curves != '' FROM result").fetchall() == [(0,), (0,), (1,), (1,)]
    project.commit(files=model("1.1"))
    assert "changed" in project.night() and told() == [("regression", "open")]


def imported_losses(values, name="loss"):
    rows = (f"{night(n)},{sha(n)},net,{value + n % 3 / 1000 * bool(value)}" for n, value in enumerate(values))
    tracker("import", write("history.csv", "\n".join([f"date,commit,case,{name}", *rows])))


@pytest.mark.parametrize(("low", "name"), [(0, "loss"), (-1, "train_loss"), (0.05, "eval/loss")])
def test_an_imported_loss_that_collapses_is_a_regression_and_its_return_is_none(low, name):
    imported_losses([3.1] * 12 + [low] * 5, name)
    assert told() == [("regression", "open")] and "is no improvement" in tracker("report").out
    assert "worse" in tracker("compare", sha(11), sha(12)).out
    tracker("check", code=1)
    imported_losses([3.1] * 12 + [low] * 5 + [3.1] * 6, name)
    assert told() == [("regression", "recovered")]
    tracker("check")
    # The steps of an imported series count towards its noise, so for a while the night cannot vouch for it.
    assert "1 too noisy to judge" in tracker("report").out.partition("\n")[0]


def test_an_imported_loss_that_falls_a_little_is_an_improvement():
    imported_losses([3.1] * 12 + [2.8] * 5)
    assert told() == [("improvement", "open")]


@pytest.mark.parametrize(("norm", "status"), [("NaN", "failed"), ("1e-6", "ok")])
def test_a_trainer_that_logs_a_loss_of_zero_for_nan_has_failed(norm, status):
    summary = '{"train_loss": 0.7, "train_runtime": 50, "train_samples_per_second": 24}'
    state = (
        f'{{"global_step": 9, "log_history": [{{"loss": 0.0, "grad_norm": {norm}, "step": 9}}, {summary}]}}'
    )
    tracker("import", write("state.json", state), "--commit", "a1")
    assert {row["status"] for row in exported()} == {status}
