"""Drive the tracker as a user would: files, git repositories and the command line."""

import contextlib
import io
import json
import signal
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from unittest import mock

import cmarkgfm
import pytest

from tracker import cli
from tracker.config.settings import load
from tracker.domain import reasons
from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import Case, Point, Result, Revision, Run, Status, Testbed
from tracker.readers.formats.oneflow import caption_for
from tracker.store.database import Database
from tracker.store.recording import Recording

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public sample data is not here")


@dataclass
class Done:
    code: int
    out: str
    err: str


def tracker(*args, code=0):
    """Runs in this process, which saves half a second of imports. `start` makes a real one."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["tracker", *map(str, args)]),
        mock.patch.object(cli, "signal", mock.Mock(SIGINT=signal.SIGINT, SIGTERM=signal.SIGTERM)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        cli.main()
    done = Done(stop.value.code or 0, out.getvalue(), err.getvalue())
    assert done.code == code, done.err + done.out
    return done


def start(*args, **options):
    command = [sys.executable, "-m", "tracker", *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def exported(*args):
    return [json.loads(line) for line in tracker("export", "--format", "jsonl", *args).out.splitlines()]


def values(metric, *args):
    return {row["case"]: row["value"] for row in exported(*args) if row["metric"] == metric}


def outcomes():
    return {row["case"]: (row["status"], row["reason"]) for row in exported()}


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


# Speaks the measuring module's protocol without importing torch, for tests that are not about torch.
LIGHT = """
import json, os, signal, subprocess, sys, time
spec = json.load(open(os.environ["TRACKER_TRIAL"]))
params = spec["params"]
def emit(**record):
    with open(os.path.join(spec["output"], "rank0.jsonl"), "a") as file:
        file.write(json.dumps({"v": 1, "at": time.time(), **record}) + "\\n")
def report(metric, value, warmup=False):
    emit(type="sample", metric=metric, value=value, warmup=warmup)
"""


def light_suite(body='report("latency", 5.0)', extra="", folder=".", metrics="[latency]"):
    write(Path(folder, "work.py"), LIGHT + textwrap.dedent(body))
    head = f"name: toy\nworkload: work.py\nmetrics: {metrics}\n"
    return write(Path(folder, "suite.yaml"), head + textwrap.dedent(extra))


class Repo:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *who, *args], cwd=self.path, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, subject="A change", files=None):
        for name, text in (files or {}).items():
            write(self.path / name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")


def store_night(night, sha, results, **fields):
    """Record a run without measuring. A result is a latency, a mapping of metrics, or a status and reason."""

    def result(name, given):
        case = name if isinstance(name, Case) else Case(name, table=caption_for(name))
        if isinstance(given, tuple):
            status, reason = given
            return Result(case, Status(status), reasons.read(reason) if isinstance(reason, str) else reason)
        figures = given if isinstance(given, dict) else {"latency": given}
        return Result(case, Status.OK, reasons.NONE, tuple(Point(BUILT_IN[m], v) for m, v in figures.items()))

    revision = Revision(sha, position=fields.pop("position", None), repo_url=fields.pop("repo_url", ""))
    fields = {"testbed": Testbed("box", "1× GPU"), "project": "Models", "branch": "main"} | fields
    run = Run(date.fromisoformat(str(night)), revision, tracker_version="0", **fields)
    with Database.open(load().db, create=True) as database:
        recording = Recording.begin(database, run)
        recording.describe(run.environment, run.build_failure)
        recording.save(*(result(name, given) for name, given in results.items()))


def html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)


def slow(*values):
    """Further values of a test's parameters, which `-m "not slow"` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)
