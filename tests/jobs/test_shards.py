"""One night on several machines."""

import sqlite3
from contextlib import closing

from helpers import exported, light_suite, outcomes, tracker
from tracker.config.settings import load
from tracker.domain.shards import shard_of


def measure(day, shard, *more):
    flags = ["--date", f"2026-01-0{day}", "--testbed", f"box{shard}", "--db", f"{day}-{shard}.db"]
    tracker("nightly", "--suite", "suite.yaml", "--shard", f"{shard}/2", *flags, *more)
    return f"{day}-{shard}.db"


def test_shards_make_one_comment_and_a_dead_one_is_missing_until_it_arrives(hub):
    light_suite(extra="matrix: {n: [1, 2, 3, 4, 5, 6]}")
    files = [measure(1, 1), measure(1, 2)]
    for _ in range(2):
        assert "6 cases measured" in tracker("merge", *files, "--post").out
    assert len(hub.comments) == 1 and len(exported()) == 6
    assert {row["testbed"] for row in exported()} == {"box1", "box2"}
    with closing(sqlite3.connect(load().db)) as connection:
        assert connection.execute("SELECT count(*) FROM trial").fetchone() == (6,)
    owed = sum(shard_of(f"toy_{n}", 2) == 2 for n in range(1, 7))
    assert f"{owed} missing: shard 2 sent no results" in tracker("merge", measure(2, 1), "--post").out
    assert "missing" not in tracker("merge", measure(2, 2), "--post").out
    assert len(hub.comments) == 2 and set(outcomes().values()) == {("ok", None)}


def test_one_more_shard_moves_only_the_cases_that_it_takes():
    names = [f"case{n}" for n in range(300)]
    moved = [shard_of(name, 4) for name in names if shard_of(name, 4) != shard_of(name, 3)]
    assert set(moved) == {4} and 50 < len(moved) < 100


def test_a_wrong_shard_or_file_is_refused():
    assert "Write I/N" in tracker("nightly", "--shard", "0/2", code=2).err
    assert "no such file" in tracker("merge", "absent.db", code=2).err


def test_a_late_shard_with_no_history_leaves_nothing_missing_and_its_second_attempt_counts():
    light_suite(extra="matrix: {n: [1, 2, 3, 4, 5, 6]}")
    assert "absent" in tracker("merge", measure(1, 1)).err
    done = tracker("merge", measure(1, 2))
    assert "missing" not in done.out and "absent" not in done.err
    light_suite('report("latency", 7)', "matrix: {n: [1, 2, 3, 4, 5, 6]}")
    assert "| 7 ms |" in tracker("merge", measure(1, 2, "--again")).out
    rows = exported()
    tracker("merge", "1-2.db")
    assert exported() == rows
    tracker("backup", "suite.yaml", code=2)


def test_a_changed_stat_gives_the_form_that_a_whole_night_gives_also_to_a_dead_shards_cases():
    body, matrix = 'for ms in (5, 5, 9): report("latency", ms)', "matrix: {n: [1, 2, 3, 4, 5, 6]}"
    assert {shard_of(f"toy_{n}", 2) for n in range(1, 7)} == {1, 2}
    light_suite(body, matrix)
    tracker("merge", measure(1, 1), measure(1, 2))
    light_suite(body, matrix, metrics="{latency: {stat: max}}")
    file = measure(2, 1)
    for _ in range(2):
        assert "slower" not in tracker("merge", file).out
    tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-03")
    first, second, third = (
        sorted((row["case"], row["identity"]) for row in exported() if row["date"] == f"2026-01-0{day}")
        for day in (1, 2, 3)
    )
    assert second == third and set(first).isdisjoint(second)
