"""Open, migrate and back up the database, and hand out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from tracker import bundled
from tracker.errors import ServiceError, TrackerError

LOCK_WAIT_S = 120

Connection = sa.Connection


class Database:
    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        # A command that only reads must not leave a database behind at a mistyped path.
        self.exists = create or path.exists()
        if path.is_dir():
            raise TrackerError(f"{path}: is a folder. Name a file, such as {path / 'tracker.db'}.")
        if create:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise TrackerError(
                    f"{path}: cannot be created: {error.strerror}. Choose another --db."
                ) from None
        url = sa.URL.create("sqlite", database=str(path) if self.exists else ":memory:")
        self._engine = sa.create_engine(url, connect_args={"timeout": LOCK_WAIT_S, "isolation_level": None})
        sa.event.listen(self._engine, "begin", _begin)
        self._migrate()

    @classmethod
    @contextmanager
    def open(cls, path_or_url: str, create: bool = False) -> Iterator["Database"]:
        database = cls(sqlite_path(path_or_url), create)
        try:
            yield database
        finally:
            database._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Committed whole on leaving, or not at all."""
        with self._transaction(writes=True) as connection:
            yield connection

    def back_up(self, target: Path) -> None:
        """A consistent copy, also while another process writes."""
        if target.exists() and target.samefile(self.path):
            raise TrackerError(f"{target}: is the database itself. Name another file.")
        partial = target.with_name(target.name + ".partial")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_S)) as source:
                source.execute("VACUUM INTO ?", [str(partial)])
            partial.replace(target)
        except (OSError, sqlite3.Error) as error:
            raise TrackerError(
                f"{target}: the backup failed: {error}. Check the path and free space."
            ) from None

    @contextmanager
    def _transaction(self, **options: Any) -> Iterator[Connection]:
        try:
            with self._engine.connect().execution_options(**options) as connection, connection.begin():
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self._explain(error) from None

    def _explain(self, error: DBAPIError) -> Exception:
        name = getattr(error.orig, "sqlite_errorname", "")
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            return TrackerError(f"{self.path}: is corrupt, or not a database. Restore a backup or fix --db.")
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
            return TrackerError(f"{self.path}: {error.orig}. Check its permissions and its folder's.")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")):
            return ServiceError(
                f"{self.path}: {error.orig}. Earlier results are kept; run the command again."
            )
        return error

    def _version(self, connection: Connection, known: list[str]) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if not tables:
            return None
        if not {"alembic_version", "bench_case"} <= set(tables):
            raise TrackerError(f"{self.path}: is another program's database. Choose another --db.")
        version = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
        if version not in known:
            raise TrackerError(
                f"{self.path}: was written by a newer tracker (format {version}). Upgrade this one."
            )
        return version

    def _migrate(self) -> None:
        known = sorted(path.name.split("_")[0] for path in (bundled.MIGRATIONS / "versions").glob("*.py"))
        with self.read() as connection:
            if self._version(connection, known) == known[-1]:
                return
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(bundled.MIGRATIONS).replace("%", "%%"))
        # With foreign keys on, rebuilding a table would delete or refuse the rows that refer to it.
        with self._transaction(writes=True, foreign_keys=False) as connection:
            version = self._version(connection, known)  # another process may have been faster
            if version not in (None, known[-1]):
                self.back_up(self.path.with_name(f"{self.path.name}.format-{version}.bak"))
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")


def _begin(connection: Connection) -> None:
    """The driver's own transactions leave DDL out, and fail at once when a reader turns writer."""
    options = connection.get_execution_options()
    connection.exec_driver_sql(
        f"PRAGMA foreign_keys = {'ON' if options.get('foreign_keys', True) else 'OFF'}"
    )
    connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")


def sqlite_path(path_or_url: str) -> Path:
    if "://" not in path_or_url:
        return Path(path_or_url)
    try:
        url = sa.make_url(path_or_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise TrackerError("The database must be a file's path or a sqlite:///PATH address. Check --db.")
    return Path(str(url.database)).absolute()
