"""The wheel works by itself, and the docs match the product."""

import os
import re
import subprocess
import sys
import zipfile

import typer

from helpers import ROOT
from tracker import bundled, cli
from tracker.config.cases import load_suite
from tracker.config.settings import ENVIRONMENT, GitHubSettings, Settings
from tracker.config.suite import Suite

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    command = [sys.executable, "-m", "tracker", "nightly", "--only", "WDL_graph*1n1c"]
    report = subprocess.check_output(command, env=env, text=True)
    assert re.search(r"_1n1c \| [\d,]+ MiB \| [\d.,]+ ms|1 skipped: needs (a C\+\+|Python's C)", report), (
        report
    )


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


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [(page, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_shipped_suite_loads():
    suites = [path for path in bundled.SUITES.rglob("*.yaml") if path.name != "tracker.yaml"]
    assert len(suites) > 2 and all(load_suite(path) for path in suites)
