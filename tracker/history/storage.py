"""Open the database that the settings name: a file, a server, or with `sync` a ref in a git remote."""

import hashlib
import itertools
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import date, timedelta
from pathlib import Path

from tracker.analysis.series import WINDOW_NIGHTS
from tracker.config.settings import Settings
from tracker.errors import ServiceError, TrackerError
from tracker.history import merging, project
from tracker.measure.locks import Lock
from tracker.measure.remote_ref import Address, RemoteRef
from tracker.measure.revisions.git import work_tree_of
from tracker.store import postgres, reading, recording
from tracker.store.database import Database
from tracker.store.paths import sqlite_path
from tracker.store.sync import copy
from tracker.store.sync.database import SyncedDatabase
from tracker.store.sync.replica import Replica

READER_WAITS_S = 3

_log = logging.getLogger(__name__)
# A command opens its database many times, one inside the other. All of those share one copy and one fetch.
_in_use: dict[tuple[str, str], Replica] = {}


def for_reading(settings: Settings, migrate: bool = True) -> AbstractContextManager[Database]:
    """What is written to it is never pushed, so read access to the remote is enough."""
    return _opened(settings, stores=False, create=False, migrate=migrate)


def for_storing(settings: Settings, create: bool = False) -> AbstractContextManager[Database]:
    return _opened(settings, stores=True, create=create, migrate=True)


def for_measuring(settings: Settings) -> AbstractContextManager[object]:
    """Around a whole command that measures. A push that fails is then raised only at its end."""
    return _replica(settings, stores=True, may_go_alone=True) if settings.sync else nullcontext()


def is_shared(settings: Settings) -> bool:
    """Whether several machines can use the database at once."""
    return bool(settings.sync) or postgres.is_url(settings.db)


def drop_old_curves(database: Database, night: date) -> None:
    """Loss curves would make up most of what every job fetches. Those that may be a baseline are kept."""
    before = night - timedelta(WINDOW_NIGHTS)
    with database.read() as connection:
        nights = reading.nights(connection, None)
    if nights and nights[0] < before:
        database.write_soon(lambda connection: recording.drop_curves(connection, before, kept=WINDOW_NIGHTS))


def address_of(settings: Settings) -> Address:
    assert settings.sync
    if postgres.is_url(settings.db):
        raise TrackerError(
            "`sync` keeps an SQLite database, and `db` names PostgreSQL. Set only one of them."
        )
    # `repo` may be somebody else's project, so the repository that holds the settings goes first.
    clone = settings.folder if work_tree_of(settings.folder) else settings.repo
    return Address.of(settings.sync, clone or settings.folder)


@contextmanager
def _opened(settings: Settings, stores: bool, create: bool, migrate: bool) -> Iterator[Database]:
    with _replica(settings, stores) if settings.sync else nullcontext() as replica:
        if replica is None or (replica.copy.format is None and not create):
            with Database.open(settings.db, create, migrate) as database:
                yield database
        else:
            first_content = None if replica.copy.format else _earlier_database(settings)
            with closing(SyncedDatabase(replica, migrate, first_content)) as database:
                yield database


def _earlier_database(settings: Settings) -> Path | None:
    """Another project's results must not end up in this one's remote."""
    with Database.open(settings.db) as database:
        project.check(database, settings)
        return sqlite_path(settings.db) if database.exists else None


@contextmanager
def _replica(settings: Settings, stores: bool, may_go_alone: bool = False) -> Iterator[Replica]:
    key = (str(settings.sync), settings.db)
    if (replica := _in_use.get(key)) and (replica.stores or not stores):
        yield replica
        return
    address = address_of(settings)
    with ExitStack() as stack:
        folder = stack.enter_context(_free_folder(settings, address))
        remote = RemoteRef(address, folder / "git", settings.github.api_url)
        patience_s = settings.github.max_wait_s if stores else min(READER_WAITS_S, settings.github.max_wait_s)
        replica = Replica(stack.enter_context(copy.opened(folder / "copy.db", remote)), patience_s)
        replica.may_go_alone = may_go_alone
        replica.start(stores)
        _take_up_unsent(replica)
        _in_use[key] = replica
        stack.callback(_in_use.pop, key, None)
        try:
            yield replica
        except BaseException:
            try:
                replica.patience_s = 0  # Actions gives a cancelled job only a few seconds.
                _finish(replica)
            except TrackerError as fault:
                _log.warning("warning: %s", fault)
            raise
        _finish(replica)


def _finish(replica: Replica) -> None:
    if not (replica.stores and replica.has_unsent):
        return
    try:
        if replica.fault:
            replica.rejoin()
            _take_up_unsent(replica)
        replica.may_go_alone = False
        replica.push()
    except ServiceError as fault:
        raise ServiceError(
            f"{fault}\nThe next command on this machine pushes what is left. On any other, one that posts "
            "takes it back from the issue, if it was posted."
        ) from None
    for file in replica.copy.those_set_aside() if replica.copy.format else ():
        file.unlink()


def _take_up_unsent(replica: Replica) -> None:
    """Add the results that could not be pushed before another tracker changed the database."""
    for file, since in replica.copy.those_set_aside().items() if replica.copy.format else ():
        with (
            Database.open(str(file)) as source,
            closing(SyncedDatabase(replica, migrate=True)) as database,
            database.on_one_machine("merging", may_go_alone=True),
        ):
            merging.add_recent(database, source, since)


@contextmanager
def _free_folder(settings: Settings, address: Address) -> Iterator[Path]:
    """Each command that is running has a copy of its own, just as if it ran on another machine."""
    file = sqlite_path(settings.db)
    home = file.with_name(f"{file.name}.sync")
    try:
        home.mkdir(parents=True, exist_ok=True)
        (home / ".gitignore").write_text("*\n")
    except OSError as error:
        raise TrackerError(f"{home}: cannot be written: {error.strerror}. Choose another --db.") from None
    name = hashlib.sha256(address.shown.encode()).hexdigest()[:12]
    for number in itertools.count(1):
        folder = home / f"{name}-{number}"
        with closing(Lock(folder / "lock")) as lock:
            if lock.take(wait=False):
                yield folder
                return
