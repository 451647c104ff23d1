"""The wheel works by itself, and the docs match the product."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import typer
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import ROOT, tracker, write
from tracker import bundled, cli
from tracker.config.cases import load_suite
from tracker.config.settings import ENVIRONMENT, GitHubSettings, Settings, load
from tracker.config.suite import Suite

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_wheel_trains_and_reports_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if "dist-info" not in name} == {"tracker"}
        wheel.extractall("site")
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from tracker import bundled; print(bundled.SUITES)"]
    assert "site/tracker/_bundled" in subprocess.check_output(where, env=env, text=True)
    for first in ("init", "demo"):
        subprocess.run([sys.executable, "-m", "tracker", first], env=env, cwd=tmp_path / "site", check=True)
    # This case needs no compiler, so it is never skipped.
    command = [sys.executable, "-m", "tracker", "nightly", "--only", "WDL_ddp*1n1c"]
    report = subprocess.check_output(command, env=env, text=True)
    assert re.search(r"_1n1c \| [\d,]+ MiB \| [\d.,]+ ms", report), report


def test_every_command_flag_and_key_is_documented():
    docs = "".join(page.read_text() for page in PAGES)
    wanted = {*ENVIRONMENT, *(f"`{key}`" for key in (*Settings.model_fields, *Suite.model_fields))} - {
        "`github`"
    }
    wanted |= {f"`github.{key}`" for key in GitHubSettings.model_fields}
    for name, command in typer.main.get_command(cli.app).commands.items():
        assert f"Example: tracker {name}" in command.help
        wanted |= {
            f"tracker {name}",
            *(flag for p in command.params for flag in p.opts if flag.startswith("--")),
        }
    assert {word for word in wanted if word not in docs} == set()


def test_every_command_line_in_the_docs_and_the_help_parses():
    commands = typer.main.get_command(cli.app).commands
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", "".join(page.read_text() for page in PAGES)))
    helps = "\n".join(command.help for command in commands.values())
    lines = re.findall(
        r"(?m)(?:^|^\w+=\S+ |Example: )tracker ([^>|\n]+)", f"{blocks}\n{helps}".replace("\\\n", "")
    )
    assert len(lines) > len(commands)
    for name, *words in (shlex.split(line, comments=True) for line in lines):
        commands[name].make_context(name, words)


def test_every_whole_suite_and_settings_file_in_the_docs_loads():
    write("mlp.py", "")
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", "".join(page.read_text() for page in PAGES))
    keys = [set(re.findall(r"(?m)^(\w+):", block)) for block in blocks]
    suites = [
        load_suite(write("s.yaml", b))
        for b, own in zip(blocks, keys, strict=True)
        if {"name", "metrics"} <= own
    ]
    settings = [
        load(write("t.yaml", b))
        for b, own in zip(blocks, keys, strict=True)
        if own <= set(Settings.model_fields)
    ]
    assert len(suites) > 1 and len(settings) > 3


def test_the_report_in_the_readme_is_what_the_demo_gives():
    tracker("demo")
    quoted = re.findall(r"(?m)^> (.+)", PAGES[0].read_text())
    assert quoted and set(quoted) <= set(Path("tracker-demo/reports/2022-06-25.md").read_text().splitlines())


def test_links_and_paths_in_the_pages_lead_somewhere():
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.+)", page.read_text())
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)
        for path in re.findall(r"`((?:tracker|tests|templates|benchmarks)/[\w./]+)", page.read_text()):
            assert (ROOT / path).exists(), (page.name, path)


def test_every_dependency_is_locked_at_a_version_that_it_allows():
    """`.ci/lock` mends this."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / ".ci/constraints.txt").read_text().splitlines()[1:]
    locked = dict(re.fullmatch(r"([\w-]+)==([\w.]+)", line).groups() for line in lines)
    for each in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        assert each.name in ("torch", "pip") or locked[canonicalize_name(each.name)] in each.specifier


def test_every_shipped_suite_loads():
    suites = [path for path in bundled.SUITES.rglob("*.yaml") if path.name != "tracker.yaml"]
    assert len(suites) > 2 and all(load_suite(path) for path in suites)
