import csv
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from helpers import exported, store_night, tracker
from tracker.config.settings import load
from tracker.store import schema
from tracker.store.database import Database


def test_the_migrations_give_the_schema():
    with Database.open("new.db", create=True) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_failed_transaction_leaves_nothing():
    with Database.open("new.db", create=True) as database:
        with pytest.raises(ZeroDivisionError), database.write() as connection:
            connection.exec_driver_sql("DROP TABLE outbox")
            raise ZeroDivisionError
        with database.read() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM outbox").scalar() == 0
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer tracker"),
        ("DROP TABLE alembic_version", "another program's"),
        (None, "is corrupt"),
    ],
)
def test_a_database_that_is_not_ours_to_write_is_refused_untouched(sql, expected):
    store_night("2026-06-01", "a" * 40, {"net": 1.0})
    path = Path(load().db)
    if sql:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(sql)
    else:
        path.write_bytes(b"not a database" * 100)
    before = path.read_bytes()
    assert expected in tracker("nightly", code=2).err
    assert path.read_bytes() == before


def test_reading_creates_no_database():
    assert "holds no results" in tracker("report", "--db", "typo.db", code=2).err
    assert not Path("typo.db").exists()


def test_a_backup_holds_everything_and_opens_by_url():
    store_night("2026-06-01", "a" * 40, {"net": 1.0})
    for _ in range(2):
        tracker("backup", "copy's/100%.db")
    assert exported("--db", "sqlite:///copy's/100%.db") == exported() != []
    assert "the database itself" in tracker("backup", load().db, code=2).err


def test_export_has_a_row_for_each_point_and_for_each_result_without_one():
    store_night(
        "2026-06-01", "a" * 40, {"=net": {"latency": 0.1 + 0.2, "cosine": -0.5}, "big": ("oom", "@full")}
    )
    header, *rows = csv.reader(io.StringIO(tracker("export").out))
    assert header[:9] == ["date", "commit", "testbed", "case", "status", "metric", "value", "unit", "better"]
    assert [row[3:10] for row in rows] == [
        ["'=net", "ok", "cosine", "-0.5", "", "higher", ""],
        ["'=net", "ok", "latency", "0.30000000000000004", "ms", "lower", ""],
        ["big", "oom", "", "", "", "", "'@full"],
    ]
    assert exported()[2]["value"] is None and exported()[0]["case"] == "=net"
