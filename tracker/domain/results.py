"""What was measured: runs, their results, and the trials and points of each."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from tracker.domain import reasons
from tracker.domain.metrics import COMPUTED, Metric
from tracker.domain.outputs import DIGEST, Curve, Output
from tracker.domain.packages import Packages
from tracker.domain.reasons import Reason
from tracker.domain.rules import NO_RULES, Rules
from tracker.domain.work import Counts

Scalar = str | int | float | bool


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    OOM = "oom"
    TIMEOUT = "timeout"
    SKIPPED = "skipped"
    MISSING = "missing"  # planned and not yet measured

    @property
    def is_failure(self) -> bool:
        return self in _FAILURES


_FAILURES = frozenset({Status.FAILED, Status.OOM, Status.TIMEOUT})
IMPORTED = "imported"  # the testbed of results that name none, which keeps them out of local baselines
MAIN_COMMIT = "main_commit"  # in a run's environment: the commit of main that a nightly wheel holds
WHEELS = "wheels"  # in a run's environment: `nightly` if its set-up is to bring a new wheel each night
# A run's environment also says which of the suites' own code it ran, where that is not the revision's.
SUITE_COMMIT, SUITE_EDITS = "suite_commit", "suite_edits"
HOST = "host"  # in a run's environment, where its testbed is named after an earlier host
MACHINE = "machine"  # in an imported run's environment: the machine that its file names
UNMEASURED = (Status.MISSING, Status.SKIPPED)  # a later measurement may take their place


@dataclass(frozen=True, slots=True)
class Revision:
    sha: str
    subject: str = ""
    position: int | None = None  # length of its first-parent history, where git knows it
    repo_url: str = ""
    # Measured commits that git says come before it and after it. The nearest ones are enough.
    ancestors: tuple[str, ...] = field(default=(), compare=False)
    descendants: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Testbed:
    __test__ = False  # pytest would collect it by its name

    name: str
    fingerprint: str = ""  # empty where the hardware is not known


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    identity: str = ""  # empty where only the name is known
    suite: str = field(default="", compare=False)
    table: str = field(default="", compare=False)
    params: Mapping[str, Scalar] = field(default_factory=dict, compare=False)
    # A benchmark in a result file is a case of its own. Its parent is the case whose trial wrote the file.
    parent: str = field(default="", compare=False)

    @property
    def planned_name(self) -> str:
        """The name of the suite's case that must be run to measure this one."""
        return self.parent or self.name


def case_identity(params: Mapping[str, Scalar], version: str) -> str:
    """The identity covers the parameters and the suite's version, not the script's text."""
    return hashlib.sha256(json.dumps([version, dict(params)], sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Sample:
    metric: str
    value: float
    warmup: bool = False


@dataclass(frozen=True, slots=True)
class Trial:
    status: Status
    reason: Reason = reasons.NONE
    samples: tuple[Sample, ...] = ()
    duration_s: float = 0.0
    log: str = ""
    details: Mapping[str, str] = field(default_factory=dict)
    disturbance: Reason = reasons.NONE  # Another process was on the GPU, or the GPU was throttled.
    counts: Counts = field(default_factory=dict)
    curve: Curve = ()  # of its loss
    # Its share of the time that its case took in the night, with the data, the server and the counting.
    spent_s: float | None = None
    round: int = 1  # A night that has time left measures a noisy case several times over.
    shard: str = ""  # as I/N


@dataclass(slots=True)  # as for Result
class Point:
    metric: Metric
    value: float


@dataclass(slots=True)  # never changed; but a frozen one takes three times as long to make
class Result:
    case: Case
    status: Status
    reason: Reason = reasons.NONE
    points: tuple[Point, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    disturbance: Reason = reasons.NONE
    rules: Rules = NO_RULES
    counts: Counts | None = None  # of the work in one step
    curves: tuple[Curve, ...] = ()  # of its trials' losses; equal ones are kept once
    # Only an export has results for which these two are set.
    excluded: str = ""  # the note that says why
    is_superseded: bool = False

    @property
    def is_disturbed(self) -> bool:
        """A result that passed has its disturbance as its reason too, which exports and comments carry."""
        return self.reason.key in reasons.DISTURBANCES or (self.status.is_failure and bool(self.disturbance))

    @property
    def trusted_points(self) -> tuple[Point, ...]:
        """The points that may enter a series. A busy GPU does not change what a model computes."""
        if self.status is not Status.OK:
            return ()
        if self.reason and self.is_disturbed:
            return tuple(point for point in self.points if point.metric.name in COMPUTED)
        return self.points

    def outputs(self, metric: str) -> tuple[Output, ...]:
        """What it computed, as the loss or the digest has it. There are several if its trials disagree."""
        if metric != DIGEST:
            return self.curves
        return (self.details[metric],) if metric in self.details else ()

    def point(self, metric: str) -> Point | None:
        return next((point for point in self.points if point.metric.name == metric), None)


@dataclass(frozen=True, slots=True)
class BuildFailure:
    reason: Reason
    log_tail: str


@dataclass(frozen=True, slots=True)
class Run:
    night: date
    revision: Revision
    testbed: Testbed
    project: str = ""
    branch: str = ""
    tracked: bool = True  # on the main branch
    tracker_version: str = ""  # empty for imported results
    attempt: int = 1  # raised by measuring the same night and commit again
    environment: Mapping[str, str] = field(default_factory=dict)
    build_failure: BuildFailure | None = None
    results: tuple[Result, ...] = ()
    measured_at: datetime | None = None  # in UTC, with no zone; None if a file gave only the date
    # Whether the commit was the branch's newest at the time. It is None where git was not asked.
    is_tip: bool | None = None
    packages: Packages = field(default_factory=dict)  # of the Python under test
    is_backfill: bool = False  # Its night is its commit's date, and not one on which the nightly job ran.

    @property
    def line(self) -> str:
        """Which history the run belongs to: empty for the tracked branch, else its own branch."""
        return "" if self.tracked else self.branch
