"""From a culprit to its hunks and their patch, with real repositories and processes."""

import json
import subprocess
import venv
from pathlib import Path

import pytest

from helpers import Repo, light_suite, tracker, write
from tracker.config.settings import load
from tracker.history import History
from tracker.investigate import runner
from tracker.investigate import trials as trial_log
from tracker.measure.revisions import checkout

WORK = """
sys.path.insert(0, os.getcwd())
open(HOME + "/trials", "a").write(".")
import model
report("latency", model.cost)
report("memory", model.memory)
"""


def model(**lines):
    """A file with eight places, which lie far enough apart to be hunks of their own. `at3` is on line 19."""
    places = [f"{lines.get(f'at{n}', f'a{n} = 0')}\n# {n}\n# {n}\n# {n}\n# {n}\n" for n in range(8)]
    return "# The model\ncost = 10\nmemory = 1000\n" + "".join(places)


class Team(Repo):
    def __init__(self, files=(), suite="", **settings):
        super().__init__("project")
        venv.create("bare", symlinks=True)
        work = WORK.replace("HOME", repr(str(Path.cwd())))
        light_suite(work, suite, folder="project", metrics="[latency, memory]")
        own = {"repo": "project", "suites": "project/suite.yaml", "python": f"{Path.cwd()}/bare/bin/python"}
        write("tracker.yaml", json.dumps(own | settings))
        self.day = 0
        self.commit(files={"model.py": model(), **dict(files)})

    def night(self, *flags):
        self.day += 1
        return tracker("nightly", "--date", f"2026-03-{self.day:02}", *flags)

    def settle(self):
        for _ in range(3):
            self.commit()
            self.night()
        return self

    def apply(self, patch):
        subprocess.run(["git", "apply"], cwd=self.path, input=patch.text, text=True, check=True)


def finding():
    with History.open(load()) as history:
        return history.incidents()[-1].finding


def places():
    return [(hunk.path, hunk.line, hunk.lines) for hunk in finding().narrowed.hunks]


def trials():
    return Path("trials").stat().st_size


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_hunk_is_named_and_its_patch_follows_the_tip_and_the_clone_is_never_touched():
    team = Team({"README.md": "Old"}).settle()
    edits = {"at0": "import math", "at1": "a1 = 1", "at3": "cost += math.floor(5.5)", "at6": "a6 = 0  # why"}
    culprit = team.commit("Tidy up", {"model.py": model(**edits), "README.md": "New"})
    tip = team.commit(files={"model.py": "# Moved down\n" + model(**edits)})
    write("project/notes.txt", "mine")
    write("project/README.md", "edited")
    before = files_of("project")
    team.night()
    assert files_of("project") == before
    narrowed, patch = finding().narrowed, finding().patch
    assert (narrowed.commit, narrowed.of_hunks, narrowed.share, narrowed.obstacle) == (culprit, 3, 1, "")
    assert places() == [("model.py", 19, 1)] and 0 < narrowed.trials <= 10 and not narrowed.made
    assert narrowed.hunks[0].diff == "-a3 = 0\n+cost += math.floor(5.5)"
    assert (patch.tip, patch.before, patch.after) == (tip, 15, 10)

    team.commit()
    made = trials()
    team.night()
    assert trials() == made + 1 and finding().patch == patch

    tip = team.commit(files={"model.py": model(**edits).replace("# 3\n# 3\n# 3\n", "# 3\n# 3\n# three\n")})
    team.night()
    assert finding().patch.tip == tip
    team.apply(finding().patch)
    assert "a3 = 0" in Path("project/model.py").read_text()

    team.commit(files={"model.py": model(**edits | {"at3": "cost += 5"})})
    team.night()
    assert finding().patch is None and finding().narrowed.patch.outcome == "conflicts"


def test_a_merge_is_searched_as_its_commits_would_have_landed():
    team = Team().settle()
    team.git("checkout", "-qb", "feature")
    team.commit("One", {"model.py": model(at1="a1 = 1")})
    write("project/model.py", model(at1="a1 = 1", at3="memory *= 2", at5="a5 = 1"))
    team.git("commit", "-qam", "Keep more", "--author", "Dev <dev@example.invalid>")
    guilty = team.git("rev-parse", "HEAD")
    team.commit("Three", {"other.py": "x = 1"})
    team.git("checkout", "-q", "main")
    team.commit(files={"model.py": "# Two lines\n# more\n" + model()})
    team.git("merge", "-q", "--no-ff", "-m", "Merge", "feature")
    team.night()
    narrowed = finding().narrowed
    assert finding().culprits[0].sha == team.git("rev-parse", "HEAD")
    assert (narrowed.commit, narrowed.subject, narrowed.author) == (guilty, "Keep more", "Dev")
    assert places() == [("model.py", 19, 1)] and (finding().patch.before, finding().patch.after) == (
        2000,
        1000,
    )


def test_a_pull_that_made_main_the_second_parent_stops_no_search():
    team = Team().settle()
    team.git("checkout", "-qb", "mine", "main~2")
    guilty = team.commit("Mine", {"model.py": model(at3="cost = 15")})
    team.git("merge", "-q", "--no-edit", "main")
    team.git("checkout", "-qB", "main")
    team.commit()
    team.night()
    assert finding().culprits[0].sha == team.git("rev-parse", "HEAD^")
    assert (finding().narrowed.commit, finding().narrowed.trials) == (guilty, 0)
    assert finding().patch.after == 10


@pytest.mark.parametrize("is_in_the_clone", [True, False])
def test_a_bump_is_searched_in_the_submodules_history(is_in_the_clone):
    library = Repo("library")
    library.commit(files={"core.py": model()})
    team = Team({"model.py": "from vendor.core import cost, memory"})
    team.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "vendor")
    team.settle()
    library.commit(files={"core.py": model(at0="a0 = 1")})
    guilty = library.commit("Slow", {"core.py": model(at0="a0 = 1", at3="cost = 15", at5="a5 = 1")})
    library.commit(files={"more.py": ""})
    team.git("-C", "vendor", "pull", "-q")
    team.commit("Bump")
    if not is_in_the_clone:
        team.git("submodule", "deinit", "-q", "vendor")
    team.night()
    narrowed = finding().narrowed
    assert (narrowed.commit, narrowed.submodule, narrowed.patch) == (guilty, "vendor", None)
    assert places() == [("vendor/core.py", 19, 1)]


def test_a_failure_is_not_blamed_on_a_hunk_that_fails_in_another_way_by_itself():
    team = Team({"parts.py": "def one(): pass", "model.py": model(at0="import parts", at1="parts.one()")})
    team.settle()
    broken = model(at0="import parts", at1="parts.two()", at3="raise ValueError('no')", at5="a5 = 1")
    team.commit(files={"parts.py": "def two(): pass", "model.py": broken})
    team.night()
    assert places() == [("model.py", 19, 1)] and finding().patch.before is None


def test_a_document_that_the_case_reads_is_named_and_not_the_only_hunk_of_code():
    reads = "cost = len(open('corpus.md').read())"
    team = Team({"corpus.md": "x" * 10, "model.py": model(at0=reads)}).settle()
    team.commit(files={"corpus.md": "x" * 15, "model.py": model(at0=reads, at3="a3 = 1")})
    team.night()
    assert places() == [("corpus.md", 1, 1)]


@pytest.mark.parametrize(("later", "outcome"), [("cost = 15", "no_gain"), ("assert cost > 10", "fails")])
def test_a_patch_that_does_not_help_at_the_tip_is_not_offered(later, outcome):
    team = Team().settle()
    team.commit(files={"model.py": model(at3="cost = 15")})
    team.commit(files={"model.py": model(at3="cost = 15", at7=later)})
    team.night()
    assert finding().narrowed.patch.outcome == outcome and finding().patch is None


def stop_at_trial(monkeypatch, number, error):
    measure, seen = runner.CommitRunner.measure, []

    def stopping(*args, **options):
        seen.append(1)
        if len(seen) == number:
            raise error
        return measure(*args, **options)

    monkeypatch.setattr(runner.CommitRunner, "measure", stopping)


def test_a_search_for_hunks_goes_on_the_next_night_and_builds_only_what_changed(monkeypatch):
    monkeypatch.setattr(checkout, "QUICK_BUILD_S", -1)
    built = Path.cwd() / "built"
    rule = f"%.out: %.src\n\t{Path.cwd()}/bare/bin/python $<\n\tcp $< $@\n\techo $@ >> {built}\n"
    files = {
        "a.src": model(at0="globals()['a'] = 0", at5="c = eval('a')"),
        "b.src": "",
        "model.py": "exec(open('a.out').read())",
    }
    team = Team({"Makefile": f"all: a.out b.out\n{rule}", **files}, build="make").settle()
    renamed = {"at0": "globals()['b'] = 0", "at5": "c = eval('b')"}  # Neither builds without the other.
    team.commit(files={"a.src": model(**renamed, at3="cost = 15", at7="a7 = 1")})
    make = trial_log.TrialLog.trial

    def until_the_third(log, *args):
        if (narrowed := finding() and finding().narrowed) and narrowed.trials == 3:
            raise runner.OutOfBudget
        make(log, *args)

    with monkeypatch.context() as patched:
        patched.setattr(trial_log.TrialLog, "trial", until_the_third)
        team.night()
    narrowed, made = finding().narrowed, trials()
    assert (narrowed.obstacle, narrowed.trials, narrowed.hunks) == ("budget", 3, ())
    assert any(each.value is None for each in narrowed.made)
    assert built.read_text().split().count("b.out") == 4  # once for each commit
    team.night()
    assert places() == [("a.src", 19, 1)] and finding().narrowed.obstacle == "" and finding().patch
    assert trials() - made <= 1 + finding().narrowed.trials - 3


def test_with_no_repo_a_commit_of_the_suites_is_narrowed():
    team = Team()
    write(
        "tracker.yaml",
        json.dumps({"suites": "project/suite.yaml", "python": f"{Path.cwd()}/bare/bin/python"}),
    )
    [packages] = Path("bare").glob("lib/*/site-packages")
    write(packages / "torch/__init__.py", "from . import version\n__version__ = version.__version__")
    write(packages / "torch/version.py", f"__version__ = '2.11.0'\ngit_version = '{'a' * 40}'\ncuda = None")
    team.settle()
    team.commit(files={"model.py": model(at1="a1 = 1", at3="cost = 15")})
    team.night()
    assert places() == [("model.py", 19, 1)] and finding().patch.after == 10


def test_a_search_by_hand_that_was_stopped_goes_on(monkeypatch):
    team = Team()
    team.commit(files={"model.py": model(at3="cost = 15")})
    words = ("bisect", "--metric", "latency", "--good", "HEAD^", "--bad", "HEAD")
    assert "culprit" in tracker(*words).out
    whole = trials()
    stop_at_trial(monkeypatch, 9, runner.OutOfBudget)
    assert "inconclusive" in tracker(*words).out
    assert "culprit" in tracker(*words).out and trials() == 2 * whole
    assert not any((load().cache / "searches").iterdir())
