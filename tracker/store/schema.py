"""The tables as the latest migration leaves them. docs/storage.md explains each."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

# Every constraint has a name, since SQLite migrations that rebuild a table drop those without one.
metadata = MetaData(
    naming_convention={"uq": "uq_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"}
)

revision = Table(
    "revision",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sha", Text, nullable=False, unique=True),
    Column("subject", Text, nullable=False),
    Column("repo_url", Text, nullable=False),
    Column("position", Integer),
)

ancestry = Table(
    "ancestry",
    metadata,
    Column("descendant_id", ForeignKey("revision.id"), primary_key=True),
    Column("ancestor_id", ForeignKey("revision.id"), primary_key=True),
)

testbed = Table(
    "testbed",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    UniqueConstraint("name", "fingerprint"),
)

case = Table(
    "bench_case",  # CASE is a keyword
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("identity", Text, nullable=False),
    Column("suite", Text, nullable=False),
    Column("caption", Text, nullable=False),
    Column("params", Text, nullable=False),
    Column("parent", Text, nullable=False, server_default=""),
    UniqueConstraint("name", "identity"),
)

package_set = Table(
    "package_set",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packages", Text, nullable=False),
)

run = Table(
    "run",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("night", Date, nullable=False),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("testbed_id", ForeignKey("testbed.id"), nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("line", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("branch", Text, nullable=False),
    Column("tracker_version", Text, nullable=False),
    Column("environment", Text, nullable=False),
    Column("started_at", DateTime, nullable=False),  # UTC
    Column("build_error", Text),
    Column("build_log", Text),
    Column("measured_at", DateTime),  # UTC; of an imported run, the time in its file
    Column("is_tip", Boolean),
    Column("package_set", Text, nullable=False, server_default=""),  # its digest; empty if none is known
    Column("is_backfill", Boolean),
    Column("host", Text, nullable=False, server_default=""),  # only if its testbed is not named after it
    UniqueConstraint("night", "revision_id", "testbed_id", "line", "purpose", "attempt"),
    Index("ix_run_revision", "revision_id"),
)
NIGHTLY = "nightly"  # the purpose of a run that belongs in reports, measured or imported

result = Table(
    "result",
    metadata,
    Column("run_id", ForeignKey("run.id"), primary_key=True),
    Column("bench_case_id", ForeignKey("bench_case.id"), primary_key=True),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("details", Text, nullable=False),
    Column("disturbance", Text, nullable=False, server_default=""),
    Column("rules", Text, nullable=False, server_default=""),
    Column("counts", Text, nullable=False, server_default=""),
    Column("curves", Text, nullable=False, server_default=""),
)

trial = Table(
    "trial",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("run.id"), nullable=False),
    Column("bench_case_id", ForeignKey("bench_case.id"), nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("log", Text, nullable=False),
    Column("details", Text, nullable=False),
    Column("duration_s", Double, nullable=False),
    Column("disturbance", Text, nullable=False, server_default=""),
    Column("spent_s", Double),  # NULL where only the process's own duration is known
    Column("round", Integer, nullable=False, server_default="1"),
    Column("shard", Text, nullable=False, server_default=""),
    Index("ix_trial_result", "run_id", "bench_case_id"),
)

sample = Table(
    "sample",
    metadata,
    Column("trial_id", ForeignKey("trial.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("metric", Text, nullable=False),
    Column("warmup", Boolean, nullable=False),
    Column("value", Double, nullable=False),
)

series = Table(
    "series",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("testbed_id", ForeignKey("testbed.id"), nullable=False),
    Column("bench_case_id", ForeignKey("bench_case.id"), nullable=False),
    Column("metric", Text, nullable=False),
    Column("unit", Text, nullable=False),
    Column("better", Text, nullable=False),
    UniqueConstraint("testbed_id", "bench_case_id", "metric", "unit"),
)

point = Table(
    "point",
    metadata,
    Column("run_id", ForeignKey("run.id"), primary_key=True),
    Column("series_id", ForeignKey("series.id"), primary_key=True),
    Column("value", Double, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("night", Date, primary_key=True),
    Column("line", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("sent_version", Integer, nullable=False),
)

first_stat = Table(
    "first_stat",
    metadata,
    Column("bench_case_id", ForeignKey("bench_case.id"), primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("stat", Text, nullable=False),
)

project = Table(
    "project",  # It has one row.
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("first_commit", Text),
    Column("results_stamp", BigInteger, nullable=False),
)

shard_plan = Table(
    "shard_plan",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("shards", Integer, nullable=False),
    Column("cases", Text, nullable=False),
)

training = Table(
    "training",
    metadata,
    Column("testbed", Text, primary_key=True),
    Column("case_name", Text, primary_key=True),
    Column("started_on", Date, nullable=False),
    Column("is_finished", Boolean, nullable=False),
)

floor = Table(
    "floor",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),  # its place in the settings
    Column("cases", Text),  # a pattern; NULL for a metric's own floor
    Column("metric", Text, nullable=False),
    Column("relative", Double),
    Column("absolute", Double),
)

alias = Table(
    "alias",
    metadata,
    Column("old_name", Text, primary_key=True),
    Column("new_name", Text, nullable=False),
)

analysis = Table(
    "analysis",
    metadata,
    Column("line", Text, primary_key=True),
    Column("first_left", Date, nullable=False),
    Column("last_done", Date),
    Column("method", Text, nullable=False),  # empty once every series must be judged anew
)

incident = Table(
    "incident",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("testbed_id", ForeignKey("testbed.id")),  # NULL for a number that is only reserved
)

incident_event = Table(
    "incident_event",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("incident_id", ForeignKey("incident.id"), nullable=False),
    Column("night", Date, nullable=False),
    Column("kind", Text, nullable=False),
    Column("bench_case_id", ForeignKey("bench_case.id")),  # NULL for an event of the whole incident
    Column("series_id", ForeignKey("series.id")),  # NULL for that too, and for a failure
    Column("content", Text, nullable=False),
    Index("ix_incident_event_incident", "incident_id"),
)

finding = Table(
    "finding",
    metadata,
    Column("incident_id", ForeignKey("incident.id"), primary_key=True),
    Column("night", Date, primary_key=True),
    Column("content", Text, nullable=False),
)

backfill_search = Table(
    "backfill_search",
    metadata,
    Column("testbed", Text, primary_key=True),
    Column("case_name", Text, primary_key=True),
    Column("good", Text, primary_key=True),
    Column("bad", Text, primary_key=True),
    Column("content", Text, nullable=False),
)

unplaced = Table(
    "unplaced",  # Only migration 0008 writes it.
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),
)

decision = Table(
    "decision",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),
)

request = Table(
    "request",
    metadata,
    Column("key", Text, primary_key=True),
    Column("is_closed", Boolean, nullable=False),
    Column("content", Text, nullable=False),
)

repository = Table(
    "repository",
    metadata,
    Column("place", Text, primary_key=True),
    Column("author", Text),
    Column("read_to", DateTime),  # UTC
)

issue = Table(
    "issue",
    metadata,
    Column("place", Text, primary_key=True),
    Column("title", Text, primary_key=True),
    Column("number", Integer, nullable=False),
)

first_post = Table(
    "first_post",
    metadata,
    Column("place", Text, primary_key=True),
    Column("comment", Text, primary_key=True),
    Column("incidents", Text, nullable=False),
)

told_author = Table(
    "told_author",
    metadata,
    Column("place", Text, primary_key=True),
    Column("incident_id", Integer, primary_key=True, autoincrement=False),
    Column("sha", Text, primary_key=True),
    Column("login", Text, nullable=False),
)

chat_message = Table(
    "chat_message",
    metadata,
    Column("incident_id", Integer, primary_key=True, autoincrement=False),
    Column("chat", Text, primary_key=True),
    Column("is_sent", Boolean, nullable=False),
)
