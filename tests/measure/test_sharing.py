"""One machine that several users, projects or databases share."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from helpers import Repo, light_suite, outcomes, start, tracker, wait_for, write
from teams import Team
from tracker.measure.packages.environments import Environments
from tracker.measure.packages.sources import Sources

NOBODY = 65534


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as a second user")
@pytest.mark.parametrize("mode", [None, 0o644])
def test_a_second_user_takes_the_lock_that_the_first_left(mode):
    take = """
import os, sys
from pathlib import Path
from tracker.domain.progress import Progress
from tracker.measure import locks
lock, user = Path(sys.argv[1]), int(sys.argv[2])
os.umask(0o077)
os.setuid(user)
locks.check(lock)
with locks.held(lock, "measuring", Progress(), urgent=True):
    assert not locks.is_wanted(lock) and not locks.Lock(lock).take(wait=False)
"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o1777)  # as /tmp is
        lock = Path(folder, "lock")
        subprocess.run([sys.executable, "-c", take, lock, str(NOBODY - 1)], check=True)
        if mode:
            lock.chmod(mode)
        subprocess.run([sys.executable, "-c", take, lock, str(NOBODY)], check=True)


def test_doctor_tries_the_lock(monkeypatch):
    light_suite()
    Path("link").symlink_to(write("elsewhere", ""))
    monkeypatch.setenv("TRACKER_LOCK", "link")
    assert "link: cannot be locked" in tracker("doctor", "--suite", "suite.yaml", code=1).out
    assert "link: cannot be locked" in tracker("nightly", "--suite", "suite.yaml", code=2).err


def test_prune_leaves_the_logs_and_traces_of_another_database():
    light_suite()
    for db in ("a.db", "b.db"):
        tracker("nightly", "--suite", "suite.yaml", "--db", db, "--date", "2020-01-01")
    old = [write(f"traces/{where}/operators.json", "{}") for where in ("db-a/t", "db-b/t")]
    for path in old:
        os.utime(path, (0, 0))
    tracker("prune", "--db", "a.db")
    assert [path.parts[2] for path in Path("logs").rglob("toy*.log")] == ["db-b"]
    assert [path.exists() for path in old] == [False, True]
    tracker("prune", "--db", "b.db")
    assert not any(path.exists() for path in old) and not list(Path("logs").iterdir())


def test_nothing_of_the_users_is_removed_from_the_cache_or_from_beside_the_database():
    team = Team({"train.py": "print('took 1')"}, db="tracker.db", cache="cache", build_cache_gb=0)
    names = [
        "logs/2026-03-01/train.log",
        "traces/run/operators.json",
        "cache/checkouts/my-work/uncommitted.py",
        "cache/checkouts/latest",
        f"cache/checkouts/{team.git('rev-parse', 'HEAD')[:12]}/uncommitted.py",
        "cache/environments/mine/bin/python",
    ]
    for name in names:
        for path in (write(name, "mine"), *Path(name).parents[:-1]):
            os.utime(path, (0, 0))
    team.night()
    team.commit()
    team.night()
    Environments(Path("cache/environments"), Sources(), 60)._own_folder()
    tracker("prune", "--keep-days", "1")
    with closing(sqlite3.connect("notes.db")) as connection:
        connection.execute("CREATE TABLE notes (text)")
    assert "is no earlier backup" in tracker("backup", "notes.db", code=2).err
    assert [Path(name).read_text() for name in names] == ["mine"] * len(names)
    assert len(list(Path("cache/checkouts").glob("*.built"))) == 1


def test_a_checkout_that_another_project_is_measuring_stays_in_the_cache():
    here = Path.cwd()
    for name in ("slow", "quick"):
        body = f"""
            open("{here}/{name}-started", "w")
            while "{name}" == "slow" and not os.path.exists("{here}/go"):
                time.sleep(0.01)
            report("latency", float(open("level").read()))
        """
        light_suite(body, folder=name)
        write(f"{name}/tracker.yaml", "{repo: ., suites: suite.yaml, build_cache_gb: 0}")
        Repo(name).commit(files={"level": "7"})
    slow = start("nightly", "--config", "slow/tracker.yaml", env=os.environ | {"TRACKER_LOCK": "other-lock"})
    wait_for(Path("slow-started").exists)
    tracker("nightly", "--config", "quick/tracker.yaml", "--db", "quick.db")
    write("go", "")
    slow.communicate(timeout=60)
    assert outcomes() == {"toy": ("ok", None)}
    tracker("nightly", "--config", "quick/tracker.yaml", "--db", "quick.db", "--again")
    checkouts = Path(os.environ["XDG_CACHE_HOME"], "tracker", "checkouts")
    assert len([path for path in checkouts.iterdir() if path.is_dir() and not path.suffix]) == 1
