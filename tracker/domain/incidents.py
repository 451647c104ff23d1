"""Incidents: the changes or failures that share a cause. docs/detection.md follows one through its life."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from tracker.domain.decisions import Signature
from tracker.domain.findings import Finding
from tracker.domain.metrics import Metric
from tracker.domain.outputs import DIGEST, OutputChange
from tracker.domain.packages import PackageChange
from tracker.domain.results import SUITE_COMMIT, SUITE_EDITS, Case, Testbed
from tracker.domain.series import Place

Kind = Literal["regression", "improvement", "failure", "rounding"]
State = Literal["suspected", "open", "accepted", "recovered", "dismissed"]
Differences = tuple[tuple[str, str, str], ...]  # in the environment: what, from and to

# Why a series left its incident, or why the incident closed.
Ending = Literal[
    "recovered",  # It is back at its old level, or passes again.
    "passed",  # It was a suspicion, and did not last.
    "refuted",  # It did not repeat when it was measured again.
    "withdrawn",  # The results or the floors have changed, and there is no such step in them.
    "unmeasured",  # The case is no longer measured.
    "carried",  # The case has a new form, and its change goes on in that one's series.
    "dismissed",  # Someone has called it a false alarm.
    "merged",  # Another incident holds the same step.
    "split",  # It has another cause, and so an incident of its own.
]
EventKind = (
    Ending
    | Literal[
        "suspected",
        "opened",
        "reopened",
        "joined",
        "resized",
        "confirmed",
        "moved",
        "updated",
        "culprit_found",
        "accepted",
    ]
)


class Levels(NamedTuple):
    before: float
    after: float


class AffectedKey(NamedTuple):
    case: str
    identity: str
    metric: Metric | None  # None for a failure


@dataclass(frozen=True)
class AffectedSeries:
    """One series' change, or one case's failure."""

    case: str
    identity: str
    good: Place | None
    bad: Place
    metric: Metric | None = None
    before: float | None = None  # frozen: a regression never becomes normal by lasting
    after: float | None = None
    since: Place | None = (
        None  # where `after` began, if later than `bad`; for a failure, where it last failed
    )
    nights: int = 1  # for a failure, how many in a row; for a change, 2 once it has lasted a second night
    confirmed: bool = False
    flaky: bool = False
    superseded: bool = False  # Its case now runs in a form whose figures cannot be compared with these.
    reason: str = ""
    ended_on: date | None = None
    ending: Ending | None = None
    differences: Differences = ()
    parent: str = field(default="", compare=False)  # that of its case
    output: OutputChange | None = (
        None  # if the change is one in the case's curve of the loss, or in its digest
    )

    @property
    def key(self) -> AffectedKey:
        return AffectedKey(self.case, self.identity, self.metric)

    @property
    def bench_case(self) -> Case:
        return Case(self.case, self.identity, parent=self.parent)

    @property
    def metric_name(self) -> str:
        return self.metric.name if self.metric else ""

    @property
    def has_points(self) -> bool:
        """A failure and a digest have none, and are followed by their case's results."""
        return self.metric is not None and self.metric.name != DIGEST

    @property
    def is_collapse(self) -> bool:
        return self.metric is not None and self.metric.is_collapse(*self.levels)

    @property
    def levels(self) -> Levels:
        """The level before and the level after. A failure goes from 0 to 1."""
        if self.before is None or self.after is None:
            return Levels(0, 1)
        return Levels(self.before, self.after)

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
    """A record as it stood on one night."""

    id: int
    kind: Kind
    state: State
    testbed: str
    fingerprint: str
    opened_on: date  # when it was first seen
    affected: tuple[AffectedSeries, ...]  # every series that ever joined it
    good: Place | None
    bad: Place
    scope: Scope = Scope()
    confirmed_on: date | None = None
    closed_on: date | None = None
    ending: Ending | None = None
    note: str = ""
    merged_into: int | None = None
    split_from: int | None = None
    finding: Finding | None = None
    packages: tuple[PackageChange, ...] = ()  # that differ between its good and its bad run
    line: str = ""  # its branch, unless that is the main one
    signature: Signature | None = None  # of whoever accepted or dismissed it

    @property
    def machine(self) -> Testbed:
        return Testbed(self.testbed, self.fingerprint)

    @property
    def is_active(self) -> bool:
        return self.state in ("suspected", "open")

    @property
    def is_bad_news(self) -> bool:
        return self.kind in ("regression", "failure")

    @property
    def is_of_outputs(self) -> bool:
        return self.affected[0].output is not None

    @property
    def is_retracted(self) -> bool:
        """It was once reported, and should not have been."""
        return self.ending in ("withdrawn", "merged")

    @property
    def cause(self) -> Literal["code", "machine"] | None:
        if self.finding and (self.finding.outcome == "code" or self.finding.outcome == "machine"):
            return self.finding.outcome
        return "machine" if self.ran_the_same_code else None

    @property
    def ran_the_same_code(self) -> bool:
        """Whether its good night and its bad one had one revision, and the same suites."""
        suites_differ = any(
            name in (SUITE_COMMIT, SUITE_EDITS, "workload") for name, _, _ in self.differences
        )
        return self.good is not None and self.good.sha == self.bad.sha and not suites_differ

    @property
    def members(self) -> tuple[AffectedSeries, ...]:
        """The series that readers are told of: without those that turned out never to belong."""
        belonging = [
            each for each in self.affected if each.ending in (None, "recovered", "unmeasured", "dismissed")
        ]
        return tuple(belonging or (each for each in self.affected if each.ending not in ("split", "carried")))

    @property
    def live(self) -> tuple[AffectedSeries, ...]:
        return tuple(each for each in self.affected if not each.ended_on)

    @property
    def current(self) -> tuple[AffectedSeries, ...]:
        """The series that have not left it; all of them once it is over."""
        return self.live or self.members

    @property
    def returned(self) -> Place | None:
        """Where the last of its series came back, once it has recovered. Only the night may be known."""
        if self.state != "recovered" or self.closed_on is None:
            return None
        places = [each.since for each in self.members if each.since and each.metric]
        return max(places, key=lambda place: place.night, default=Place(self.closed_on, ""))

    @property
    def differences(self) -> Differences:
        return next((each.differences for each in self.members if each.bad == self.bad), ())


@dataclass(frozen=True)
class IncidentEvent:
    """One thing that happened to an incident, or to one of its series."""

    night: date
    kind: EventKind
    incident: Incident  # as it stood afterwards
    series: AffectedSeries | None = None
