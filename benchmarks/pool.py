"""A pool of hosts that differ: python benchmarks/pool.py [--nights 200] [--hosts 0] [--spread 0.05] ...

Each night is a real `tracker nightly` on a real repository, with new commits and another host's name.
The case prints its commit's level, times the host's own speed, times noise. Some commits raise the level.
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import venv
from contextlib import chdir
from datetime import date, timedelta
from pathlib import Path
from unittest import mock

from tracker.config.settings import load
from tracker.domain.progress import Progress
from tracker.history import History
from tracker.jobs.nightly import Request, nightly

FIRST = date(2025, 1, 1)
APART = 12  # nights between two planted steps
SCRIPT = """
import os, random
open(os.environ["TRIALS"], "a").write(".")
chance = random.Random(os.environ["SEED"] + str(os.path.getsize(os.environ["TRIALS"])))
noise = chance.gauss(1, float(os.environ["NOISE"]))
print("took", float(open("ms").read()) * float(os.environ["SPEED"]) * noise)
"""
SUITE = "{name: net, command: ['{python}', train.py], metrics: {latency: {pattern: 'took (.+)'}}}"


def git(*words: str) -> str:
    who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    return subprocess.check_output(["git", "-C", "repo", *who, *words], text=True).strip()


def commit(level: float) -> str:
    Path("repo/ms").write_text(str(level))
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", "Change")
    return git("rev-parse", "HEAD")


def set_up(options: argparse.Namespace) -> None:
    Path("repo").mkdir()
    git("init", "-q", "-b", "main")
    Path("repo/train.py").write_text(SCRIPT)
    Path("repo/suite.yaml").write_text(SUITE)
    venv.create("env", symlinks=True)
    own = {"repo": "repo", "suites": "repo/suite.yaml", "python": "env/bin/python", "db": "results.db"}
    Path("tracker.yaml").write_text(json.dumps(own | {"cache": "cache", "lock": "lock", "testbed": "pool"}))
    os.environ.update(TRIALS=str(Path("trials").resolve()), SEED=f"{options.seed} ", NOISE=str(options.noise))


def live(options: argparse.Namespace) -> dict[str, date]:
    """Returns the planted commits, each with its night."""
    chance, level, planted = random.Random(options.seed), 100.0, {}
    speeds = [
        chance.uniform(1 - options.spread, 1 + options.spread) for _ in range(options.hosts or options.nights)
    ]
    for number in range(options.nights):
        night, host = FIRST + timedelta(number), chance.randrange(options.hosts) if options.hosts else number
        commit(level)
        if number % APART == APART - 3 and options.step:
            level *= 1 + options.step
            planted[commit(level)] = night
        commit(level)
        os.environ["SPEED"] = str(speeds[host])
        with mock.patch.object(platform.uname_result, "node", f"host-{host}"):
            nightly(load(), Request(night=night), Progress(), lambda _: None)
    return planted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=200)
    parser.add_argument("--hosts", type=int, default=0, help="0 gives each night a new one.")
    parser.add_argument("--spread", type=float, default=0.05)
    parser.add_argument("--noise", type=float, default=0.003, help="Of one trial.")
    parser.add_argument("--step", type=float, default=0.03)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        set_up(options)
        planted = live(options)
        with History.read(load()) as history:
            incidents = history.incidents()
        trials = Path("trials").stat().st_size
    searched = sum(len(each.finding.trials) for each in incidents if each.finding)
    named = {
        each.finding.culprits[0].sha: each for each in incidents if each.finding and each.finding.culprits
    }
    in_time = [
        sha
        for sha, night in planted.items()
        if sha in named and (named[sha].confirmed_on or date.max) <= night + timedelta(1)
    ]
    true = [named[sha] for sha in planted if sha in named]
    figures = {
        "planted": len(planted),
        "named within two nights": len(in_time),
        "named at all": len(true),
        "false incidents": sum(bool(each.confirmed_on) and each not in true for each in incidents),
        "trials a night, without searches": round((trials - searched) / options.nights, 2),
        "trials of searches": searched,
    }
    json.dump(figures, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
