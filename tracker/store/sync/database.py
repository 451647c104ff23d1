"""The database that commands see when it is kept in a remote."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tracker.store.database import Change, Connection, Database, formats
from tracker.store.sync import chunks
from tracker.store.sync.copy import driver_of
from tracker.store.sync.replica import TURN, Replica


class SyncedDatabase(Database):
    def __init__(self, replica: Replica, migrate: bool, first_content: Path | None = None) -> None:
        """`first_content` is an ordinary database, which is taken over if the remote has none."""
        self.replica, self._first_content = replica, first_content
        super().__init__(replica.copy.file, create=True, migrate=migrate)

    @property
    def alone_as(self) -> str | None:
        return self.replica.writer if self.replica.fault else None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._holding(TURN, may_go_alone=True), self._writing(None) as connection:
            yield connection

    def write_soon(self, change: Change) -> None:
        with self._writing(change) as connection:
            change(connection)
        if self.replica.stores:
            self.replica.push_if_due()

    def push(self) -> None:
        if self.replica.stores:
            self.replica.push()

    def on_one_machine(
        self, doing: str, is_long: bool = False, may_go_alone: bool = False
    ) -> AbstractContextManager[None]:
        return self._holding(doing if is_long else TURN, may_go_alone)

    def _holding(self, lock: str, may_go_alone: bool) -> AbstractContextManager[None]:
        return self.replica.holding(lock, may_go_alone) if self.replica.stores else nullcontext()

    @contextmanager
    def _writing(self, change: Change | None) -> Iterator[Connection]:
        with super().write() as connection:
            driver = driver_of(connection)
            before = driver.total_changes
            yield connection
            # A function that changes nothing here may yet change what another tracker has pushed.
            is_unsent = self.replica.stores and (change is not None or driver.total_changes > before)
            if is_unsent:
                chunks.mark_unsent(driver)
        if is_unsent:
            self.replica.wrote(change)

    def _migrate(self) -> None:
        copy = self.replica.copy
        if copy.format == formats()[-1]:
            return
        with self._holding(TURN, may_go_alone=True):
            if copy.format is None and self._first_content:
                copy.fill_from(self._first_content)
            super()._migrate()
            if self.replica.stores:
                self.replica.wrote()

    def _back_up_format(self, version: str) -> None:
        if self.replica.stores:
            self.replica.keep_as(f"format-{version}")
