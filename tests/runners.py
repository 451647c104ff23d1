"""Runners that keep nothing: each job has a new home, a new clone and a new host name."""

import contextlib
import itertools
import json
import os
import platform
import subprocess
import venv
from pathlib import Path
from unittest import mock

from helpers import Repo, light_suite, tracker, write

REF = "refs/tracker/database"
# `then` is a script that the trial of one case runs, so that a test can act at a known moment of a night.
WORK = """
script = f"{HOME}/then-{params['n']}"
if os.path.exists(script):
    os.rename(script, script + ".ran")
    subprocess.run(["sh", script + ".ran"], check=True)
report("latency", float(open("level").read()) * params["n"])
"""


class Team(Repo):
    """Its repository, which it pushes to a bare one as `origin`."""

    def __init__(self, cases=(1, 2), **settings):
        super().__init__("team")
        self.home, self.jobs, self.day = Path.cwd(), itertools.count(1), 0
        self.cases = cases
        self.bare = self.home / "origin.git"
        self.origin = str(self.bare)
        self.git("init", "-q", "--bare", "-b", "main", self.origin)
        venv.create(
            "bare", symlinks=True
        )  # Every build lists its packages, which is quick if there are none.
        matrix = f"matrix: {{n: {list(cases)}}}\ntrials: 1"
        light_suite(f"HOME = {str(self.home)!r}{WORK}", matrix, "team")
        own = {"repo": ".", "project": "models", "suites": "suite.yaml", "sync": "origin"}
        own |= {"python": str(self.home / "bare/bin/python"), "github": {"max_wait_s": 0}}
        write("team/tracker.yaml", json.dumps(own | settings))
        self.git("remote", "add", "origin", self.origin)
        self.change({"level": "10"})

    def change(self, files=None):
        sha = self.commit(files=files)
        self.git("push", "-q", "origin", "main")
        return sha

    def new_runner(self):
        folder = self.home / f"pod-{next(self.jobs)}"
        self.git("clone", "-q", "--no-local", self.origin, str(folder / "clone"))
        return folder

    @contextlib.contextmanager
    def on(self, runner=None):
        """Commands in this process then run there."""
        runner = runner or self.new_runner()
        with (
            mock.patch.dict(os.environ, environment_of(runner)),
            mock.patch.object(platform.uname_result, "node", runner.name),
            contextlib.chdir(runner / "clone"),
        ):
            yield runner

    def job(self, *args, code=0, runner=None):
        with self.on(runner):
            return tracker(*args, code=code)

    def night(self, *flags, **options):
        self.day += 1
        return self.job("nightly", "--date", self.date, *flags, **options)

    @property
    def date(self):
        return f"2026-03-{self.day:02}"

    def during(self, case, script):
        write(self.home / f"then-{case}", script)

    def figures(self):
        rows = map(json.loads, self.job("export", "--format", "jsonl").out.splitlines())
        return {(row["date"][-2:], row["case"]): row["value"] for row in rows if row["case"]}

    def incidents(self):
        return json.loads(self.job("incidents", "--format", "json").out)

    def head(self, ref=REF):
        done = subprocess.run(
            ["git", "-C", self.bare, "rev-parse", "-q", "--verify", ref], capture_output=True
        )
        return done.stdout.decode().strip()

    def refuse_pushes(self, while_there_is="refusing"):
        """Returns the file whose presence makes `origin` refuse the database."""
        flag = self.home / while_there_is
        hook = f'#!/bin/sh\n[ "$1" != {REF} ] || [ ! -e {flag} ] || {{ echo "not today"; exit 1; }}\n'
        write(self.bare / "hooks/update", hook).chmod(0o755)
        return flag


def environment_of(runner):
    return {
        "HOME": str(runner),
        "XDG_DATA_HOME": str(runner / "data"),
        "XDG_CACHE_HOME": str(runner / "cache"),
        "TRACKER_LOCK": str(runner / "lock"),
    }
