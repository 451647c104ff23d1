"""The store on a real PostgreSQL."""

import itertools
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import alembic.command
import alembic.config
import pytest
import sqlalchemy as sa
import test_faults
import test_release
import test_stateless
import test_store

from helpers import ROOT, exported, light_suite, slow, tracker, write
from tracker import bundled
from tracker.store import postgres

psycopg = pytest.importorskip("psycopg")
FOUND = [
    path.parent
    for path in (*ROOT.glob(".tools/bin/initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb"))
]
BIN = os.environ.get("TEST_POSTGRES") or next(iter(FOUND), None)
pytestmark = [
    pytest.mark.skipif(not BIN, reason="PostgreSQL is not installed; .ci/run installs it"),
    pytest.mark.xdist_group("postgres"),
]
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server():
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, programs, options = probe.getsockname()[1], Path(BIN), {"cwd": folder}
        probe.close()
        if (
            os.geteuid() == 0
        ):  # it refuses to run as root, and nobody else may be able to enter root's folders
            user = pwd.getpwnam("nobody")
            os.chown(folder, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid}
            if not all(parent.stat().st_mode & 1 for parent in programs.parents):
                programs = shutil.copytree(programs.parent, Path(folder, "tools"), symlinks=True) / "bin"

        def run(program, *words):
            command = [programs / program, "-D", f"{folder}/data", *words]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)

        run("initdb", "-U", "tracker", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql://tracker:not-to-be-shown@127.0.0.1:{port}"
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(autouse=True)
def address(server, monkeypatch):
    name = f"test{next(NUMBERS)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("TRACKER_DB", f"{server}/{name}")
    return f"{server}/{name}"


@pytest.mark.parametrize(
    "check",
    [
        test_store.test_the_migrations_give_the_schema,
        test_store.test_a_failed_transaction_leaves_nothing,
        test_store.test_export_has_a_row_for_each_point_and_for_each_result_without_one,
        slow(test_faults.test_eight_processes_writing_at_once_lose_nothing),
    ],
)
def test_what_holds_for_sqlite(check):
    check()


def test_imported_and_measured_nights_are_judged_and_posted_together(hub):
    rows = (f"2026-01-0{day},{day}aaaaaa,net,{10 if day < 5 else 20}" for day in range(1, 8))
    write("old.csv", "\n".join(["date,commit,case,latency_ms", *rows]))
    tracker("import", "old.csv")
    tracker("import", "old.csv")
    tracker("nightly", "--suite", light_suite(), "--post")
    assert len(exported()) == 8 and len(hub.comments) == 1
    assert [each["state"] for each in json.loads(tracker("incidents", "--format", "json").out)] == ["open"]
    assert "holds 8 nights" in tracker("doctor", "--suite", "suite.yaml").out
    assert Path(tracker("site", "out").out.strip()).exists()
    tracker("accept", "1", "--note", "meant")
    tracker("prune")


def test_shards_that_run_at_once_post_one_comment_and_bisect(hub):
    test_stateless.test_shards_that_run_at_once_post_one_comment_and_bisect(hub, sync=None)


def copy_to_server(address, version):
    source, target = sa.create_engine("sqlite:///tracker.db"), postgres.engine(address)
    with source.connect() as old, target.begin() as new:
        settings = alembic.config.Config(attributes={"connection": new})
        settings.set_main_option("script_location", str(bundled.MIGRATIONS))
        alembic.command.upgrade(settings, version)
        new.exec_driver_sql("DELETE FROM memo")  # Migration 0004 has put the settings there.
        tables = sa.MetaData()
        tables.reflect(old)
        for table in (each for each in tables.sorted_tables if each.name != "alembic_version"):
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), list(map(dict, rows)))
        postgres.catch_up(new, [table for table in tables.sorted_tables if "id" in table.c])


def test_every_fact_of_the_second_release_moves_to_its_table(address, hub):
    test_release.install_with_every_kind_of_fact(hub)
    copy_to_server(address, "0007")
    test_release.check_that_every_fact_has_moved(address)


def test_the_releases_database_is_backed_up_and_opens_whole_and_a_newer_is_refused(address, hub):
    test_release.install(hub)
    copy_to_server(address, "0003")
    test_release.check_that_it_opens_whole()
    test_release.check_that_nothing_is_posted_twice(hub)
    [copy] = Path(os.environ["XDG_DATA_HOME"]).rglob("*.format-0003.bak")
    assert exported("--db", copy) == exported()
    with psycopg.connect(address) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer tracker" in tracker("export", code=2).err


def test_a_server_that_refuses_is_an_outside_failure_and_its_password_is_not_shown(server):
    error = tracker("export", "--db", f"{server}/absent", code=3).err
    error += tracker("doctor", "--suite", light_suite(), "--db", f"{server}/absent", code=1).out
    assert error.count("does not exist") == 2 and "not-to-be-shown" not in error
