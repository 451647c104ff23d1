"""A finding as the database, the comments and the exports hold it: one flat record.

Every release has written this form. Add a field with a default; never rename, remove or move one.
That also holds for the records of `domain` that it has inside it.
"""

import json
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from tracker.domain.findings import (
    Confirmation,
    Culprit,
    Culprits,
    Ends,
    Finding,
    Narrowed,
    NoChange,
    Obstacle,
    Operator,
    Outcome,
    PackageSearch,
    Profiles,
    Range,
    Search,
    SearchTrial,
    SearchVerdict,
    Sought,
    TriedCommit,
    Unsettled,
    Variant,
)
from tracker.domain.outputs import Degree, Divergence, Output, Tolerance
from tracker.domain.packages import PackageChange
from tracker.domain.work import CountChange, Counts, Explanation
from tracker.text import codec


@dataclass(frozen=True)
class StoredTrial:
    case: str
    sha: str
    stage: Literal["retry", "confirm", "search", "check", "vouch"]
    value: float | None
    reason: str = ""
    metric: str = ""
    unit: str = ""
    counts: Counts | None = None
    packages: str = ""
    swaps: tuple[tuple[str, str | None], ...] | None = None
    output: Output | None = None
    steps: int | None = None


@dataclass(frozen=True)
class StoredPackageSearch:
    moved: tuple[PackageChange, ...]
    candidates: tuple[str, ...]
    blamed: tuple[PackageChange, ...] = ()
    reason: str = ""
    trials: tuple[StoredTrial, ...] = ()


@dataclass(frozen=True)
class StoredFinding:
    outcome: Outcome = "unsure"
    is_final: bool = False
    obstacle: Obstacle = ""
    case: str = ""
    metric: str = ""
    good: str = ""
    bad: str = ""
    widened: bool = False
    suites_url: str | None = None
    has_untried_edits: bool = False
    trials: tuple[StoredTrial, ...] = ()
    commits: tuple[TriedCommit, ...] = ()
    flaky: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()
    apart: tuple[str, ...] = ()
    machine_too: bool = False
    verdict: SearchVerdict | None = None  # None until the search has ended
    culprits: tuple[Culprit, ...] = ()
    remaining: tuple[str, str] | tuple[()] = ()
    operators: tuple[Operator, ...] = ()
    traces: tuple[str, ...] = ()
    is_profiled: bool = False
    explanations: tuple[Explanation, ...] = ()
    counts: tuple[CountChange, ...] = ()
    packages: StoredPackageSearch | None = None
    is_gain: bool = False
    is_output: bool = False
    settled_on: date | None = None
    fix: "StoredFinding | None" = None
    narrowed: Narrowed | None = None
    degree: Degree | None = None
    tolerance: Tolerance | None = None
    divergence: Divergence | None = None


def as_text(finding: Finding) -> str:
    return json.dumps(codec.encode(to_stored(finding)))


def from_text(text: str) -> Finding:
    return from_stored(codec.decode(StoredFinding, json.loads(text)))


def to_stored(finding: Finding) -> StoredFinding:
    ends, sought, confirmation = finding.ends, finding.sought, finding.confirmation
    profiles, packages = finding.profiles or Profiles((), None), None
    if search := finding.packages:
        trials = tuple(_to_stored_trial(each) for each in finding.trials if not each.variant.is_plain)
        packages = StoredPackageSearch(search.moved, search.candidates, search.blamed, search.reason, trials)
    return StoredFinding(
        outcome=confirmation.outcome,
        is_final=finding.is_final,
        obstacle=finding.obstacle,
        case=sought.case,
        metric=sought.metric,
        good=ends.good,
        bad=ends.bad,
        widened=ends.widened,
        suites_url=ends.suites_url,
        has_untried_edits=ends.has_untried_edits,
        trials=tuple(map(_to_stored_trial, finding.plain_trials)),
        commits=finding.commits,
        flaky=confirmation.flaky,
        alike=confirmation.alike,
        apart=confirmation.apart,
        machine_too=confirmation.machine_too,
        verdict=finding.verdict if finding.is_searched else None,
        culprits=finding.culprits,
        remaining=(finding.remaining.good, finding.remaining.bad) if finding.remaining else (),
        operators=profiles.operators,
        traces=profiles.traces,
        is_profiled=profiles.explanations is not None,
        explanations=finding.explanations,
        counts=finding.counts,
        packages=packages,
        is_gain=sought.is_gain,
        is_output=sought.is_output,
        settled_on=finding.settled_on,
        fix=to_stored(finding.fix) if finding.fix else None,
        narrowed=finding.narrowed,
        degree=confirmation.degree,
        tolerance=confirmation.tolerance,
        divergence=finding.divergence,
    )


def from_stored(stored: StoredFinding) -> Finding:
    trials, packages, profiles = list(stored.trials), None, None
    if search := stored.packages:
        packages = PackageSearch(search.moved, search.candidates, search.blamed, search.reason)
        trials += [_with_its_commit(each, stored) for each in search.trials]
    if stored.is_profiled or stored.traces or stored.operators:
        explanations = stored.explanations if stored.is_profiled else None
        profiles = Profiles(stored.traces, explanations, stored.operators)
    return Finding(
        ends=Ends(stored.good, stored.bad, stored.widened, stored.suites_url, stored.has_untried_edits),
        sought=Sought(stored.case, stored.metric, stored.is_gain, stored.is_output),
        confirmation=Confirmation(
            stored.outcome,
            stored.machine_too,
            stored.flaky,
            stored.alike,
            stored.apart,
            stored.degree,
            stored.tolerance,
        ),
        search=_search(stored),
        packages=packages,
        profiles=profiles,
        trials=tuple(map(_from_stored_trial, trials)),
        commits=stored.commits,
        obstacle=stored.obstacle,
        is_final=stored.is_final,
        settled_on=stored.settled_on,
        fix=from_stored(stored.fix) if stored.fix else None,
        narrowed=stored.narrowed,
        divergence=stored.divergence,
    )


def _search(stored: StoredFinding) -> Search | None:
    remaining = Range(*stored.remaining) if stored.remaining else None
    if stored.culprits:
        return Culprits(stored.culprits, stored.counts, remaining)
    if stored.verdict == "no_change":
        return NoChange()
    if stored.verdict or remaining:
        return Unsettled(remaining, goes_on=stored.verdict is None)
    return None


def _with_its_commit(trial: StoredTrial, stored: StoredFinding) -> StoredTrial:
    """The release with database 0007 stored no swaps, and in place of the SHA a digest of the packages."""
    if trial.swaps is not None:
        return trial
    commit = stored.culprits[0].sha if stored.culprits else stored.good
    return replace(trial, sha=commit, swaps=(), packages=trial.packages or trial.sha)


def _to_stored_trial(trial: SearchTrial) -> StoredTrial:
    stage = "vouch" if trial.stage == "cross_check" else trial.stage
    measured = (trial.value, trial.reason, trial.metric, trial.unit, trial.counts, trial.packages)
    return StoredTrial(
        trial.case, trial.variant.sha, stage, *measured, trial.variant.swaps, trial.output, trial.steps
    )


def _from_stored_trial(trial: StoredTrial) -> SearchTrial:
    stage = "cross_check" if trial.stage == "vouch" else trial.stage
    measured = (trial.value, trial.reason, trial.metric, trial.unit, trial.counts, trial.packages)
    return SearchTrial(
        trial.case, Variant(trial.sha, trial.swaps), stage, *measured, trial.output, trial.steps
    )
