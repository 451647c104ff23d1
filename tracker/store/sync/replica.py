"""Keep a local copy and the remote in step, so that the writes of all trackers happen one after another.

Every push replaces exactly the commit that the copy was made from, or it fails. So no push can undo another.
A write then has two ways to be sure of its place:

- It takes the *turn* first, which is a lock in the ledger. Nobody else pushes data until that is given back.
- It is a function. If another tracker was quicker, the copy takes on that one's data and calls it again.

A command that measures goes on *alone* while its pushes fail, since its results could not be had again.
"""

import logging
import random
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tracker.errors import ServiceError, TrackerError
from tracker.store.database import Change
from tracker.store.sync.copy import Copy, Diverged
from tracker.store.sync.remote import LEASE_S, Head, Ledger

TURN = "writing"
PAUSES_S = (1, 2, 4, 8)  # before each further try at a remote that has failed
POLL_S = 2
# A write that can wait is pushed at once, unless so many have come faster than one in so many seconds.
BURST, PUSH_EVERY_S = 10, 30
HISTORY = 200  # After so many pushes the ref starts a new history, so that the remote can drop the old.

_log = logging.getLogger(__name__)


class _Write(NamedTuple):
    number: int
    change: Change | None  # It is None for one that cannot be made again.


class Replica:
    def __init__(self, copy: Copy, patience_s: float) -> None:
        self.copy, self.remote, self.patience_s = copy, copy.remote, patience_s
        self.writer = secrets.token_hex(8)
        self.stores = False  # What a command that only reads has written is never pushed.
        self.may_go_alone = False
        self.fault: ServiceError | None = None  # It is set while it is alone.
        self._head = Head()
        self._unsent: list[_Write] = []
        self._writes = 0
        self._locks: dict[str, bool] = {}  # For each that it wants: whether it may go on without.
        self._pushes_left, self._counted_at = float(BURST), time.monotonic()
        self._using_remote = threading.RLock()  # Another thread renews the leases.

    def start(self, stores: bool) -> None:
        """Fetch. What an earlier command could not push stays in the copy, or else is set aside."""
        self.stores = stores
        is_unsent = self.copy.base.unsent_since is not None
        try:
            self._patiently(self._fetch)
        except ServiceError as fault:
            if stores or not is_unsent:
                raise
            _log.warning("warning: %s\nThis is the copy of a command that could not push.", fault)
            return
        if is_unsent:
            self.wrote()
        try:
            self._follow_at_any_rate()
        except Diverged as fault:
            raise TrackerError(str(fault)) from None

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent or self.copy.those_set_aside())

    def wrote(self, change: Change | None = None) -> None:
        self._writes += 1
        self._unsent.append(_Write(self._writes, change))

    @contextmanager
    def holding(self, lock: str, may_go_alone: bool) -> Iterator[None]:
        """The copy is up to date on entering. What was written is pushed on leaving.

        Unless it `may_go_alone`, a fault is raised, and what was written in a turn is then dropped.
        """
        if lock in self._locks:
            yield
            return
        self._locks[lock] = may_go_alone = may_go_alone and self.may_go_alone
        try:
            self._send(may_go_alone)
        except BaseException:
            del self._locks[lock]
            raise
        try:
            with self._renewing():
                yield
        finally:
            del self._locks[lock]
            try:
                self._send(may_go_alone)
            except ServiceError:
                if self._unsent:  # A lock that could not be given back only runs out.
                    if lock == TURN:
                        self._unsent.clear()
                        self.copy.become(self.copy.base.tree, ())
                    raise

    def push(self) -> None:
        self._send(self._locks.get(TURN, self.may_go_alone))

    def push_if_due(self) -> None:
        """A fault only puts it off."""
        now = time.monotonic()
        self._pushes_left = min(BURST, self._pushes_left + (now - self._counted_at) / PUSH_EVERY_S)
        self._counted_at = now
        if self._pushes_left >= 1 and TURN not in self._locks:
            self._send(may_go_alone=True)
            self._pushes_left = 0 if self.fault else self._pushes_left - 1

    def keep_as(self, name: str) -> None:
        """The remote keeps the database as it is now, under that name."""
        if self._head.tree and not self.fault:
            with self._using_remote:
                commit = self.remote.make_commit(self._head.tree, Ledger().message, parent="")
                self._patiently(lambda: self.remote.keep(commit, name))

    def rejoin(self) -> None:
        """The last chance for a command that went on alone. Nothing may rely on its copy afterwards."""
        self.fault, self.may_go_alone = None, False
        self._patiently(self._fetch)
        self._follow_at_any_rate()

    def _send(self, may_go_alone: bool) -> None:
        try:
            if self.fault and may_go_alone:
                self._update()
            else:
                self._patiently(self._update)
            self.fault = None
        except ServiceError as fault:
            if not may_go_alone:
                raise
            if not self.fault:
                _log.warning("warning: %s\nThe command goes on, and tries again.", fault)
            self.fault = fault

    def _update(self) -> None:
        """Return once the remote has every write, and shows just the locks that are wanted."""
        is_told = False
        while True:
            with self._using_remote:
                self._follow()
                if not self._unsent and self._shows_own_locks():
                    return
                busy = self._in_the_way()
            if not busy:
                self._push_copy()
            elif not self._fetch():
                if not is_told:
                    _log.warning("Another tracker is %s; waiting for it (%s).", min(busy), self.remote.name)
                    is_told = True
                time.sleep(POLL_S * random.uniform(0.5, 1.5))  # Those who wait must not all wake together.

    def _shows_own_locks(self) -> bool:
        held = self._head.ledger.held_by(self.writer)
        return held.keys() == self._locks.keys() and not any(lease.is_due for lease in held.values())

    def _in_the_way(self) -> set[str]:
        """The locks that it needs, and that others hold."""
        needed = {*self._locks, *([TURN] if self._unsent else [])}
        return needed & self._head.ledger.held_by_others(self.writer).keys()

    def _push_copy(self) -> None:
        base = self.copy.base.tree
        tree = self.copy.as_tree() if self._unsent else base  # This can take so long that a lease is renewed.
        with self._using_remote:
            if self._head.tree != base or self._in_the_way():
                return
            ledger = self._head.ledger.after(self.writer, self._locks, self._writes)
            if (tree == base and self._shows_own_locks()) or self._push(tree, ledger):
                self.copy.mark_equal(tree)
                self._unsent.clear()

    def _push(self, tree: str, ledger: Ledger) -> bool:
        """Returns False if the ref has moved meanwhile, even if this very push moved it."""
        parent = self._head.commit if ledger.pushes % HISTORY else ""
        commit = self.remote.make_commit(tree, ledger.message, parent)
        try:
            self.remote.push(commit, replacing=self._head.commit)
        except ServiceError:
            if self._fetch():
                return False
            raise
        self._head = Head(commit, tree, ledger)
        return True

    def _fetch(self) -> bool:
        """Returns whether the ref has moved."""
        with self._using_remote:
            commit = self.remote.fetch()
            if commit == self._head.commit:
                return False
            self._head = self._head_at(commit) if commit else Head()
            return True

    def _head_at(self, commit: str) -> Head:
        tree, message = self.remote.describe(commit)
        try:
            return Head(commit, tree, Ledger.parse(message))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise TrackerError(
                f"{self.remote.name}: is not of this tracker. Upgrade it, or remove that ref."
            ) from None

    def _follow(self) -> None:
        """Bring the copy up to what was last fetched, with the writes that have not arrived on top."""
        head, base = self._head, self.copy.base
        arrived = head.ledger.arrived.get(self.writer, 0)
        self._unsent = [write for write in self._unsent if write.number > arrived]
        if head.tree == base.tree and (self._unsent or not (base.unsent_since or self.copy.is_changed)):
            return
        if base.tree and not head.tree:
            raise Diverged(
                f"{self.remote.name}: is gone. To put it back, move {self.copy.file} to the path of `db`. "
                "To start anew, delete that file."
            )
        changes = [write.change for write in self._unsent if write.change]
        if len(changes) < len(self._unsent):
            raise Diverged(
                f"{self.remote.name}: another tracker has changed it, while this one could not push."
            )
        self.copy.become(head.tree, changes)

    def _follow_at_any_rate(self) -> None:
        try:
            self._follow()
        except Diverged:
            if not self._unsent or not self._head.tree:
                raise
            self.copy.set_aside()
            self._unsent.clear()
            self._follow()

    def _patiently(self, attempt: Callable[[], object]) -> None:
        waited_s = 0
        for pause_s in PAUSES_S:
            if (waited_s := waited_s + pause_s) > self.patience_s:
                break
            try:
                attempt()
                return
            except Diverged:
                raise
            except ServiceError:
                time.sleep(pause_s)
        attempt()

    @contextmanager
    def _renewing(self) -> Iterator[None]:
        def renew() -> None:
            while not is_over.wait(LEASE_S / 10):
                # If it keeps failing, another tracker takes the lock, and this one's next push finds that.
                with self._using_remote, suppress(TrackerError):
                    ledger = self._head.ledger
                    held = ledger.held_by(self.writer)
                    if any(lease.is_due for lease in held.values()):
                        self._push(
                            self._head.tree, ledger.after(self.writer, held, ledger.arrived[self.writer])
                        )

        is_over = threading.Event()
        thread = threading.Thread(target=renew, daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()
