"""What measuring again showed about an incident."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from tracker.domain.packages import PackageChange
from tracker.domain.work import CountChange, Counts, Explanation

Stage = Literal["retry", "confirm", "search", "check", "vouch"]
SearchVerdict = Literal["culprit", "no_change", "inconclusive"]
# `code` and `machine` are causes. `persists`: it is still there, and nothing says why. `gone`: it is not.
Outcome = Literal["code", "machine", "persists", "gone", "flaky", "unsure"]
# Why no more is known: the phrases of these names say it in words.
Obstacle = Literal[
    "",
    "budget",
    "busy",
    "wheel",
    "expired",
    "shallow",
    "rewritten",
    "vanished",
    "unbuildable",
    "noisy",
    "packages",
    "unrepeatable",
    "other_level",
    "edited",
]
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
    counts: Counts | None = None
    packages: str = ""  # the digest of those that it ran with


@dataclass(frozen=True)
class TriedCommit:
    sha: str
    number: int  # its place in the searched range, whose oldest commit has 0
    subject: str = ""


@dataclass(frozen=True)
class Culprit:
    sha: str
    parent: str
    subject: str
    before: float
    after: float
    benchmark_files: tuple[str, ...] = ()  # those of the benchmark itself that it changed
    author: str = ""  # as git has the name
    versions: tuple[str, ...] = ()  # of the parent and the culprit, if they are wheels
    on_main: tuple[str, ...] = ()  # the commits of main that those two wheels hold


@dataclass(frozen=True)
class PackageSearch:
    """What putting earlier packages back showed. With none blamed and no candidate, they are cleared."""

    moved: tuple[PackageChange, ...]
    candidates: tuple[str, ...]
    blamed: tuple[PackageChange, ...] = ()  # each from its last good version to its first bad one
    reason: str = ""  # why the candidates could not be told apart, if there is more to say than that
    trials: tuple[SearchTrial, ...] = ()  # in place of a SHA, each has the digest of its environment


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
    # If `good` and `bad` are commits of the suites' own repository, its web address, which may be empty.
    suites_url: str | None = None
    has_untried_edits: bool = False  # The suites' own code changed too, and no trial can take that back.
    trials: tuple[SearchTrial, ...] = ()
    commits: tuple[TriedCommit, ...] = ()  # those of the search's trials, oldest first
    flaky: tuple[str, ...] = ()  # cases that passed when tried again
    alike: tuple[str, ...] = ()  # other cases for which the finding was seen to hold
    apart: tuple[str, ...] = ()  # and those for which it does not: they become an incident of their own
    machine_too: bool = False  # beside the code, the good commit has got worse as well
    verdict: SearchVerdict | None = None
    culprits: tuple[Culprit, ...] = ()  # the largest step first
    remaining: tuple[str, ...] = ()  # the good and the bad end of what the search has not settled
    operators: tuple[Operator, ...] = ()
    traces: tuple[str, ...] = ()
    is_profiled: bool = False
    explanations: tuple[Explanation, ...] = ()
    counts: tuple[CountChange, ...] = ()  # that moved at the first culprit
    packages: PackageSearch | None = None
    is_gain: bool = False  # It is about a change for the better, so `good` is the slower commit.
    is_output: bool = False  # It is about a change in what the case computes, which counts as its failure.
    settled_on: date | None = None  # the night on which it became final
    fix: "Finding | None" = None  # the search for the commit that ended the incident
