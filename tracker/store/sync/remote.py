"""What a copy needs of the remote, and what the trackers that share one tell each other there."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Protocol

from tracker.store.sync.chunks import Files

LEASE_S = 60  # A lock is free again so long after its holder died, or after as long as it had been held.
LONGEST_LEASE_S = 1800
MOST_WRITERS = 100
SUBJECT = "The performance tracker's database"


class Remote(Protocol):
    """One ref. A commit, or a tree, that does not exist is the empty string. A fault is a ServiceError."""

    @property
    def name(self) -> str:
        """What messages call it."""

    def fetch(self) -> str:
        """Get the commit at which the ref stands."""

    def describe(self, commit: str) -> tuple[str, str]:
        """Its tree and its message."""

    def files(self, tree: str) -> Files | None:
        """It is None if the tree is no longer known."""

    def read(self, hashes: Sequence[str]) -> Iterator[bytes]: ...

    def make_tree(self, old: str, changes: Iterable[tuple[str, bytes | None]]) -> str: ...

    def make_commit(self, tree: str, message: str, parent: str) -> str: ...

    def push(self, commit: str, replacing: str) -> None:
        """It fails unless the ref still stands at `replacing`."""

    def keep(self, commit: str, name: str) -> None:
        """Give the commit a further ref of its own."""


@dataclass(frozen=True)
class Lease:
    holder: str
    since: float
    until: float

    @classmethod
    def begun(cls, holder: str, since: float) -> "Lease":
        """It grows with its age, so a lock that is held for hours costs only a few pushes."""
        now = time.time()
        return cls(holder, since, now + min(max(LEASE_S, now - since), LONGEST_LEASE_S))

    @property
    def is_over(self) -> bool:
        """One from a clock that is far ahead must not stop everybody else."""
        return not 0 < self.until - time.time() < 2 * LONGEST_LEASE_S

    @property
    def is_due(self) -> bool:
        """Whether it is time to renew it."""
        now = time.time()
        return self.until - now < (Lease.begun(self.holder, self.since).until - now) / 2


@dataclass(frozen=True)
class Ledger:
    """It is the message of each commit, so it changes together with the data, or not at all."""

    pushes: int = 0
    locks: Mapping[str, Lease] = field(default_factory=dict)
    # How many writes of each of the latest trackers have arrived. A push may arrive and its answer be lost.
    arrived: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, message: str) -> "Ledger":
        fields = json.loads(message.removeprefix(SUBJECT))
        locks = {name: Lease(**lease) for name, lease in fields["locks"].items()}
        return cls(int(fields["pushes"]), locks, fields["arrived"])

    @property
    def message(self) -> str:
        return f"{SUBJECT}\n\n{json.dumps(asdict(self))}\n"

    def held_by(self, writer: str) -> dict[str, Lease]:
        return {name: lease for name, lease in self.locks.items() if lease.holder == writer}

    def held_by_others(self, writer: str) -> dict[str, Lease]:
        return {name: each for name, each in self.locks.items() if each.holder != writer and not each.is_over}

    def after(self, writer: str, locks: Iterable[str], writes: int) -> "Ledger":
        """The next one, in which the writer holds just these locks."""
        held, now = self.held_by(writer), time.time()
        own = {name: Lease.begun(writer, held[name].since if name in held else now) for name in locks}
        others = [(name, count) for name, count in self.arrived.items() if name != writer]
        arrived = dict([*others[1 - MOST_WRITERS :], (writer, writes)])
        return Ledger(self.pushes + 1, self.held_by_others(writer) | own, arrived)


@dataclass(frozen=True)
class Head:
    """Where the ref stands."""

    commit: str = ""
    tree: str = ""
    ledger: Ledger = field(default_factory=Ledger)
