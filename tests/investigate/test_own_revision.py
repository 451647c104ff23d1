"""A trial runs the revision that it claims, however the project is installed and built."""

import shutil
import sysconfig
from pathlib import Path

import pytest

from helpers import Repo, exported, outcomes, slow, tracker, write
from histories import incidents
from teams import Team, only_incident
from tracker.measure.revisions import checkout, uncommitted
from tracker.measure.revisions.shared_builds import is_shared
from tracker.measure.revisions.workspace import Recipe
from wheels import Index, pip

PROJECT = {
    "train.py": "import net.model\nprint('took', net.model.MS)",
    "pyproject.toml": "[project]\nname = 'net'",
    "src/net/__init__.py": "",
    "src/net/model.py": "MS = 100",
    ".gitignore": "_version.py\n*.so\n__pycache__",
}
SLOWER = {"src/net/model.py": "MS = 150.0"}
# As setuptools does where a folder on the path would expose too much.
FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, INIT) if name == "net" else None
sys.meta_path.append(Finder)
"""


def by_path(team):
    team.install("net", {"net.pth": str(team.path / "src")}, team.path, is_editable=True)


def by_finder(team):
    finder = FINDER.replace("INIT", repr(str(team.path / "src/net/__init__.py")))
    team.install(
        "net", {"net.pth": "import net_finder", "net_finder.py": finder}, team.path, is_editable=True
    )


def from_another_clone(team):
    team.git("clone", "-q", ".", "../other")
    team.install("net", {"net.pth": str(Path("other/src").resolve())}, "other", is_editable=True)


def as_a_copy(team):
    team.install("net", {"net/__init__.py": "", "net/model.py": "MS = 100"}, "/gone/with/the/image")


def compared(team, files, code=1):
    base, head = team.git("rev-parse", "HEAD"), team.commit(files=files)
    return tracker("compare", base, head, "--measure", "--fail-if-slower", code=code)


def test_a_night_names_the_culprit_under_an_editable_install():
    team = Team(PROJECT)
    by_path(team)
    team.quiet_nights()
    culprit = team.slow_down(SLOWER)
    team.night()
    assert only_incident()["culprit"] == culprit


@pytest.mark.parametrize("install", [by_path, by_finder, from_another_clone, as_a_copy])
def test_each_commit_imports_its_own_code(install):
    team = Team(PROJECT)
    install(team)
    assert "+50%" in compared(team, SLOWER).out


@pytest.mark.parametrize("script", ["{python} {root}/train.py", "cd {root} && {python} -u train.py"])
def test_a_script_in_the_working_tree_stands_for_the_commits(script):
    team = Team(
        {"train.py": "print('took 100')"}, ["sh", "-c", script.replace("{root}", f"{Path.cwd()}/repo")]
    )
    assert "+50%" in compared(team, {"train.py": "print('took 150')"}).out


def test_a_module_that_a_later_commit_adds_is_absent_and_a_generated_one_is_found():
    model = """
        from net import _version
        try:
            from net.checks import MS
        except ImportError:
            MS = 100
    """
    team = Team(PROJECT | {"src/net/model.py": model, "src/net/_version.py": ""})
    by_path(team)
    assert "+50%" in compared(team, {"src/net/checks.py": "MS = 150"}).out


def test_compiled_code_of_the_working_tree_is_refused():
    team = Team(PROJECT | {"src/net/__init__.py": "try:\n import net._fast\nexcept ImportError:\n pass"})
    write(team.path / f"src/net/_fast{sysconfig.get_config_var('EXT_SUFFIX')}", "")
    by_path(team)
    assert "not compiled from this commit; set `build`" in compared(team, SLOWER, code=2).err
    assert team.night().startswith("### 🔴") and "_fast" in outcomes()["net"][1]


@pytest.mark.parametrize("script", ["{python} -I train.py", "PYTHONPATH=/opt {python} train.py"])
def test_a_python_that_cannot_be_redirected_is_refused(script):
    team = Team(PROJECT, ["sh", "-c", script])
    by_path(team)
    assert f"it ran {team.path}/src/net/__init__.py in place of" in compared(team, SLOWER, code=2).err


def test_a_script_that_sets_the_path_to_its_own_code_is_not_refused():
    team = Team(PROJECT, ["sh", "-c", "PYTHONPATH=src {python} train.py"])
    by_path(team)
    assert "+50%" in compared(team, SLOWER).out


def test_the_pythons_own_sitecustomize_still_runs():
    team = Team({"train.py": "import sitecustomize, sys\nprint('took', sys.ms, sitecustomize.MS)"})
    write(team.site / "sitecustomize.py", "import sys\nsys.ms = MS = 7")
    team.night()
    assert outcomes() == {"net": ("ok", None)}


INSTALLED = {"train.py": "import os\nprint('took', open(os.environ['LIBRARY']).read())", "ms": "100"}


@pytest.mark.parametrize(
    ("build", "quick_s"),
    [
        ('cp ms "$LIBRARY"', 30),
        slow('test -e done || cp ms "$LIBRARY"; touch done', 30),
        ('printf "$LIBRARY: ms\\n\\tcp ms $LIBRARY" > rules; make -sf rules', 0),
    ],
)
def test_a_build_that_installs_outside_its_clone_is_run_again_for_each_commit(build, quick_s, monkeypatch):
    monkeypatch.setattr(checkout, "QUICK_BUILD_S", quick_s)
    team = Team(INSTALLED, build=build, env={"LIBRARY": str(Path("library").resolve())})
    team.quiet_nights()
    culprit = team.slow_down({"ms": "150"})
    team.night()
    assert only_incident()["culprit"] == culprit


def test_what_someone_installed_since_the_last_command_is_built_over():
    team = Team(INSTALLED, build='cp ms "$LIBRARY"', env={"LIBRARY": str(Path("library").resolve())})
    team.night()
    write("library", "150")
    team.night()
    assert [row["value"] for row in exported()] == [100, 100]


@pytest.mark.parametrize(
    ("build", "shared"),
    [
        (None, False),
        ("{host_python} -m venv .env\n{python} -m pip install -r requirements.txt .", False),
        ("{host_python} -m venv .env\n{python} -m pip install --user .", True),
        ("{host_python} -m venv .env\n{python} -m pip install . && cp lib ~/lib", True),
        ("{host_python} -m venv .env\nsh build.sh", True),
        (("make",), True),
    ],
)
def test_a_build_is_shared_unless_it_is_known_not_to_be(build, shared):
    assert is_shared(Recipe(Path(), python="{checkout}/.env/bin/python", build=build)) == shared


def upgraded(monkeypatch, script, **settings):
    index = Index(monkeypatch)
    index.release("dep", "1.0", 100)
    command = script.replace("PYTHON", f"{Path.cwd()}/env/bin/python").split(" ", 2)
    team = Team({"train.py": "import dep\nprint('took', dep.COST)"}, command, **settings)
    pip(team.python, "install", "dep")
    team.quiet_nights()
    index.release("dep", "1.1", 150)
    pip(team.python, "install", "--upgrade", "dep")
    return team.night()


@pytest.mark.parametrize(
    ("script", "settings"), [("sh -c PYTHON train.py", {}), slow("PYTHON train.py", {"python": None})]
)
def test_a_package_is_blamed_though_the_command_names_its_python_by_a_path(monkeypatch, script, settings):
    assert "The cause is a package, and no commit: `dep`" in upgraded(monkeypatch, script, **settings)


def test_a_package_is_not_cleared_by_trials_that_still_had_it(monkeypatch):
    text = upgraded(monkeypatch, "PYTHON -I train.py")
    assert "may be the cause" in text and "made no difference" not in text


def without_repo():
    """The revision is that of a stand-in for torch."""
    files = {"train.py": "import net\nprint('took', net.MS + len(open('data/set').read()))"}
    team = Team(files | {"net.py": "MS = 99", ".gitignore": "data", "data/set": "x"}, repo=None)
    version = f"__version__ = '2.0'\ngit_version = '{'a' * 40}'"
    team.install("torch", {"torch/__init__.py": "", "torch/version.py": version})
    team.git("remote", "add", "origin", "https://git.example.invalid/team/net.git")
    team.quiet_nights()
    return team


def test_with_no_repo_the_suites_own_commits_are_searched_and_the_series_stays_torchs():
    team = without_repo()
    culprit = team.slow_down({"net.py": "MS = 149"})
    text = team.night()
    assert f"git.example.invalid/team/net/commit/{culprit}" in text and "not the cause" not in text
    assert (only_incident()["culprit"], only_incident()["cause"]) == (culprit, "code")
    assert {row["commit"] for row in exported()} == {"a" * 40}
    tracker(*text.partition("Reproduce: `tracker ")[2].partition("`")[0].split(), "--fail-if-slower", code=1)
    fix = team.commit(files={"net.py": "MS = 99"})
    assert fix in team.night()
    assert team.git("status", "--porcelain", "--ignored") == "!! data/"


def test_with_no_repo_uncommitted_edits_are_measured_and_the_machine_is_not_blamed():
    team = without_repo()
    team.commit()
    write(team.path / "net.py", "MS = 149")
    text = team.night()
    assert "50% slower" in text and "own code changed outside the commits" in text
    assert (only_incident()["state"], only_incident()["cause"]) == ("open", None)


def test_with_no_repo_the_machine_is_blamed_once_the_suites_commits_are_cleared():
    team = without_repo()
    team.commit()
    write(team.path / "data/set", "x" * 51)
    assert "the machine is the cause" in team.night()


def test_with_no_repo_an_untracked_file_that_came_is_not_blamed_on_the_machine():
    team = without_repo()
    write(team.path / "more", "x")
    write(team.path / "data/set", "x" * 51)
    assert "neither a commit nor the machine is named" in team.night()


def test_with_no_repo_a_cache_that_the_users_own_run_left_changes_nothing():
    script = "import os\nprint('took', 50 if os.path.exists('cache/x') else 100)\n"
    script += "os.makedirs('cache', exist_ok=True)\nopen('cache/x', 'w')"
    team = Team({"train.py": script, ".gitignore": "cache"}, repo=None, python=None)
    team.night()
    write(team.path / "cache/x", "")
    team.night()
    assert [row["value"] for row in exported()] == [100, 100]


@pytest.mark.parametrize("most_bytes", [1000, 10], ids=["copied", "left out"])
def test_with_no_repo_a_trial_never_writes_over_a_checkpoint(monkeypatch, most_bytes):
    for name, size in [("MOST_COPIED", 5), ("SMALLEST_CHECKPOINT", 5), ("MOST_CHECKPOINT", most_bytes)]:
        monkeypatch.setattr(uncommitted, f"{name}_BYTES", size)
    script = "import os\nos.makedirs('out', exist_ok=True)\nopen('out/latest.pt', 'w')\nprint('took 1')"
    team = Team({"train.py": script, ".gitignore": "out\n.env"}, repo=None, python=None)
    mine = write(team.path / "out/ckpt.pt", "weeks of training")
    (team.path / "out/latest.pt").symlink_to(Path(mine).resolve())
    write(team.path / ".env", "KEY=x")
    team.night()
    assert Path(mine).read_text() == "weeks of training" and [row["value"] for row in exported()] == [1]
    assert [(each / ".env").is_symlink() for each in team.checkouts()] == [True]


def test_with_no_repo_a_night_on_another_branch_stays_off_the_main_one():
    team = without_repo()
    team.git("checkout", "-q", "-b", "experiment")
    team.commit(files={"net.py": "MS = 149"})
    team.night()
    assert [(row["branch"], row["tracked"]) for row in exported()][-1] == ("experiment", False)
    assert incidents() == []


def test_a_folder_of_files_with_no_init_is_the_commits_too():
    script = "from importlib.resources import files\nprint('took', (files('conf') / 'ms').read_text())"
    team = Team(PROJECT | {"train.py": script, "src/conf/ms": "100"})
    by_path(team)
    assert "+50%" in compared(team, {"src/conf/ms": "150.0"}).out


def test_an_edit_to_a_suite_outside_git_is_not_blamed_on_the_machine():
    team = Team({"train.py": "import net\nprint('took', net.MS)", "net.py": "MS = 100"}, repo=None)
    team.install("torch", {"torch/__init__.py": "", "torch/version.py": "__version__ = '2.0'"})
    shutil.rmtree(team.path / ".git")
    for _ in range(3):
        team.night()
    write(team.path / "net.py", "MS = 150.0")
    assert "not the cause" not in team.night() and only_incident()["cause"] is None


@pytest.mark.parametrize("folder", ["other", "elsewhere/repo"])
def test_a_second_project_is_refused_whatever_its_folder_is_called(folder):
    team = Team({"train.py": "print('took 100')"})
    team.quiet_nights()
    other = Repo(folder)
    other.commit(
        "Another", {"train.py": "print('took 300')", "suite.yaml": (team.path / "suite.yaml").read_text()}
    )
    flags = ("--repo", folder, "--suite", f"{folder}/suite.yaml")
    assert "holds another project, repo" in tracker("nightly", *flags, code=2).err
    assert "holds another project" in tracker("doctor", *flags, code=1).out
    assert incidents() == [] and len(exported()) == 3


def test_a_project_that_has_moved_and_was_rewritten_is_still_the_same():
    team = Team({"train.py": "print('took 100')"})
    team.quiet_nights()
    team.git("reset", "-q", "--hard", "HEAD~3")
    team.commit("Squashed")
    team.git("clone", "-q", f"file://{team.path}", "../moved")
    team.night("--repo", "moved", "--suite", "moved/suite.yaml")
    assert len(exported()) == 4


def test_with_no_repo_another_repositorys_suite_cannot_go_on_with_the_same_case():
    team = without_repo()
    suite = (team.path / "suite.yaml").read_text()
    other = Repo("other")
    other.commit("Another", {"train.py": "print('took 300')", "suite.yaml": suite})
    assert "holds another project" in tracker("nightly", "--suite", "other/suite.yaml", code=2).err
    other.commit(files={"suite.yaml": suite.replace("net", "other")})
    team.night("--suite", "other/suite.yaml")
    assert outcomes()["other"] == ("ok", None)
