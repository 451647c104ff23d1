"""What measuring again showed about an incident. `store/findings.py` has the form in which it is kept."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, NamedTuple

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.outputs import Degree, Divergence, Output, Tolerance
from tracker.domain.packages import PackageChange, Swaps
from tracker.domain.work import CountChange, Counts, Explanation

# `check` sets a likely culprit beside its parent. `cross_check` tries the incident's other cases.
Stage = Literal["retry", "confirm", "search", "check", "cross_check"]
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
    "added_up",
]
OUTSIDE = "(outside any operator)"


@dataclass(frozen=True)
class Variant:
    """What a trial runs: a commit or a draft, as it is or with other packages."""

    sha: str
    # With swaps, even an empty tuple of them, it runs in an environment of the tracker's own.
    swaps: tuple[tuple[str, str | None], ...] | None = None

    def with_packages(self, swaps: Swaps) -> "Variant":
        return replace(self, swaps=tuple(sorted(swaps.items())))

    @property
    def is_plain(self) -> bool:
        """Whether it is the commit just as a night would measure it."""
        return self == Variant(self.sha)


@dataclass(frozen=True)
class SearchTrial:
    case: str
    variant: Variant
    stage: Stage
    value: float | None  # 1 or 0 for a failure or a pass; None if it could not be measured
    reason: str = ""
    metric: str = ""  # with `unit`, what the value is of; both are empty for a failure
    unit: str = ""
    counts: Counts | None = None
    packages: str = ""  # the digest of those that it ran with
    output: Output | None = None  # what it computed, if that is what the search is about
    steps: int | None = None  # after which it was ended, since they show the difference


@dataclass(frozen=True)
class Ends:
    """The two commits that are compared. `good` is the older one."""

    good: str = ""
    bad: str = ""
    widened: bool = False  # `bad` is later than the incident's first bad commit, which turned out to be good
    # If they are commits of the suites' own repository, its web address, which may be empty.
    suites_url: str | None = None
    has_untried_edits: bool = False  # The suites' own code changed too, and no trial can take that back.


@dataclass(frozen=True)
class Sought:
    """The change that the trials look for."""

    case: str = ""  # the one that decides
    metric: str = ""  # empty for a failure
    is_gain: bool = False  # It is a change for the better, so the good commit is the slower one.
    is_output: bool = False  # It is a change in the case's loss or digest, which counts as its failure.


@dataclass(frozen=True)
class Confirmation:
    """Whether the change is real, what kind of cause it has, and for which cases that holds."""

    outcome: Outcome = "unsure"
    machine_too: bool = False  # Beside the code, the good commit has got worse as well.
    flaky: tuple[str, ...] = ()  # cases that passed when tried again
    alike: tuple[str, ...] = ()  # other cases for which the finding was seen to hold
    apart: tuple[str, ...] = ()  # and those for which it does not: they become an incident of their own
    degree: Degree | None = None  # of a change in an output
    tolerance: Tolerance | None = None  # by which that was judged


class Range(NamedTuple):
    good: str
    bad: str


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
class Culprits:
    """The search named one commit, or several."""

    named: tuple[Culprit, ...]  # the largest step first
    counts: tuple[CountChange, ...] = ()  # that moved at the first
    remaining: Range | None = None  # where a further one may lie


@dataclass(frozen=True)
class NoChange:
    """The search found the bad commit no worse than the good one."""


@dataclass(frozen=True)
class Unsettled:
    """The search has named no commit."""

    remaining: Range | None = None  # None if nothing is ruled out
    goes_on: bool = False  # More trials are to come.


Search = Culprits | NoChange | Unsettled


@dataclass(frozen=True)
class PackageSearch:
    """What putting earlier packages back showed. With none blamed and no candidate, they are cleared."""

    moved: tuple[PackageChange, ...]
    candidates: tuple[str, ...]
    blamed: tuple[PackageChange, ...] = ()  # each from its last good version to its first bad one
    reason: str = ""  # why the candidates could not be told apart, if there is more to say than that


@dataclass(frozen=True)
class Operator:
    name: str
    before_ms: float  # in one step
    after_ms: float


@dataclass(frozen=True)
class Profiles:
    """What profiling the first culprit and its parent showed."""

    traces: tuple[str, ...]  # relative to the database's folder
    explanations: tuple[Explanation, ...] | None  # None if a release that looked for none stored it
    operators: tuple[Operator, ...] = ()  # those that grew most


@dataclass(frozen=True)
class Hunk:
    """Some lines that a commit changed."""

    path: str
    line: int  # With `lines`, it counts in the file as that commit left it.
    lines: int
    diff: str = ""  # the removed and the added lines with their marks, and little or no context


@dataclass(frozen=True)
class Patch:
    """What undoing the hunks on the branch's tip showed. Only one that `wins_back` is offered."""

    tip: str
    outcome: Literal["wins_back", "conflicts", "fails", "no_gain"]
    text: str = ""  # for `git apply` at the tip
    before: float | None = None  # the tip's figure, and with `after` the patched one's; None for a failure
    after: float | None = None


class PatchedFile(NamedTuple):
    path: str
    mode: str  # as git has it
    content: bytes | None  # None if the patch deletes it


@dataclass(frozen=True)
class Narrowed:
    """How far the search got inside the first culprit."""

    commit: str  # the one inside a merge or a submodule's bump, or else the culprit itself
    subject: str = ""
    author: str = ""
    submodule: str = ""  # its path, if `commit` is one of its commits
    hunks: tuple[Hunk, ...] = ()  # the smallest set that was shown to carry the change
    of_hunks: int = 0  # how many the commit has that could matter
    share: float | None = None  # the part of the change that the hunks account for
    trials: int = 0
    obstacle: Obstacle = ""  # why the set may be larger than need be, or is empty
    patch: Patch | None = None
    goes_on: bool = False  # More trials are to come.
    undo: str = ""  # the patch that undoes the hunks where they landed, from which the tip's is made
    made: tuple[SearchTrial, ...] = ()  # the trials of an unfinished search or patch


@dataclass(frozen=True)
class Finding:
    """What was asked, what each step has answered so far, and the trials behind that."""

    ends: Ends = Ends()
    sought: Sought = Sought()
    confirmation: Confirmation = Confirmation()
    search: Search | None = None
    packages: PackageSearch | None = None
    profiles: Profiles | None = None
    narrowed: Narrowed | None = None
    divergence: Divergence | None = None
    trials: tuple[SearchTrial, ...] = ()
    commits: tuple[TriedCommit, ...] = ()  # those of the search's trials, oldest first
    obstacle: Obstacle = ""
    is_final: bool = False
    settled_on: date | None = None  # the night on which it became final
    fix: "Finding | None" = None  # the search for the commit that ended the incident

    @property
    def outcome(self) -> Outcome:
        return self.confirmation.outcome

    def with_outcome(self, outcome: Outcome) -> "Finding":
        return replace(self, confirmation=replace(self.confirmation, outcome=outcome))

    @property
    def verdict(self) -> SearchVerdict:
        """If there was no search, it follows from the outcome."""
        if self.search is None:
            return "no_change" if self.outcome in ("gone", "machine") else "inconclusive"
        if isinstance(self.search, Culprits):
            return "culprit"
        return "no_change" if isinstance(self.search, NoChange) else "inconclusive"

    @property
    def is_rounding(self) -> bool:
        return self.confirmation.degree == "rounding"

    @property
    def is_searched(self) -> bool:
        """Whether the search among the commits has come to its end."""
        return self.search is not None and not (isinstance(self.search, Unsettled) and self.search.goes_on)

    @property
    def culprits(self) -> tuple[Culprit, ...]:
        return self.search.named if isinstance(self.search, Culprits) else ()

    @property
    def counts(self) -> tuple[CountChange, ...]:
        return self.search.counts if isinstance(self.search, Culprits) else ()

    @property
    def remaining(self) -> Range | None:
        return self.search.remaining if isinstance(self.search, Culprits | Unsettled) else None

    @property
    def explanations(self) -> tuple[Explanation, ...]:
        return (self.profiles.explanations or ()) if self.profiles else ()

    @property
    def patch(self) -> Patch | None:
        """The patch that is on offer."""
        patch = self.narrowed.patch if self.narrowed else None
        return patch if patch and patch.outcome == "wins_back" else None

    @property
    def blamed_packages(self) -> tuple[PackageChange, ...]:
        return self.packages.blamed if self.packages else ()

    @property
    def plain_trials(self) -> list[SearchTrial]:
        """Those of commits as they are. Readers are shown no others."""
        return [trial for trial in self.trials if trial.variant.is_plain]

    def trials_of(self, case: str, metric: Metric | None) -> list[SearchTrial]:
        """The trials of one series, with their values in the metric's unit."""
        own = [trial for trial in self.trials if trial.case == case]
        if metric is None:
            return own
        found = []
        for trial in own:
            if not trial.metric:  # The release with database 0003 did not record a trial's metric.
                if trial.stage == "cross_check" or self.sought.metric == metric.name:
                    found.append(trial)
            elif trial.metric == metric.name and units.factor(trial.unit, metric.unit):
                value = None if trial.value is None else units.convert(trial.value, trial.unit, metric.unit)
                found.append(replace(trial, value=value))
        return found
