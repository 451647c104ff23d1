"""Runs, their results, and the comments that are due."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _text(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _link(owner: str, table: str, primary_key: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", name=f"fk_{owner}_{table}_id")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "revision",
        _id(),
        *_text("sha", "subject", "repo_url"),
        sa.Column("position", sa.Integer),
        sa.UniqueConstraint("sha", name="uq_revision"),
    )
    op.create_table(
        "testbed",
        _id(),
        *_text("name", "fingerprint"),
        sa.UniqueConstraint("name", "fingerprint", name="uq_testbed"),
    )
    op.create_table(
        "bench_case",
        _id(),
        *_text("name", "identity", "suite", "caption", "params"),
        sa.UniqueConstraint("name", "identity", name="uq_bench_case"),
    )
    op.create_table(
        "run",
        _id(),
        sa.Column("night", sa.Date, nullable=False),
        _link("run", "revision"),
        _link("run", "testbed"),
        sa.Column("attempt", sa.Integer, nullable=False),
        *_text("line", "purpose", "project", "branch", "tracker_version", "environment"),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("build_error", sa.Text),
        sa.Column("build_log", sa.Text),
        sa.UniqueConstraint(
            "night", "revision_id", "testbed_id", "line", "purpose", "attempt", name="uq_run"
        ),
    )
    op.create_index("ix_run_revision", "run", ["revision_id"])
    op.create_table(
        "result",
        _link("result", "run", primary_key=True),
        _link("result", "bench_case", primary_key=True),
        *_text("status", "reason", "details"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "trial",
        _id(),
        _link("trial", "run"),
        _link("trial", "bench_case"),
        *_text("status", "reason", "log", "details"),
        sa.Column("duration_s", sa.Double, nullable=False),
    )
    op.create_index("ix_trial_result", "trial", ["run_id", "bench_case_id"])
    op.create_table(
        "sample",
        _link("sample", "trial", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *_text("metric"),
        sa.Column("warmup", sa.Boolean, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "series",
        _id(),
        _link("series", "testbed"),
        _link("series", "bench_case"),
        *_text("metric", "unit", "better"),
        sa.UniqueConstraint("testbed_id", "bench_case_id", "metric", "unit", name="uq_series"),
    )
    op.create_table(
        "point",
        _link("point", "run", primary_key=True),
        _link("point", "series", primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "outbox",
        sa.Column("night", sa.Date, primary_key=True),
        sa.Column("line", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("sent_version", sa.Integer, nullable=False),
    )
    op.create_table("memo", sa.Column("key", sa.Text, primary_key=True), *_text("value"))
