"""From two ends that are known to differ, to the commit that did it and what that commit did."""

from dataclasses import replace

from tracker.domain.findings import Finding
from tracker.domain.results import Revision
from tracker.investigate import benchmark_files, package_search, profiles
from tracker.investigate.target import Target
from tracker.investigate.trials import Ends, Searched, TrialLog
from tracker.measure.revisions.base import NoRange

MOST_SEARCHES = 3  # It starts over each time that a culprit turns out to have had other packages.


def compare_ends(log: TrialLog, target: Target) -> Ends:
    good, bad = log.finding.good, log.finding.bad
    log.put_on_equal_footing(good, bad)
    try:
        commits = log.runner.context.source.between(good, bad)
    except NoRange:
        commits = []
    return log.confirm(target, good, bad, commits)


def find_culprits(log: TrialLog, target: Target) -> None:
    """It goes on from where the finding stands."""
    source = log.runner.context.source
    if log.finding.verdict is None:
        try:
            _bisect(log, target, source.between(log.finding.good, log.finding.bad))
        except NoRange as error:
            log.runner.progress.note(str(error))
            log.change(obstacle=error.obstacle)
        log.update()
    if log.finding.culprits:
        culprit = log.finding.culprits[0]
        pinned = replace(target, least=abs(culprit.after - culprit.before) / 2)
        package_search.search(log, pinned, culprit.sha, log.runner.packages(culprit.parent))
        log.finding = profiles.explained(log.runner, target, log.finding)
        log.change(culprits=tuple(map(source.described, log.finding.culprits)))


def between_commits(log: TrialLog, target: Target) -> Finding:
    """The whole search, where there is no baseline to say more than the two ends do."""
    ends = "worse" if log.finding.outcome == "code" else compare_ends(log, target)
    if ends == "no_worse":
        log.change(outcome="gone", verdict="no_change")
    elif ends == "unsure":
        has_failed = any(trial.value is None for trial in log.finding.trials)
        log.change(obstacle="unbuildable" if has_failed else "noisy")
    else:
        log.change(outcome="code")
        find_culprits(log, target)
    return replace(log.finding, is_final=True)


def _bisect(log: TrialLog, target: Target, commits: list[Revision]) -> None:
    """No commit is named until it and its parent are known to have been measured on equal footing."""
    good, bad = log.finding.good, log.finding.bad
    for _ in range(MOST_SEARCHES):
        if not log.has_measured(target, good, bad) and log.confirm(target, good, bad) != "worse":
            break
        searched = log.bisect(target, commits)
        dropped = [log.put_on_equal_footing(each.parent, each.sha) for each in searched.culprits]
        if not any(dropped):
            return _name(log, target, searched)
    log.change(verdict="inconclusive", remaining=(), obstacle="packages")


def _name(log: TrialLog, target: Target, searched: Searched) -> None:
    cases = [target.case.planned_name]
    culprits = tuple(
        replace(each, benchmark_files=benchmark_files.changed(log.runner, cases, each.parent, each.sha))
        for each in searched.culprits
    )
    counts = log.moved_counts(target, culprits[0].parent, culprits[0].sha) if culprits else []
    log.change(**searched._replace(culprits=culprits)._asdict(), counts=tuple(counts))
