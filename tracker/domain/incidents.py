"""Incidents: the changes or failures that share a cause."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from tracker.domain.findings import Finding
from tracker.domain.metrics import Metric

Kind = Literal["regression", "improvement", "failure"]
State = Literal["suspected", "open", "accepted", "recovered", "dismissed"]
MemberKey = tuple[str, str, str]  # a case's name and identity, and the metric's name or nothing


@dataclass(frozen=True)
class Place:
    """Where in a history something was measured."""

    night: date
    sha: str
    position: int | None = None

    def is_before(self, other: "Place") -> bool:
        """By git's first-parent order where known, else by night, within which there is then no order."""
        if self.position is not None and other.position is not None and self.position != other.position:
            return self.position < other.position
        return self.night < other.night


@dataclass(frozen=True)
class Member:
    """One series' change, or one case's failure."""

    case: str
    identity: str
    good: Place | None
    bad: Place
    metric: Metric | None = None
    before: float | None = None  # frozen: a regression never becomes normal by lasting
    after: float | None = None
    nights: int = 1  # at the new level, or failing in a row
    confirmed: bool = False
    flaky: bool = False
    reason: str = ""
    ended_on: date | None = None
    differences: tuple[tuple[str, str, str], ...] = ()  # in the environment: what, from and to

    @property
    def key(self) -> MemberKey:
        return self.case, self.identity, self.metric.name if self.metric else ""

    @property
    def size(self) -> float:
        """The change, as a share of the level before it."""
        if self.before is None or self.after is None:
            return 0
        return abs(self.after - self.before) / abs(self.before or self.after or 1)


@dataclass(frozen=True)
class Scope:
    """Which cases an incident touches, in the words of their names."""

    terms: tuple[str, ...] = ()
    cases: int = 0  # how many cases those terms cover
    spared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Incident:
    key: str  # the same in every replay, so that the id is too
    kind: Kind
    state: State
    testbed: str
    fingerprint: str
    opened_on: date  # when it was first seen
    members: tuple[Member, ...]
    good: Place | None
    bad: Place
    scope: Scope = Scope()
    confirmed_on: date | None = None
    closed_on: date | None = None
    note: str = ""
    id: int = 0
    finding: Finding | None = None

    @property
    def is_active(self) -> bool:
        return self.state in ("suspected", "open")

    @property
    def cause(self) -> Literal["code", "machine"] | None:
        if self.finding and (self.finding.outcome == "code" or self.finding.outcome == "machine"):
            return self.finding.outcome
        return "machine" if self.good and self.good.sha == self.bad.sha else None

    @property
    def current(self) -> tuple[Member, ...]:
        """The members that have not recovered; all of them once it is over."""
        return tuple(member for member in self.members if not member.ended_on) or self.members

    @property
    def differences(self) -> tuple[tuple[str, str, str], ...]:
        return next((member.differences for member in self.members if member.bad == self.bad), ())


@dataclass(frozen=True)
class Acceptance:
    """Names series rather than an incident, so that it outlives a replay that groups them otherwise."""

    night: date
    testbed: str
    kind: Kind
    members: frozenset[tuple[str, str, str]]  # case, metric, and the night on which it began
    note: str
