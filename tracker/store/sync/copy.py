"""The local SQLite file that stands for the remote's database. It asks nothing of the network."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tracker.errors import ServiceError, TrackerError
from tracker.store import recording
from tracker.store.database import LOCK_WAIT_S, Change, Connection, Database, formats
from tracker.store.sync import chunks
from tracker.store.sync.remote import Remote

MOST_SAMPLES = 1_000_000  # Raw samples would outgrow all else a hundredfold, so only the newest are kept.


class Diverged(ServiceError):
    """What the copy holds cannot be put on top of what the remote holds now."""


def driver_of(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


class Copy(Database):
    def __init__(self, file: Path, remote: Remote) -> None:
        super().__init__(file, create=True, migrate=False)
        self.file, self.remote = file, remote
        self._prepare()

    @property
    def base(self) -> chunks.Base:
        with self._driver(writes=False) as driver:
            return chunks.base(driver)

    @property
    def is_changed(self) -> bool:
        with self._driver(writes=False) as driver:
            return chunks.is_changed(driver)

    @property
    def format(self) -> str | None:
        """It is None while there is no database."""
        with self._driver(writes=False) as driver:
            return chunks.format_of(chunks.layout(driver))

    def fill_from(self, file: Path) -> None:
        """Take over an ordinary database, which stays as it is."""
        with (
            self._explained(),
            closing(sqlite3.connect(file, timeout=LOCK_WAIT_S)) as source,
            closing(sqlite3.connect(self.file)) as target,
        ):
            source.backup(target)
        with self._driver() as driver:
            chunks.make_plain(driver)
        self._prepare()

    def become(self, tree: str, then: Sequence[Change]) -> None:
        """Drop every change, take on that tree, and make these changes to it: all of that, or nothing."""
        files = self.remote.files(tree)
        assert files is not None
        with self._explained(), self._transaction(writes=True, foreign_keys=False) as connection:
            driver = driver_of(connection)
            base = chunks.base(driver)
            try:
                layout = next(self.remote.read([files[chunks.LAYOUT]])).decode() if files else ""
                self._check(layout, is_written_to=bool(then))
                chunks.load(driver, files, self.remote.files(base.tree), layout, self.remote.read)
            except (
                KeyError,
                ValueError,
                TypeError,
                sqlite3.IntegrityError,
                sqlite3.ProgrammingError,
            ) as error:
                raise TrackerError(
                    f"{self.remote.name}: is damaged, or is no tracker's database ({error!r}). "
                    "Restore a backup."
                ) from None
            chunks.mark_equal(driver, tree)
            for change in then:
                change(connection)
                chunks.mark_unsent(driver)

    def as_tree(self) -> str:
        with self.write() as connection:
            if chunks.format_of(chunks.layout(driver_of(connection))) == formats()[-1]:
                recording.keep_newest_samples(connection, MOST_SAMPLES)
        with self._driver() as driver:
            base = chunks.base(driver)
            if not chunks.is_changed(driver):
                return base.tree
            old = self.remote.files(base.tree)
            assert old is not None  # The base is what was last fetched.
            return self.remote.make_tree(base.tree, chunks.dump(driver, old))

    def mark_equal(self, tree: str) -> None:
        with self._driver() as driver:
            chunks.mark_equal(driver, tree)

    def set_aside(self) -> None:
        """Keep what was never pushed as an ordinary database, whose name says since when that is."""
        since = self.base.unsent_since or datetime.now(UTC)
        self.back_up(self.file.with_name(f"unsent-{since.timestamp():.0f}-{time.time_ns()}.db"))

    def those_set_aside(self) -> dict[Path, datetime]:
        files = sorted(self.file.parent.glob("unsent-*-*.db"))
        return {file: datetime.fromtimestamp(int(file.name.split("-")[1]), UTC) for file in files}

    def _check(self, layout: str, is_written_to: bool) -> None:
        version = chunks.format_of(layout)
        if version not in (None, *formats()):
            raise Diverged(
                f"{self.remote.name}: was written by a newer tracker (format {version}). Upgrade this one."
            )
        if is_written_to and version != formats()[-1]:
            raise Diverged(f"{self.remote.name}: was replaced while this command ran.")

    def _prepare(self) -> None:
        with self._driver() as driver:
            chunks.prepare(driver)

    @contextmanager
    def _driver(self, writes: bool = True) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._transaction(writes=writes) as connection:
            yield driver_of(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ServiceError(
                f"{self.file}: {error}. Check the free space. That file is a copy, and may be deleted."
            ) from None


@contextmanager
def opened(file: Path, remote: Remote) -> Iterator[Copy]:
    """A copy that is damaged is made anew."""
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as connection:
        try:
            connection.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                file.unlink()
    with closing(Copy(file, remote)) as copy:
        yield copy
