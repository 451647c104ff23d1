"""What measuring again showed about an incident."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Stage = Literal["retry", "confirm", "search", "check", "vouch"]
SearchVerdict = Literal["culprit", "no_change", "inconclusive"]
# `code` and `machine` are causes. `persists`: it is still there, and nothing says why. `gone`: it is not.
Outcome = Literal["code", "machine", "persists", "gone", "flaky", "unsure"]
# Why no more is known: the phrases of these names say it in words.
Obstacle = Literal["", "budget", "busy", "wheel", "shallow", "rewritten", "vanished", "unbuildable", "noisy"]
OUTSIDE = "(outside any operator)"


@dataclass(frozen=True)
class SearchTrial:
    case: str
    sha: str
    stage: Stage
    value: float | None  # 1 or 0 for a failure or a pass; None if it could not be measured
    reason: str = ""
    metric: str = ""  # with `unit`, what the value is of; both are empty for a failure
    unit: str = ""


@dataclass(frozen=True)
class Culprit:
    sha: str
    parent: str
    subject: str
    before: float
    after: float


@dataclass(frozen=True)
class Operator:
    name: str
    before_ms: float  # in one step
    after_ms: float


@dataclass(frozen=True)
class Finding:
    outcome: Outcome = "unsure"
    is_final: bool = False
    obstacle: Obstacle = ""
    case: str = ""  # the one that decided
    metric: str = ""  # empty for a failure
    good: str = ""  # the commits that were compared
    bad: str = ""
    widened: bool = False  # `bad` is later than the incident's first bad commit, which turned out to be good
    trials: tuple[SearchTrial, ...] = ()
    flaky: tuple[str, ...] = ()  # cases that passed when tried again
    alike: tuple[str, ...] = ()  # other cases for which the finding was seen to hold
    apart: tuple[str, ...] = ()  # and those for which it does not: they become an incident of their own
    machine_too: bool = False  # beside the code, the good commit has got worse as well
    verdict: SearchVerdict | None = None
    culprits: tuple[Culprit, ...] = ()  # the largest step first
    remaining: tuple[str, ...] = ()  # the good and the bad end of what the search has not settled
    operators: tuple[Operator, ...] = ()
    traces: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    """One step's time, by operator or kernel."""

    step_ms: float
    device_ms: Mapping[str, float]
    host_ms: Mapping[str, float]
