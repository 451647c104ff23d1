"""Packages as suspects, with real pip, git and an index in a folder."""

import json
import platform
from pathlib import Path

import pytest

from helpers import Repo, light_suite, tracker, write
from projects import Project
from tracker.config.settings import load
from tracker.history import History
from tracker.investigate import runner
from wheels import Index, own_environment, pip

WORK = """
import alpha, beta, gamma
report("latency", float(open("level").read()) + alpha.COST + beta.COST + gamma.COST)
"""
BUILD = (
    "{host_python} -m venv --without-pip .venv; {host_python} -m pip --python {python} install -r needs.txt"
)


@pytest.fixture
def index(monkeypatch):
    index = Index(monkeypatch)
    for name in ("alpha", "beta", "gamma"):
        index.release(name, "1.0")
    return index


def project_with(needs="alpha\nbeta\ngamma", **settings):
    project = Project()
    light_suite(WORK, folder="project")
    project.grow(1, at1={"needs.txt": needs})
    project.settings(**settings or {"python": "{checkout}/.venv/bin/python", "build": BUILD})
    for _ in range(3):
        project.night()
    return project


def on_the_box(**settings):
    python = own_environment()
    pip(python, "install", "alpha", "beta", "gamma")
    return project_with(python=python, **settings), python


def incident():
    [found] = json.loads(tracker("incidents", "--format", "json").out)
    return found


def packages():
    return {each["name"]: (each["before"], each["after"], each["blamed"]) for each in incident()["packages"]}


def test_an_unpinned_release_among_several_is_named_and_no_commit_is(index):
    project = project_with()
    index.release("alpha", "2.0")
    index.release("gamma", "1.1")
    for version, cost in [("1.1", 0), ("1.2", 5), ("1.3", 5)]:
        index.release("beta", version, cost)
    project.shas.append(project.commit("Fix a typo in the README", {"README": "Hello"}))
    report = project.night()
    assert "The cause is a package, and no commit: `beta` `1.1` → `1.2`." in report
    assert "also changed: `alpha` `1.0` → `2.0` and `gamma` `1.0` → `1.1`." in report
    assert "Culprit" not in report and "did not change" not in report
    assert (incident()["cause"], incident()["culprit"]) == ("machine", None)
    assert packages() == {
        "alpha": ("1.0", "2.0", False),
        "beta": ("1.0", "1.3", True),
        "gamma": ("1.0", "1.1", False),
    }
    assert "原因在依赖包" in tracker("report", "--lang", "zh").out


@pytest.mark.slow
def test_a_slower_package_does_not_pass_for_a_slower_host_of_a_pool(index, monkeypatch):
    _, python = on_the_box()
    index.release("alpha", "2.0", cost=1)
    pip(python, "install", "-U", "alpha")
    monkeypatch.setattr(platform.uname_result, "node", "another")
    assert "is measured on this one too" in tracker("nightly", "--date", "2026-03-04").err
    assert packages() == {"alpha": ("1.0", "2.0", True)}


@pytest.mark.slow
def test_a_search_for_a_package_goes_on_from_its_trials_unless_the_packages_have_moved(index, monkeypatch):
    _, python = on_the_box()
    index.release("alpha", "2.0", cost=5)
    pip(python, "install", "-U", "alpha")
    swapped, measure = [], runner.CommitRunner.measure

    def four_at_a_time(self, variant, *args, **options):
        if not variant.is_plain:
            if len(swapped) == 4:
                raise runner.OutOfBudget
            swapped.append(variant)
        return measure(self, variant, *args, **options)

    def kept_after(*command):
        swapped.clear()
        tracker(*command)
        with History.read(load()) as history:
            finding = history.incident(1).finding
        return len(finding.trials) - len(finding.plain_trials)

    monkeypatch.setattr(runner.CommitRunner, "measure", four_at_a_time)
    assert kept_after("nightly", "--date", "2026-03-04") == 4
    assert kept_after("bisect", "1") == 8
    index.release("gamma", "2.0")
    pip(python, "install", "-U", "gamma")
    assert kept_after("bisect", "1") == 4
    monkeypatch.setattr(runner.CommitRunner, "measure", measure)
    assert "no commit: alpha 1.0 → 2.0" in tracker("bisect", "1").out


@pytest.mark.slow
def test_a_pinned_bump_blames_its_commit_and_names_the_package(index):
    project = project_with("alpha==1.0\nbeta==1.0\ngamma")
    index.release("alpha", "2.0")
    index.release("beta", "2.0", cost=5)
    index.release("gamma", "2.0")
    project.grow(3, at3={"needs.txt": "alpha==2.0\nbeta==2.0\ngamma"})
    assert "It moved the package that is the cause: `beta` `1.0` → `2.0`." in project.night()
    assert (incident()["cause"], incident()["culprit"]) == ("code", project.shas[3])
    assert [name for name, (_, _, blamed) in packages().items() if blamed] == ["beta"]
    shown = tracker("compare", project.shas[2], project.shas[3], "--measure").out
    assert shown.startswith("The two commits have different packages: alpha 1.0 → 2.0 and beta 1.0 → 2.0.")


@pytest.mark.slow
def test_a_build_that_was_cached_in_the_middle_of_a_range_makes_no_culprit(index):
    project = project_with()
    project.grow(4, at4={"level": "14"})
    tracker("compare", project.shas[2], project.shas[2], "--measure")
    index.release("beta", "2.0", cost=4)
    found = json.loads(tracker("bisect", "--good", project.shas[1], "--bad", "main", "--format", "json").out)
    assert found["culprits"] == [project.shas[4]] and not any(each["blamed"] for each in found["packages"])


@pytest.mark.slow
def test_an_upgrade_of_the_box_is_searched_and_its_environment_is_left_alone(index):
    project, python = on_the_box()
    index.release("helper", "1.0")
    index.release("alpha", "2.0", cost=5, requires=["helper"])
    index.release("gamma", "2.0")
    pip(python, "install", "-U", "alpha", "gamma")
    files = {
        path: path.stat().st_mtime_ns for path in Path("box").rglob("*") if "__pycache__" not in str(path)
    }
    report = project.night()
    assert "no commit: `alpha` `1.0` → `2.0`" in report and "`helper` not installed → `1.0`" in report
    assert all(path.stat().st_mtime_ns == stamp for path, stamp in files.items() if path.is_file())
    assert pip(python, "freeze").split() == ["alpha==2.0", "beta==1.0", "gamma==2.0", "helper==1.0"]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["withdrawn", "switched off", "locked together"])
def test_packages_that_cannot_be_told_apart_are_listed_and_none_is_blamed(index, how):
    project, python = on_the_box(bisect_packages=how != "switched off")
    is_locked = how == "locked together"
    index.release("alpha", "2.0", cost=5, requires=["beta==2.0"] * is_locked)
    index.release("beta", "2.0", requires=["alpha==2.0"] * is_locked)
    pip(python, "install", "-U", "alpha", "beta")
    if how == "withdrawn":
        index.withdraw("alpha", "1.0")
    report = project.night()
    assert "but none is blamed: `alpha` `1.0` → `2.0`" in report and "libraries did not change" not in report
    assert ("pip could not get it" in report) == (how == "withdrawn")
    assert packages() == {"alpha": ("1.0", "2.0", False), "beta": ("1.0", "2.0", False)}


@pytest.mark.slow
def test_a_package_that_moved_on_the_night_of_a_slow_commit_is_not_blamed(index):
    project, python = on_the_box()
    index.release("alpha", "2.0")
    pip(python, "install", "-U", "alpha")
    project.grow(3, at3={"level": "15"})
    assert "Packages that also changed: `alpha`" in project.night()
    assert (incident()["culprit"], packages()) == (project.shas[3], {"alpha": ("1.0", "2.0", False)})


@pytest.mark.slow
def test_nightly_wheels_are_bisected_to_a_day_and_linked_to_main(index, monkeypatch):
    upstream, on_main = Repo("upstream"), [f"{day:x}b" * 20 for day in range(8)]
    upstream.git("config", "uploadpack.allowAnySHA1InWant", "true")
    url = "https://git.example.invalid/pytorch/pytorch"
    monkeypatch.setenv(
        "GIT_CONFIG_GLOBAL", str(write("gitconfig", f'[url "{upstream.path}"]\ninsteadOf = {url}').resolve())
    )
    versions = [f"2.14.0.dev2026030{day + 1}+cpu" for day in range(8)]
    for day, version in enumerate(versions):
        sha = upstream.commit(f"2026-03-0{day + 1} nightly release ({on_main[day]})")
        source = f"__version__ = '{version}'\ngit_version = '{sha}'\ncuda = None\n"
        index.release("torch", version, cost=5 * (day >= 5), files={"torch/version.py": source})
    python = own_environment()
    light_suite('import torch; report("latency", 10 + torch.COST)')
    write("tracker.yaml", json.dumps({"suites": "suite.yaml", "python": python, "repo_url": url}))
    pip(python, "install", f"torch=={versions[0]}")
    for day in (1, 2, 3):
        tracker("nightly", "--date", f"2026-03-0{day}")
    pip(python, "install", f"torch=={versions[7]}")
    suspected = tracker("nightly", "--date", "2026-03-08", "--budget-s", "0").out
    assert f"{url}/compare/{on_main[0]}...{on_main[7]}" in suspected
    tracker("bisect", "1")
    report = tracker("report").out
    assert f"`torch {versions[5]}`" in report and f"{url}/compare/{on_main[4]}...{on_main[5]}" in report
    assert f"tracker compare {versions[4]} {versions[5]} --measure" in report
    assert "slower" in tracker("compare", versions[4], versions[5], "--measure").out
    assert pip(python, "freeze").split() == [f"torch=={versions[7]}"]
