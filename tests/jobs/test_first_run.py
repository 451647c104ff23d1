"""`demo`, `init`, the schemas and completion."""

import json
import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import jsonschema
import pytest
import yaml

from helpers import ROOT, Repo, outcomes, store_night, tracker, write
from tracker import bundled
from tracker.config.settings import load

SOURCE = "git+https://git.example.invalid/team/tracker@v1"


def test_the_demo_leaves_the_users_settings_and_results_alone():
    write("tracker.yaml", "not: valid")
    for _ in range(2):
        done = tracker("demo")
        assert done.out.startswith("### 🔴 2022-06-24") and "31–93% slower in WDL_ddp" in done.out
    assert (
        "mermaid" not in done.out and "```mermaid" in Path("tracker-demo/reports/2022-06-24.md").read_text()
    )
    assert len(list(Path("tracker-demo/reports").iterdir())) == 22
    assert Path("tracker-demo/site/index.html").resolve().as_uri() in done.err
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()
    assert "no earlier demo" in tracker("demo", ".", code=2).err


def test_what_init_writes_runs_as_it_is():
    repo = Repo(".")
    assert "Commit these files" in tracker("init", "--source", SOURCE).out
    assert "has no commits yet" in tracker("nightly", code=2).err
    repo.commit()
    tracker("nightly", "--only", "sort_1000")
    assert outcomes() == {"sort_1000": ("ok", None)}
    steps = yaml.safe_load(Path(".github/workflows/nightly.yml").read_text())["jobs"]["nightly"]["steps"]
    assert steps[1]["env"]["SOURCE"] == f"${{{{ vars.TRACKER_SOURCE || '{SOURCE}' }}}}"
    for name in ("tracker.yaml", "suite.yaml"):
        text = Path(name).read_text()
        jsonschema.validate(
            yaml.safe_load(text), json.loads(Path(re.search(r"\$schema=(\S+)", text)[1]).read_text())
        )


def test_init_overwrites_nothing(monkeypatch):
    theirs = {"suite.yaml": "other: program", ".github/workflows/nightly.yml": "name: theirs", "deep/x": ""}
    repo = Repo(".")
    repo.commit(files=theirs)
    monkeypatch.chdir("deep")
    assert "wrote tracker-suite.yaml\nwrote .github/workflows/tracker-nightly.yml" in tracker("init").out
    assert repo.git("diff") == ""
    repo.commit(files={"tracker.yaml": "lang: zh"})
    again = tracker("init", "--suite", "wdl").out
    assert (
        "wrote" not in again
        and "--suite was not applied" in again
        and repo.git("status", "--porcelain") == ""
    )


@pytest.mark.parametrize(
    ("origin", "api_url"),
    [
        ("git@github.com:Team/1.10.git", "https://api.github.com"),
        ("https://me:hunter22@github.example.invalid/Team/1.10", "https://github.example.invalid/api/v3"),
        ("http://127.0.0.1:9/forge/Team/1.10.git", "http://127.0.0.1:9/forge/api/v1"),
    ],
)
def test_init_guesses_from_git_and_the_machine(origin, api_url, monkeypatch):
    store_night("2026-03-01", "abcdef0", {"a": 1})
    usual, repo = load().db, Repo(".")
    repo.git("remote", "add", "origin", origin)
    write("perf/mine.yaml", "name: a\ncommand: [echo]\nmetrics: [memory]")
    write("compose.yaml", "command: other")
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    monkeypatch.delenv("GITHUB_API_URL")  # only read here; nothing is sent
    tracker("init")
    settings = load()
    assert (settings.project, settings.github.repository, settings.github.api_url) == (
        "1.10",
        "Team/1.10",
        api_url,
    )
    assert (settings.timezone, settings.suites) == ("Asia/Shanghai", [str(Path("perf/mine.yaml").resolve())])
    assert settings.db != usual and "hunter22" not in Path("tracker.yaml").read_text()


def test_the_workflow_installs_the_tracker_from_where_this_one_came(monkeypatch):
    origin = {"url": "https://me:hunter22@git.example.invalid/tracker", "vcs_info": {"commit_id": "abc123"}}
    write("dlperf_tracker-1.dist-info/direct_url.json", json.dumps(origin))
    monkeypatch.setattr(
        metadata, "distribution", lambda _: metadata.Distribution.at("dlperf_tracker-1.dist-info")
    )
    assert "TRACKER_SOURCE" not in tracker("init", "--suite", "wdl").out
    assert (
        "'git+https://git.example.invalid/tracker@abc123'"
        in Path(".github/workflows/nightly.yml").read_text()
    )
    assert load().suites == ["wdl"] and not Path("suite.yaml").exists()
    Path(".github/workflows/nightly.yml").unlink()
    write("dlperf_tracker-1.dist-info/direct_url.json", json.dumps(origin | {"url": Path.cwd().as_uri()}))
    assert "Set the repository variable TRACKER_SOURCE" in tracker("init").out


def test_init_writes_the_workflows_that_are_named_with_the_action_in_them():
    source = "--source=git+https://github.com/team/tracker@v1"
    assert "If team/tracker@v1 is private" in tracker("init", source, "--workflow=sharded").out
    tracker("init", source, "--workflow=train")
    written = {path.name: path.read_text() for path in Path(".github/workflows").iterdir()}
    assert set(written) == {"nightly.yml", "tracker-train.yml"} and "command: merge" in written["nightly.yml"]
    assert all("uses: team/tracker@v1" in text and "OWNER" not in text for text in written.values())
    assert "one of the two" in tracker("init", "--workflow=sharded", "--workflow=nightly", code=2).err


@pytest.mark.parametrize(
    "flags",
    [
        ("--source", "git+https://x' }} y"),
        ("--source", "git+https://me:pw@host.invalid/a/b"),
        ("--suite", "resnet5"),
        (),
    ],
)
def test_init_writes_all_or_nothing(flags):
    obstacle = write("other" if flags else ".tracker", "in the way")
    tracker("init", *flags, code=2)
    assert [path for path in Path().rglob("*") if path.is_file()] == [obstacle]


def test_the_schemas_take_every_shipped_and_documented_file_and_refuse_a_typo():
    schemas = {name: json.loads(tracker("schema", name).out) for name in ("settings", "suite")}
    pages = "".join(path.read_text() for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")))
    texts = [path.read_text() for path in bundled.SUITES.rglob("*.yaml")] + re.findall(
        r"(?s)```yaml\n(.*?)```", pages
    )
    for text in [*texts, "{owners: me, build: [make, -j, 4], suites: wdl, github: }"]:
        data = yaml.safe_load(text)
        if set(data) <= set(schemas["settings"]["properties"]):
            jsonschema.validate(data, schemas["settings"])
        else:
            jsonschema.validate({"name": "a"} | data, schemas["suite"])
    for wrong in ({"trails": 3}, {"trials": 0}, {"metrics": {"a": {"better": "faster"}}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"name": "a"} | wrong, schemas["suite"])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("doc", ["doctor"]), ("site --ni", ["--nights"]), ("nightly --suite w", ["wdl", "work.yaml"])],
)
def test_the_shell_completes_commands_flags_and_suites(typed, offered):
    write("work.yaml", "")
    asked = {
        "_TRACKER_COMPLETE": "complete_bash",
        "COMP_WORDS": f"tracker {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert (
        subprocess.check_output([sys.executable, "-m", "tracker"], env=os.environ | asked, text=True).split()
        == offered
    )
