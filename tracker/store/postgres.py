"""What differs when the database is PostgreSQL."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from tracker.errors import TrackerError

CONNECT_S = 30


def is_url(text: str) -> bool:
    return text.startswith(("postgresql://", "postgres://", "postgresql+psycopg://"))


def shown(url: str) -> str:
    """The address without its password, wherever that is given."""
    return _parsed(url).set(drivername="postgresql", query={}).render_as_string(hide_password=True)


def engine(url: str) -> sa.Engine:
    try:
        # No pool: a connection left idle through a night's build may be gone.
        made = sa.create_engine(
            _parsed(url), poolclass=sa.NullPool, connect_args={"connect_timeout": CONNECT_S}
        )
    except ImportError:
        raise TrackerError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from None
    sa.event.listen(made, "begin", _begin)
    return made


@contextmanager
def exclusive(engine: sa.Engine, name: str) -> Iterator[None]:
    """Among all machines. The server releases it if this process dies."""
    with engine.connect().execution_options(unguarded=True) as connection:
        connection.execute(sa.select(sa.func.pg_advisory_lock(zlib.crc32(name.encode()))))
        connection.commit()
        yield


def catch_up(connection: sa.Connection, tables: Iterable[sa.Table]) -> None:
    """Move the sequences past rows that were added with ids of their own, which they do not notice."""
    for table in tables if connection.dialect.name == "postgresql" else ():
        sequence = sa.func.pg_get_serial_sequence(table.name, "id")
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


def copy_to_sqlite(connection: sa.Connection, target: Path) -> None:
    """The tables as they are, in whichever format, so that the copy opens like any other database."""
    tables = sa.MetaData()
    tables.reflect(connection)
    for column in (column for table in tables.sorted_tables for column in table.columns):
        column.type, column.server_default = column.type.as_generic(), None
    copy = sa.create_engine(sa.URL.create("sqlite", database=str(target)), poolclass=sa.NullPool)
    with copy.begin() as output:
        tables.create_all(output)
        for table in tables.sorted_tables:
            for rows in (
                connection.execute(sa.select(table).execution_options(yield_per=20_000))
                .mappings()
                .partitions()
            ):
                output.execute(table.insert(), list(map(dict, rows)))


def _parsed(url: str) -> sa.URL:
    try:
        return sa.make_url(url).set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError):
        raise TrackerError("--db is no address. Write postgresql://USER@HOST:PORT/NAME.") from None


def _begin(connection: sa.Connection) -> None:
    """Writers take turns and a reader sees one moment, as in SQLite."""
    options = connection.get_execution_options()
    if options.get("writes"):
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(1)")
    elif not options.get("unguarded"):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
