"""From two commits that are known to differ, to the commit that did it and what that commit did."""

from collections.abc import Sequence
from dataclasses import replace

from tracker.domain.findings import (
    Culprit,
    Culprits,
    NoChange,
    Range,
    Search,
    TriedCommit,
    Unsettled,
    Variant,
)
from tracker.domain.results import Revision
from tracker.investigate import benchmark_files, outputs, package_search, profiles
from tracker.investigate.trials import Bisected, EndsVerdict, Span, Target, TrialLog
from tracker.measure.revisions.base import NoRange

MOST_SEARCHES = 3  # It starts over each time that a culprit turns out to have had other packages.
SUBJECT_LENGTH = 100  # A comment's hidden lines carry the subjects.


def between_commits(log: TrialLog, target: Target) -> None:
    """The whole search, where there is no baseline to say more than the two ends do."""
    ends = "worse" if log.finding.outcome == "code" else compare_ends(log, target)
    if ends == "no_worse":
        log.finding = replace(log.finding.with_outcome("gone"), search=NoChange())
    elif ends == "unsure":
        has_failed = any(trial.value is None for trial in log.finding.trials)
        log.finding = replace(log.finding, obstacle="unbuildable" if has_failed else "noisy")
    else:
        log.finding = log.finding.with_outcome("code")
        find_culprits(log, target)
    log.finding = replace(log.finding, is_final=True)


def compare_ends(log: TrialLog, target: Target) -> EndsVerdict:
    log.match_packages(log.good, log.bad)
    try:
        commits = log.runner.source.between(log.good.sha, log.bad.sha)
    except NoRange:
        commits = []
    try:
        return log.confirm(target, log.good, log.bad, [Variant(each.sha) for each in commits])
    finally:
        if any(trial.stage in ("search", "check") for trial in log.finding.trials):  # It followed a count.
            _note_tried(log, commits)


def find_culprits(log: TrialLog, target: Target) -> None:
    """It goes on from where the finding stands."""
    runner = log.runner
    if not log.finding.is_searched:
        try:
            _bisect(log, target, runner.source.between(log.good.sha, log.bad.sha))
        except NoRange as error:
            runner.progress.note(str(error))
            log.finding = replace(log.finding, obstacle=error.obstacle)
        log.save(log.finding)
    if isinstance(found := log.finding.search, Culprits):
        culprit = found.named[0]
        pinned = replace(outputs.at_culprit(log, target), least=abs(culprit.after - culprit.before) / 2)
        package_search.search(log, pinned, culprit.sha, runner.packages(culprit.parent))
        profiled = profiles.of_culprit(runner, target, culprit)
        described = replace(found, named=tuple(map(runner.source.described, found.named)))
        log.finding = replace(log.finding, search=described, profiles=profiled)


def _bisect(log: TrialLog, target: Target, commits: Sequence[Revision]) -> None:
    """No commit is named until it and its parent are known to have been measured with the same packages."""
    good, bad = log.good, log.bad

    def narrowed(span: Span) -> None:
        _note_tried(log, commits)
        log.finding = replace(log.finding, search=Unsettled(_range(span), goes_on=True))

    for _ in range(MOST_SEARCHES):
        if not log.has_measured(target, good, bad) and log.confirm(target, good, bad) != "worse":
            break
        variants = [Variant(each.sha) for each in commits]
        if target.output and not target.is_gain:
            bisected = outputs.bisect(log, target, variants, narrowed)
        else:
            bisected = log.bisect(target, variants, narrowed)
        _note_tried(log, commits)
        dropped = [log.match_packages(step.old, step.new) for step in bisected.steps]
        if not any(dropped):
            found = _found(log, target, bisected, commits)
            log.finding = replace(log.finding, search=found, obstacle=bisected.obstacle)
            return
    log.finding = replace(log.finding, search=Unsettled(), obstacle="packages")


def _found(log: TrialLog, target: Target, bisected: Bisected, commits: Sequence[Revision]) -> Search:
    if bisected.verdict == "no_change":
        return NoChange()
    remaining = _range(bisected.remaining) if bisected.remaining else None
    if not bisected.steps:
        return Unsettled(remaining)
    subjects, named = {commit.sha: commit.subject for commit in commits}, []
    for old, new, before, after in bisected.steps:
        files = benchmark_files.changed(log.runner, [target.case.planned_name], old.sha, new.sha)
        named.append(Culprit(new.sha, old.sha, subjects[new.sha], before, after, files))
    largest = bisected.steps[0]
    return Culprits(tuple(named), tuple(log.moved_counts(target, largest.old, largest.new)), remaining)


def _range(span: Span) -> Range:
    old, new = span
    return Range(old.sha, new.sha)


def _note_tried(log: TrialLog, commits: Sequence[Revision]) -> None:
    """The dashboard shows a search in history's order, and may have no repository to ask."""
    shas = {trial.variant.sha for trial in log.finding.trials}
    tried = (
        TriedCommit(c.sha, n, c.subject[:SUBJECT_LENGTH]) for n, c in enumerate(commits) if c.sha in shas
    )
    log.finding = replace(log.finding, commits=tuple(tried))
