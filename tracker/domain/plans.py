"""What is to be measured, and how: the cases of a suite, ready to launch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from tracker.domain import stats
from tracker.domain.hosts import Usual
from tracker.domain.metrics import ATTACHED, Metric
from tracker.domain.outputs import LOSS, LOSS_STEPS
from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Result, Status
from tracker.domain.rules import Rules

Command = str | tuple[str, ...]  # a shell script, or a program and its arguments
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
Hardware = Literal["gpu", "no_gpu", "cxx"]


@dataclass(frozen=True)
class Topology:
    nodes: int
    ranks: int  # on each node
    on_gpu: bool

    @classmethod
    def parse(cls, text: str) -> "Topology | None":
        match = re.fullmatch(r"([1-9]\d{0,3})n([1-9]\d{0,3})([gc])", text)
        return cls(int(match[1]), int(match[2]), match[3] == "g") if match else None


@dataclass(frozen=True)
class Needs:
    machine: frozenset[Hardware] = frozenset()
    modules: tuple[tuple[str, ...], ...] = ()  # one of each group
    programs: tuple[str, ...] = ()


@dataclass(frozen=True)
class DataSet:
    name: str
    make: Path | None  # a script that fills a folder, for when the settings name none


@dataclass(frozen=True)
class MetricSource:
    metric: Metric
    pattern: re.Pattern[str] | None = None  # in the command's output
    skip: int = 0  # how many of the first matches are warm-up
    stat: str = stats.MEDIAN  # what a point is made of
    is_optional: bool = False  # The suite did not ask for it, so its absence is no failure.


@dataclass(frozen=True)
class Limit:
    """A value beyond a limit fails the case. Both are in the metric's unit."""

    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True)
class ServerPlan:
    """A command that is up while a case's trials run."""

    command: tuple[str, ...]
    ready: str | None  # a path that answers over HTTP once it is ready; without one, an open port will do
    timeout_s: float  # for its start


@dataclass(frozen=True)
class Nudge:
    """The weights are moved as rounding might move them."""

    folder: Path  # in which the script leaves a sign that they were


@dataclass(frozen=True)
class Probe:
    """What the modules and the optimiser compute is recorded: in step 1, and from `first` to `last`."""

    folder: Path  # for the records
    first: int
    last: int
    steps: int | None  # after which the script is ended
    kept: str = ""  # the key of a tensor that is saved whole


@dataclass(frozen=True)
class CasePlan:
    case: Case
    suite_file: Path
    metrics: tuple[MetricSource, ...]
    trials: int
    timeout_s: float
    workload: Path | None = None
    command: tuple[str, ...] = ()
    server: ServerPlan | None = None
    spelled: Mapping[str, str] = field(default_factory=dict)  # the parameters as the suite wrote them
    env: Mapping[str, str] = field(default_factory=dict)
    topology: Topology | None = None
    needs: Needs = Needs()
    data: DataSet | None = None
    rules: Rules = field(default_factory=Rules)
    results: str | None = None  # a file that the trial writes, in any format that can be imported
    file_metrics: Mapping[str, MetricSource] = field(default_factory=dict)  # what the suite wants of it
    timing: Mapping[str, float] = field(default_factory=dict)
    tolerance: float = 0  # In a search, timing may end once a step's time is known to within this share.
    limits: Mapping[str, Limit] = field(default_factory=dict)  # by metric or count
    counts: bool = True  # whether a step's work is counted after it has been timed
    days: tuple[int, ...] = ()  # of the week, from Monday as 0; none for every day
    priority: int = 0  # Higher goes first when the night is too short.
    usual: Usual | None = None  # Without it, the CPU's load disturbs no trial.
    long: bool = False  # it saves checkpoints, and is run apart from the night
    warmed_by: tuple["CasePlan", ...] = ()  # the cases that its server serves before it on every night
    folder: str = ""  # in which its trials run, from the checkout's root
    steps: int | None = None  # after which the command's script is ended
    step: str | None = None  # the function that takes one, as `module:function`
    batch_size: int | None = None  # the samples in one step, of all ranks together
    experiment: Nudge | Probe | None = None  # of a search for a change in the loss

    @property
    def can_attach(self) -> bool:
        """Whether the command's script may be ended early, and launched once more."""
        return bool(self.command) and not (self.server or self.results or self.long)

    @property
    def has_patterns(self) -> bool:
        return any(source.pattern for source in self.metrics)

    @property
    def attached_metrics(self) -> tuple[str, ...]:
        own = (source.metric.name for source in self.metrics if not source.pattern)
        return tuple(name for name in own if name in (*ATTACHED, LOSS) and self.can_attach)

    @property
    def loss_steps(self) -> int:
        """How many steps' losses are recorded. A long case is resumed, and so has no whole curve."""
        return self.steps or LOSS_STEPS if self.metric(LOSS) and not self.long else 0

    @property
    def is_attached(self) -> bool:
        """Whether the tracker follows the script's steps in the launches that give the figures."""
        return bool(self.attached_metrics or (self.steps and self.can_attach))

    @property
    def is_timed_after_compiling(self) -> bool:
        return self.workload is not None or (self.is_attached and not self.has_patterns)

    @property
    def gpus(self) -> int:
        """How many GPUs the case asks for on each node."""
        if self.topology and self.topology.on_gpu:
            return self.topology.ranks
        return int("gpu" in self.needs.machine)

    @property
    def processes(self) -> int | None:
        """How many processes the tracker starts on each node. It is None if the command starts its own."""
        return self.topology.ranks if self.topology and self.workload else None

    def metric(self, name: str) -> Metric | None:
        """One of those that a trial gives by itself, and not through a result file."""
        return next((source.metric for source in self.metrics if source.metric.name == name), None)

    def unmeasured(self, status: Status, reason: Reason) -> Result:
        return Result(self.case, status, reason, details=self.details)

    @property
    def details(self) -> dict[str, str]:
        """What every result of this case records about it."""
        return {"gpus": str(self.gpus)} if self.gpus else {}

    def runs_on(self, night: date) -> bool:
        return not self.days or night.weekday() in self.days
