"""Search between two commits that the user has named, with no incident."""

from dataclasses import replace

from tracker.analysis import floors
from tracker.context import Context
from tracker.domain.findings import Finding
from tracker.domain.globs import name_matches
from tracker.domain.metrics import SECONDARY
from tracker.domain.results import Case, Result
from tracker.errors import TrackerError, suggest
from tracker.investigate.profiles import explained
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.investigate.trials import Target, TrialLog
from tracker.measure.revisions.base import Unavailable

FAILURE = "status"  # in place of a metric


def search(context: Context, only: str, metric: str | None, good: str, bad: str) -> Finding:
    """Nothing is stored. `good` and `bad` are full SHAs."""
    commits = context.source.between(good, bad)
    with CommitRunner.open(context) as runner:
        log = TrialLog(runner, Finding(good=good, bad=bad))
        try:
            target = _target(runner, only, metric, good, bad)
            log.change(case=target.case.name, metric=target.metric.name if target.metric else "")
            ends = log.confirm(target, good, bad)
            if ends == "no_worse":
                return replace(log.finding, outcome="gone", verdict="no_change", is_final=True)
            if ends == "unsure":
                failed = any(trial.value is None for trial in log.finding.trials)
                return replace(log.finding, obstacle="unbuildable" if failed else "noisy", is_final=True)
            log.change(outcome="code")
            log.bisect(target, commits)
            return replace(explained(runner, target, log.finding), is_final=True)
        except PutOff as why:
            return replace(log.finding, obstacle=why.obstacle)


def _target(runner: CommitRunner, only: str, metric: str | None, good: str, bad: str) -> Target:
    """A first trial of each end shows what the case reports, and whether it is a failure that is sought."""
    old, new = (_first_trial(runner, only, sha) for sha in (good, bad))
    if old.status.is_failure:
        raise TrackerError(
            f"{old.case.name} fails at --good {good[:7]}: {old.reason}. Name a commit that passes."
        )
    if metric == FAILURE or (metric is None and new.status.is_failure):
        return Target(old.case, None)
    if new.status.is_failure:
        fix = f"Use --metric {FAILURE} to find the commit that broke it."
        raise TrackerError(f"{new.case.name} fails at --bad {bad[:7]}: {new.reason}. {fix}")
    names = [point.metric.name for point in old.points]
    main = sorted(names, key=lambda name: (name in SECONDARY, name == "memory"))
    if not main or (point := old.point(metric or main[0])) is None:
        raise TrackerError(
            f"{old.case.name} has no metric '{metric}'. {suggest(metric or '', [*names, FAILURE])}"
        )
    least = floors.least_change(point.metric, point.value, old, runner.settings.default_floors())
    return Target(old.case, point.metric, least / 2 or 1e-12)


def _first_trial(runner: CommitRunner, only: str, sha: str) -> Result:
    names = runner.cases(sha, [only])
    if len(names) > 1:
        raise TrackerError(f"--only '{only}' matches {len(names)} cases, such as {names[0]}. Name one.")
    try:
        own, *inner = runner.measure(sha, Case(names[0]))
    except Unavailable as error:
        raise TrackerError(f"{names[0]} cannot be measured at {sha[:7]}: {error}.") from None
    found = [
        each
        for each in (own, *inner)
        if name_matches(each.case.name, [only]) and (each.points or each.status.is_failure)
    ]
    if own.status.is_failure:
        return own
    if len(found) == 1:
        return found[0]
    raise TrackerError(
        f"--only '{only}' must match one benchmark. {suggest(only, (each.case.name for each in inner))}"
    )
