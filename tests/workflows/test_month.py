"""A month against Gitea, with a new home, clone and host name for every job. `.ci/rehearse` starts it.

CI runs six nights with act. `TEST_NIGHTS=30` runs the whole month, and also runs it with plain commands.
"""

import itertools
import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from datetime import date, timedelta
from pathlib import Path

import psutil
import pytest

import gitea
from helpers import Repo, tracker, wait_for, write
from runners import REF, environment_of
from stage import Runner, copy_of_the_tracker

NIGHTS = int(os.environ.get("TEST_NIGHTS", "6"))
CASES = (1, 2, 3)
# The night on which each thing happens, from 1. The failed push is on the first of a month.
CULPRIT, ACCEPTANCE, KILL, FAILED_PUSH = (4, 6, 2, 5) if NIGHTS < 30 else (8, 11, 16, 22)
FIRST = date(2026, 4, 1) - timedelta(FAILED_PUSH - 1)

pytestmark = pytest.mark.skipif(
    "TEST_ACT" not in os.environ or not gitea.find_program(), reason="run .ci/rehearse"
)

SUITE = """
name: toy
command: [sh, work.sh, "{n}"]
matrix: {n: [1, 2, 3]}
trials: 1
metrics: {latency: {unit: ms, better: lower, pattern: 'took ([0-9.]+) ms'}}
"""
# The last case stands still while the test holds it, so that things happen at a known moment of a night.
# Only the night's own commit is held, since a new host may first measure a reference.
WORK = """
if env | grep -qE 'TOKEN|Authorization'; then exit 9; fi
uname -n >> FOLDER/hosts
if [ "$1" = 3 ] && grep -qs "$(git rev-parse HEAD)" FOLDER/hold; then
  echo $$ > FOLDER/pid && mv FOLDER/pid FOLDER/held
  while [ -e FOLDER/hold ]; do sleep 0.1; done
fi
echo "took $(( $1 * $(cat "level$1") )) ms"
"""
NAMED_HOST = """#!/bin/sh
exec unshare --uts sh -c 'hostname "$(basename "$(dirname "$HOME")")" && exec "$@"' - PROGRAM "$@"
"""


class Month:
    def __init__(self, server, monkeypatch, with_act, workflow="nightly"):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "act must have a network namespace"
        self.server, self.with_act, self.pods = server, with_act, itertools.count(1)
        self.folder, self.web = Path.cwd(), server.url.removesuffix("/api/v1")
        self.api = "/repos/bot/models"
        server.call("POST", "/user/repos", {"name": "models", "private": True, "default_branch": "main"})
        server.call("PUT", f"{self.api}/collaborators/writer", {"permission": "write"})
        self.address = f"{self.web}/bot/models.git"
        program = os.environ["TEST_ACT"] if with_act else f"{sys.executable} -m tracker"
        self.program = write("on-a-new-host", NAMED_HOST.replace("PROGRAM", program)).resolve()
        self.program.chmod(0o755)
        monkeypatch.setenv("TEST_ACT", str(self.program))

        copy_of_the_tracker(Repo("source"))
        self.project = Repo("project")
        self.project.git("remote", "add", "origin", self.address)
        files = {"suite.yaml": SUITE, "work.sh": WORK.replace("FOLDER", str(self.folder))}
        self.project.commit(files=files | {f"level{n}": "10" for n in CASES})
        with chdir("project"):
            source = f"--source=git+{(self.folder / 'source').as_uri()}"
            tracker("init", "--sync", source, f"--workflow={workflow}", "--workflow=respond")
        # The date is the only edit, since the test cannot wait for the next one.
        nightly = Path("project/.github/workflows/nightly.yml")
        text = nightly.read_text().replace("args: --ref", "args: --date=${{ vars.NIGHT }} --ref")
        nightly.write_text(text.replace("$(TZ=UTC date +%F)", "${{ vars.NIGHT }}"))
        self.change()

    def git(self, *args):
        return self.project.git(
            "-c", f"http.extraHeader=Authorization: token {self.server.tokens['bot']}", *args
        )

    def change(self, **files):
        sha = self.project.commit(files=files)
        self.git("push", "-q", "origin", "main")
        return sha

    def job(self, night=None, comment=None, token="bot", passes=True):
        """A night, or the answer to a comment. Returns its log."""
        pod = self.folder / f"pod-{next(self.pods)}"
        pod.mkdir()
        return (self._with_act if self.with_act else self._plain)(pod, night, comment, token, passes)

    def held(self, pool, night, passes=True):
        """Start the night, and return when it has come to its last case."""
        Path("held").unlink(missing_ok=True)
        Path("hold").write_text(self.project.git("rev-parse", "HEAD"))
        job = pool.submit(self.job, night, passes=passes)
        wait_for(lambda: Path("held").exists() or job.done(), 300)
        assert not job.done(), job.result()
        return job

    def comments(self):
        every = (self.server.call("GET", f"{self.api}/issues/comments?page={n}") for n in itertools.count(1))
        return [each["body"] for page in itertools.takewhile(bool, every) for each in page]

    def on_a_laptop(self, *args):
        """With a token that cannot push."""
        laptop = self.folder / f"laptop-{next(self.pods)}"
        self.git("clone", "-q", self.address, str(laptop / "clone"))
        assert "layout.json" not in self.git("-C", str(laptop / "clone"), "rev-list", "--objects", "--all")
        with pytest.MonkeyPatch.context() as there, chdir(laptop / "clone"):
            for name, value in (environment_of(laptop) | self._posting("no-push")).items():
                there.setenv(name, value)
            return tracker(*args).out

    def _posting(self, token):
        about = {"GITHUB_API_URL": self.server.url, "GITHUB_REPOSITORY": "bot/models"}
        return about | {"GITHUB_TOKEN": self.server.tokens[token]}

    def _plain(self, pod, night, comment, token, passes):
        self.git("clone", "-q", self.address, str(pod / "clone"))
        words = ["respond"] if comment else ["nightly", "--post", f"--date={night}"]
        env = os.environ | environment_of(pod / "home") | self._posting(token)
        done = subprocess.run(
            [self.program, *words], cwd=pod / "clone", env=env, capture_output=True, text=True
        )
        assert (done.returncode == 0) == passes, done.stderr
        return done.stderr

    def _with_act(self, pod, night, comment, token, passes):
        runner = Runner(self.project, self.web, self.server, pod)
        runner.env |= {"GITHUB_REPOSITORY": "bot/models", "REHEARSAL_PROJECT": self.address}
        runner.secrets["GITHUB_TOKEN"] = self.server.tokens[token]
        runner.variables["NIGHT"] = night
        if comment:
            return runner.run(
                "tracker-respond.yml", "issue_comment", {"action": "created", "comment": comment}
            )
        return runner.run("nightly.yml", passes=passes)


def kill_the_pod():
    """Every process of the job that is held, at once."""
    trial = psutil.Process(int(Path("held").read_text()))
    [top] = [each for each in trial.parents() if each.ppid() == os.getpid()]
    every = [top, *top.children(recursive=True)]
    for act_on in (psutil.Process.suspend, psutil.Process.kill):
        for process in every:
            with suppress(psutil.NoSuchProcess):
                act_on(process)


@pytest.fixture
def server():
    with gitea.running(gitea.find_program()) as running:
        yield running


@pytest.mark.parametrize("with_act", [True, False] if NIGHTS >= 30 else [True])
def test_nothing_is_lost_or_posted_twice(server, monkeypatch, with_act):
    month, started = Month(server, monkeypatch, with_act), time.monotonic()
    levels, wanted, culprits = dict.fromkeys(CASES, 10), {}, []
    with ThreadPoolExecutor(1) as pool:
        for number in range(1, NIGHTS + 1):
            night = FIRST + timedelta(number - 1)
            month.change()
            if case := {CULPRIT: 1, FAILED_PUSH: 2}.get(number):
                levels[case] = 15
                culprits.append(month.change(**{f"level{case}": "15"}))
                month.change()
            wanted |= {(str(night), f"toy_{n}"): n * levels[n] for n in CASES}
            try:
                if number == ACCEPTANCE:
                    job = month.held(pool, night)
                    body = {"body": "/tracker accept 1 meant"}
                    month.job(comment=server.call("POST", f"{month.api}/issues/1/comments", body, "writer"))
                    assert "/tracker accept --undo 1" in month.comments()[-1]
                elif number == KILL:
                    killed = month.held(pool, night, passes=False)
                    kill_the_pod()
                    killed.result()
                    Path("hold").unlink()
                    job = pool.submit(month.job, night)
                else:
                    is_refused = number == FAILED_PUSH
                    job = pool.submit(
                        month.job, night, None, "no-push" if is_refused else "bot", not is_refused
                    )
            finally:
                Path("hold").unlink(missing_ok=True)
            log = job.result()
            assert ("could not be pushed" in log) == (number == FAILED_PUSH), log
            assert ("taking them back" in log) == (number == FAILED_PUSH + 1), log
            assert f"{1 if number == KILL else 3} to measure" in log, log
            if number == FAILED_PUSH:
                assert "Incident 2" in month.comments()[-1] and culprits[1][:7] in month.comments()[-1]

    rows = [json.loads(line) for line in month.on_a_laptop("export", "--format", "jsonl").splitlines()]
    rows = [row for row in rows if row["case"]]
    assert {(row["date"], row["case"]): row["value"] for row in rows} == wanted and len(rows) == len(wanted)
    assert len({row["testbed"] for row in rows}) == 1
    assert len(set(Path("hosts").read_text().split())) == NIGHTS + 1
    incidents = json.loads(month.on_a_laptop("incidents", "--format", "json"))
    assert sorted((each["id"], each["state"], each["culprit"]) for each in incidents) == [
        (1, "accepted", culprits[0]),
        (2, "open", culprits[1]),
    ]
    comments = month.comments()
    keys = [key for body in comments for key in re.findall(r"<!-- tracker:comment (.+) part 1 -->$", body)]
    assert len(keys) == len(set(keys)) == len(comments) - 1
    assert [key for key in keys if " " not in key] == sorted({night for night, _ in wanted})
    assert sum(key.startswith("answer") for key in keys) == 1 and "only record" not in "".join(comments)
    assert len(server.call("GET", f"{month.api}/issues?state=all")) == 2
    month.git("fetch", "-q", "origin", REF)
    pushes = json.loads(month.git("log", "-1", "--format=%b", "FETCH_HEAD"))["pushes"]
    print(f"{NIGHTS} nights, {len(comments)} comments, {pushes} pushes, {time.monotonic() - started:.0f} s")


@pytest.mark.slow
def test_a_fleet_posts_one_comment_from_one_database(server, monkeypatch):
    month = Month(server, monkeypatch, with_act=True, workflow="sharded")
    month.job(FIRST)
    [comment] = month.comments()
    assert "3 cases measured" in comment and month.on_a_laptop("export").count(",latency,") == 3
