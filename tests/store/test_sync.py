"""Copies of one database, kept in step through a real git remote."""

import shutil
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
import test_release

from helpers import Repo, exported, light_suite, tracker, write
from runners import REF
from tracker.config.settings import Settings
from tracker.errors import ServiceError, TrackerError
from tracker.history import storage
from tracker.measure.remote_ref import RemoteRef
from tracker.store import schema
from tracker.store.database import formats
from tracker.store.sync import chunks, copy, remote, replica

STAMP = schema.project.c.results_stamp


@pytest.fixture(autouse=True)
def origin(monkeypatch):
    monkeypatch.setattr(replica, "POLL_S", 0.02)
    subprocess.run(["git", "init", "-q", "--bare", "origin.git"], check=True)
    return Path("origin.git").resolve()


def git(*args):
    return subprocess.check_output(["git", "-C", "origin.git", *args], text=True).strip()


def runner(name):
    values = {"db": str(Path(name, "t.db").resolve()), "sync": str(Path("origin.git").resolve())}
    return Settings.model_validate(values | {"github": {"max_wait_s": 0}})


def storing(name):
    return storage.for_storing(runner(name), create=True)


def count_one(connection):
    connection.execute(schema.project.update().values(results_stamp=connection.scalar(sa.select(STAMP)) + 1))


def count(name="reader"):
    with storage.for_reading(runner(name)) as database, database.read() as connection:
        return connection.scalar(sa.select(STAMP))


def content(database):
    database.back_up(Path("plain.db"))
    with closing(sqlite3.connect("plain.db")) as connection:
        return sorted(connection.iterdump())


def test_any_table_and_any_value_arrives_and_only_what_changed_is_written_again(monkeypatch):
    monkeypatch.setattr(chunks, "ROWID_BITS", 2)
    monkeypatch.setattr(chunks, "FILE_BYTES", 300)
    values = [
        None,
        0.1,
        float("inf"),
        -(2**63),
        "",
        "a\nb\0'\"é🔴",
        b"\0\xff",
        '{"hex": "00"}',
        "x" * 999,
        1.0,
    ]
    with storing("a") as one:
        with one.write() as connection:
            connection.exec_driver_sql("CREATE TABLE later (name TEXT UNIQUE, value)")
            connection.exec_driver_sql("INSERT INTO later VALUES (?, ?)", list(enumerate(values)))
            for key in ("TEXT", "INTEGER"):
                connection.exec_driver_sql(f"CREATE TABLE by_{key} (n {key} PRIMARY KEY) WITHOUT ROWID")
                connection.exec_driver_sql(f"INSERT INTO by_{key} VALUES (-9), (-1), (1), (20)")
        with storing("b") as two:
            assert content(two) == content(one)
            with two.read() as connection:
                assert connection.exec_driver_sql("SELECT value FROM later").scalars().all() == values
            before = git("rev-parse", REF)
            with one.write() as connection:
                connection.exec_driver_sql("DELETE FROM later WHERE rowid > 7")
                connection.exec_driver_sql("UPDATE later SET name = '9' WHERE rowid = 1")
                connection.exec_driver_sql("UPDATE by_TEXT SET n = 'x' WHERE n = '1'")
                connection.exec_driver_sql("UPDATE by_INTEGER SET n = 21 WHERE n = -1")
            changed = git("diff", "--name-only", "--no-renames", before, REF).split()
            wanted = {("later", 0), ("later", 2), ("by_TEXT", 0), ("by_INTEGER", -1), ("by_INTEGER", 2)}
            assert {chunks.Chunk.of(path) for path in changed} == wanted
            with two.write():
                pass
            assert content(two) == content(one)


def test_runners_that_write_at_once_lose_no_update(monkeypatch):
    monkeypatch.setattr(replica, "HISTORY", 7)
    with storing("first"):
        start = count()

    def work(name):
        with storing(name) as database:
            for _ in range(3):
                database.write_soon(count_one)
                with database.write() as connection:
                    count_one(connection)

    threads = [threading.Thread(target=work, args=[name]) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert count() == start + 18
    assert int(git("rev-list", "--count", REF)) <= 7


def test_quick_writes_are_pushed_together_and_made_again_on_top_of_anothers(monkeypatch):
    monkeypatch.setattr(replica, "BURST", 1)
    monkeypatch.setattr(replica, "PUSH_EVERY_S", 10**6)
    with storing("a") as one:
        start = count()
        for _ in range(3):
            one.write_soon(count_one)
        assert count() == start + 1
        with storing("b") as two, two.write() as connection:
            count_one(connection)
    assert count() == start + 4


@pytest.mark.parametrize("is_fetch_lost", [False, True])
def test_a_push_whose_answer_is_lost_counts_once(monkeypatch, is_fetch_lost):
    push = RemoteRef.push

    def lose(*_):
        raise ServiceError("The connection broke.")

    with storing("a") as one:
        start = count()
        with monkeypatch.context() as broken:
            broken.setattr(RemoteRef, "push", lambda *args, **more: lose(push(*args, **more)))
            if is_fetch_lost:
                broken.setattr(RemoteRef, "fetch", lose)
            one.write_soon(count_one)
        with storing("b") as two:
            two.write_soon(count_one)
    assert count() == start + 2


def test_a_dead_runners_turn_runs_out_and_a_write_that_comes_too_late_is_refused(monkeypatch, caplog):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    with storing("a") as one, storing("b") as two:
        start = count()
        with pytest.raises(ServiceError, match="another tracker has changed it"), one.write() as connection:
            connection.execute(schema.project.update().values(results_stamp=1000))
            with monkeypatch.context() as waiting, one.replica._using_remote:  # It renews nothing.
                waiting.setattr(replica.random, "uniform", lambda *_: clock.insert(0, clock[0] + 25) or 0)
                two.write_soon(count_one)
        assert "Another tracker is writing" in caplog.text and len(clock) == 4
    assert count() == count("a") == start + 1


def test_a_long_lock_is_renewed_ever_more_seldom_and_lets_others_write(monkeypatch):
    clock = [1000.0]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    lease, renewals = remote.Lease.begun("a", clock[0]), 0
    while clock[0] < 1000 + 4 * 3600:
        clock[0] += remote.LEASE_S / 10
        assert not lease.is_over
        if lease.is_due:
            lease, renewals = remote.Lease.begun("a", lease.since), renewals + 1
    assert renewals < 30 and remote.Lease("a", 0, clock[0] + 86400).is_over

    monkeypatch.setattr(replica, "LEASE_S", 0.1)
    with storing("a") as one, one.on_one_machine("measuring", is_long=True):
        with storing("b") as two, two.write() as connection:
            count_one(connection)
        clock[0] += 40
        while f'"until": {clock[0] + 60}' not in git("log", "-1", "--format=%B", REF):
            time.sleep(0.02)
    assert '"locks": {}' in git("log", "-1", "--format=%B", REF) and count("a") == count()


def test_a_reader_pushes_nothing_and_keeps_nothing_that_it_wrote():
    with storing("a"):
        start, head = count(), git("rev-parse", REF)
    with storage.for_reading(runner("a")) as database, database.write() as connection:
        count_one(connection)
    assert git("rev-parse", REF) == head and count("a") == start


def test_a_releases_database_is_taken_over_and_a_migration_keeps_the_old_format(hub, origin, monkeypatch):
    test_release.install(hub)
    with monkeypatch.context() as older:  # as a tracker of that format would have pushed it
        for module in ("tracker.store.database", "tracker.store.sync.database", "tracker.store.sync.copy"):
            older.setattr(f"{module}.formats", lambda: ["0001", "0002", "0003"])
        for newer in ("store.recording.keep_newest_samples", "history.project.check"):
            older.setattr(f"tracker.{newer}", lambda *_: None)
        with storage.for_storing(runner(".").model_copy(update={"db": "tracker.db"}), create=True):
            pass
    old = git("rev-parse", f"{REF}^{{tree}}")
    shutil.move("tracker.db", "elsewhere.db")
    shutil.rmtree("tracker.db.sync")
    monkeypatch.setenv("TRACKER_SYNC", str(origin))
    assert exported() == exported("--db", "elsewhere.db") and git("rev-parse", f"{REF}^{{tree}}") == old

    tracker("prune", "--keep-days", "36500")
    assert f'"format": "{formats()[-1]}"' in git("show", f"{REF}:layout.json")
    assert git("rev-parse", "refs/tracker/format-0003^{tree}") == old
    shutil.rmtree("tracker.db.sync")
    assert exported() == exported("--db", "elsewhere.db")
    test_release.check_that_nothing_is_posted_twice(hub)


def test_a_newer_format_a_foreign_ref_and_a_ref_that_is_gone_are_refused(origin):
    with storing("a") as database:
        start = count()
        with database.write() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TrackerError, match=r"newer tracker \(format 9999\)"):
        count()
    other = Repo("other")
    other.git("push", "-qf", str(origin), f"{other.commit()}:{REF}")
    with pytest.raises(TrackerError, match="is not of this tracker"):
        count()
    git("update-ref", "-d", REF)
    with pytest.raises(TrackerError, match=r"is gone\. To put it back, move"):
        count()
    shutil.move(next(Path("reader").rglob("copy.db")), "reader/t.db")
    with storing("reader"):
        assert count("another") == start


def test_a_damaged_copy_is_made_anew():
    with storing("a") as database:
        start = count()
    write(database.path, "no database" * 100)
    assert count("a") == start


def test_a_night_drops_the_curves_that_can_no_longer_be_a_baseline(origin, monkeypatch):
    monkeypatch.setattr(storage, "WINDOW_NIGHTS", 1)
    monkeypatch.setenv("TRACKER_SYNC", str(origin))
    light_suite(
        'for loss in (3, 2, 1): report("loss", loss)\nreport("latency", 5)',
        "trials: 1",
        metrics="[latency, loss]",
    )
    for day in (1, 3, 5):
        tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-03-0{day}")
    with storage.for_reading(runner("b")) as database, database.read() as connection:
        assert list(map(bool, connection.scalars(sa.select(schema.result.c.curves)))) == [False, True, True]


def test_only_the_newest_samples_are_kept_and_a_trial_keeps_all_or_none(origin, monkeypatch):
    monkeypatch.setattr(copy, "MOST_SAMPLES", 11)
    monkeypatch.setenv("TRACKER_SYNC", str(origin))
    light_suite('for ms in (5, 6, 7): report("latency", ms)', "trials: 3")
    tracker("nightly", "--suite", "suite.yaml")
    with storage.for_reading(runner("b")) as database, database.read() as connection:
        assert connection.scalars(sa.select(schema.sample.c.trial_id)).all() == [2] * 4 + [3] * 4
