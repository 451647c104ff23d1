"""Seeded random kills and GitHub faults. benchmarks/faults.py runs many more of each."""

import os
import random
import re
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import date, timedelta
from pathlib import Path

import pytest

from fake_github import Fault
from helpers import exported, light_suite, start, store_night, tracker, write
from tracker.config.settings import load
from tracker.conversation import nights as publish
from tracker.domain.progress import Progress
from tracker.errors import ServiceError
from tracker.history import History

KILLS, POSTS = int(os.environ.get("TEST_KILLS", 4)), int(os.environ.get("TEST_POSTS", 40))


def markers(hub):
    return Counter(re.search(r"tracker:comment (.*) -->$", each["body"])[1] for each in hub.comments)


@pytest.mark.slow
def test_kills_at_any_moment_lose_no_finished_result_and_post_once(hub, monkeypatch):
    light_suite(
        'open("ran", "a").write(f"{params[\'n\']} "); report("latency", 5)', "matrix: {n: [1, 2, 3, 4]}"
    )
    draw, kills, nights, stages = random.Random(0), 0, [], Counter()
    while kills < KILLS:
        night = str(date(2026, 1, 1) + timedelta(len(nights)))
        flags, finished = ["nightly", "--suite", "suite.yaml", "--date", night, "--post"], set()
        if len(nights) % 3 == 0:  # a new database, so that creating and migrating it are hit too
            monkeypatch.setenv("TRACKER_DB", str(Path(f"{night}.db").resolve()))
        if not nights:
            began = time.monotonic()
            assert start(*flags).wait() == 0
            whole_s = time.monotonic() - began
        for _ in range(2 * bool(nights)):
            write("ran", "")
            job = start(*flags)
            with suppress(subprocess.TimeoutExpired):
                job.wait(draw.uniform(0.2, 1) * whole_s)
            is_hit = job.poll() is None
            job.kill()
            said = job.communicate()
            assert not finished & set(Path("ran").read_text().split())  # none was lost and measured again
            finished |= set(re.findall(r"toy_(\d): ok", said[1]))
            kills += is_hit
            stages["posting" if said[0] else "measuring" if said[1] else "starting"] += is_hit
            if Path(load().db).exists():
                with closing(sqlite3.connect(load().db)) as connection:
                    assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        write("ran", "")
        tracker(*flags)
        assert not finished & set(Path("ran").read_text().split())
        assert [row["value"] for row in exported() if row["date"] == night] == [5] * 4
        nights.append(night)
    assert markers(hub) == {f"{night} part 1": 1 for night in nights}
    assert len(hub.issues) == len({night[:7] for night in nights})
    print(f"{kills} kills over {len(nights)} nights: {dict(stages)}")


def test_random_faults_make_no_duplicate_and_lose_no_night(hub):
    draw, settings, refused = random.Random(0), load(), 0
    nights = [str(date(2026, 1, 20) + timedelta(number // 10)) for number in range(POSTS)]
    limits = [(403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}), (429, {"retry-after": "0"})]
    for number, night in enumerate(nights):
        store_night(night, "a" * 7, {f"case{number % 10}": 5.0})
        status, headers = draw.choice([(500, {}), (502, {}), (503, {}), (None, {}), (401, {}), *limits])
        stored = status in (500, 502, None) and draw.random() < 0.7
        verb, path = draw.choice(["POST", "PATCH", "GET", "*"]), draw.choice(["comments", "issues"])
        hub.faults[:] = [Fault(verb, path, status, stored, draw.randint(1, 3), headers)]
        with History.open(settings) as history:
            try:
                publish.publish(history, publish.connect(settings), None, Progress())
            except ServiceError:
                refused += 1
        assert set(markers(hub).values()) <= {1}
    hub.faults.clear()
    tracker("publish")
    assert markers(hub) == {f"{night} part 1": 1 for night in nights}
    assert all("10 cases measured" in each["body"] for each in hub.comments[:-1])
    assert len(hub.issues) == len({night[:7] for night in nights}) and refused
    print(f"{POSTS} posts, of which {refused} failed and were made up for")
