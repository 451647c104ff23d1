"""Open, migrate and back up the database, and hand out transactions."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from tracker import bundled
from tracker.errors import ServiceError, TrackerError
from tracker.store import postgres
from tracker.store.paths import folder_of_server, sqlite_path
from tracker.store.sync import chunks

LOCK_WAIT_S = 120

Connection = sa.Connection
Change = Callable[[Connection], None]


class Database:
    path: Path | str  # what messages call it

    def __init__(self, path: Path | str, create: bool, migrate: bool = True) -> None:
        """A file's path, or the address of a PostgreSQL database."""
        if isinstance(path, str):
            self.path, self.exists, self._engine = postgres.shown(path), True, postgres.engine(path)
        else:
            self._open_file(path, create)
        if migrate:
            self._migrate()

    def _open_file(self, path: Path, create: bool) -> None:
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

    @classmethod
    @contextmanager
    def open(cls, path_or_url: str, create: bool = False, migrate: bool = True) -> Iterator["Database"]:
        where = path_or_url if postgres.is_url(path_or_url) else sqlite_path(path_or_url)
        with closing(cls(where, create, migrate)) as database:
            yield database

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def private_copy(self) -> Iterator["Database"]:
        """One that may be changed freely. It goes by this one's name."""
        with tempfile.TemporaryDirectory(prefix="tracker-") as folder:
            self.back_up(Path(folder, "copy.db"))
            with Database.open(str(Path(folder, "copy.db"))) as copy:
                copy.path = self.path
                yield copy

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """The transaction is committed whole on leaving, or not at all."""
        with self._transaction(writes=True) as connection:
            yield connection

    def write_soon(self, change: Change) -> None:
        """For what is written often. It is a write like any other, unless the database is kept in a remote.

        There it may be pushed later, and is called again if another tracker has pushed first. So the caller
        must not keep an id that it gives out.
        """
        with self.write() as connection:
            change(connection)

    def push(self) -> None:
        """Make sure that what is written so far outlives this machine, before anybody is told of it."""

    @property
    def alone_as(self) -> str | None:
        """It is None, unless pushes to a remote are failing. Then it tells this command from every other."""
        return None

    def examine(self) -> str | None:
        """Returns the database's format, or None while it is empty. Damage is an error."""
        with self.read() as connection:
            version = self._version(connection, formats())
            if (
                isinstance(self.path, Path)
                and connection.exec_driver_sql("PRAGMA quick_check").scalar() != "ok"
            ):
                raise TrackerError(f"{self.path}: is corrupt. Restore a backup.")
        return version

    def beside(self, suffix: str) -> Path:
        """A file that belongs to the database."""
        if isinstance(self.path, Path):
            return self.path.with_name(self.path.name + suffix)
        return folder_of_server(self.path) / f"tracker.db{suffix}"

    def on_one_machine(
        self, doing: str, is_long: bool = False, may_go_alone: bool = False
    ) -> AbstractContextManager[None]:
        """A lock among the machines that share the database. A file lock guards only one.

        In a remote it also keeps the others from writing, unless it `is_long`. With `may_go_alone`, a command
        that measures goes on without it while the remote fails.
        """
        return nullcontext() if isinstance(self.path, Path) else postgres.exclusive(self._engine, doing)

    def back_up(self, target: Path) -> None:
        """A consistent copy, also while another process writes."""
        if isinstance(self.path, Path) and target.exists() and target.samefile(self.path):
            raise TrackerError(f"{target}: is the database itself. Name another file.")
        if target.parts[:1] and target.parts[0].endswith(":"):
            raise TrackerError("A backup is written to a file, not to an address. Name a file.")
        if target.is_dir() or (target.is_file() and target.stat().st_size and not _is_ours(target)):
            raise TrackerError(f"{target}: exists, and is no earlier backup. Name another file.")
        partial = target.with_name(target.name + ".partial")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            if isinstance(self.path, Path):
                with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_S)) as source:
                    source.execute("VACUUM INTO ?", [str(partial)])
                with closing(sqlite3.connect(partial, isolation_level=None)) as copy:
                    copy.execute("BEGIN")
                    chunks.make_plain(copy)
                    copy.execute("COMMIT")
            else:
                with self.read() as connection:
                    postgres.copy_to_sqlite(connection, partial)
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
        if isinstance(self.path, str) and isinstance(error, OperationalError):
            problem = str(error.orig).strip().splitlines()[0]
            return ServiceError(
                f"{self.path}: {problem}. Check --db and the server; earlier results are kept."
            )
        name = getattr(error.orig, "sqlite_errorname", "")
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            return TrackerError(
                f"{self.path}: is corrupt, or not a database. Restore a backup or name another."
            )
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
            return TrackerError(f"{self.path}: {error.orig}. Check its permissions and its folder's.")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")):
            return ServiceError(
                f"{self.path}: {error.orig}. Earlier results are kept; run the command again."
            )
        return error

    def _version(self, connection: Connection, known: list[str]) -> str | None:
        tables = [
            name for name in sa.inspect(connection).get_table_names() if not name.startswith(chunks.OWN)
        ]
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
        known = formats()
        with self.read() as connection:
            if self._version(connection, known) == known[-1]:
                return
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(bundled.MIGRATIONS).replace("%", "%%"))
        # With foreign keys on, rebuilding a table would delete or refuse the rows that refer to it.
        with self._transaction(writes=True, foreign_keys=False) as connection:
            version = self._version(connection, known)  # another process may have been faster
            if version and version != known[-1]:
                self._back_up_format(version)
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")

    def _back_up_format(self, version: str) -> None:
        self.back_up(self.beside(f".format-{version}.bak"))


def put(connection: Connection, table: sa.Table, **values: Any) -> None:
    """Add the row, or change these columns of the one that has its primary key."""
    key = {column.name: values[column.name] for column in table.primary_key}
    if not connection.execute(table.update().filter_by(**key).values(values)).rowcount:
        connection.execute(table.insert(), values)


def formats() -> list[str]:
    """The oldest first."""
    return sorted(path.name.split("_")[0] for path in (bundled.MIGRATIONS / "versions").glob("*.py"))


def _is_ours(path: Path) -> bool:
    """Whether the file is a tracker's database, and not another program's."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            return bool(
                connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'bench_case'").fetchall()
            )
    except sqlite3.Error:
        return False


def _begin(connection: Connection) -> None:
    """The driver's own transactions leave DDL out, and fail at once when a reader turns writer."""
    options = connection.get_execution_options()
    connection.exec_driver_sql(
        f"PRAGMA foreign_keys = {'ON' if options.get('foreign_keys', True) else 'OFF'}"
    )
    connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")
