"""Search between two commits that the user has named, with no incident."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.analysis import floors
from tracker.analysis.outputs import Expectation, size
from tracker.domain.findings import Ends, Finding, Sought, Variant
from tracker.domain.globs import name_matches
from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.outputs import DIGEST, LOSS, OutputChange, Tolerance
from tracker.domain.packages import Packages
from tracker.domain.results import Case, Result
from tracker.domain.shas import short
from tracker.errors import TrackerError, suggest
from tracker.investigate import divergence, narrow, outputs, package_search
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.investigate.search import between_commits, find_culprits
from tracker.investigate.trials import Target, TrialLog
from tracker.measure.revisions.base import Unavailable
from tracker.store import findings
from tracker.text import codec

FAILURE = "status"  # in place of a metric
RESUME_WITHIN_S = 24 * 3600  # Older trials may be of a machine that has changed since.


@dataclass(frozen=True)
class _Begun:
    target: Target
    finding: findings.StoredFinding


def search(
    runner: CommitRunner, only: str, metric: str | None, good: str, bad: str, is_gain: bool, notes: Path
) -> Finding:
    """`good` and `bad` are full SHAs, and `good` is the older. The file `notes` lasts until it has ended."""
    log = TrialLog(runner, Finding(Ends(good, bad), Sought(is_gain=is_gain)))
    try:
        if begun := _read(notes):
            runner.progress.note("Going on from the trials of the same search, which was stopped.")
            target, log.finding = begun.target, findings.from_stored(begun.finding)
        else:
            first = _first_trials(runner, only, metric, good, bad)
            target = _target(runner, first, metric, is_gain)
            log.finding = replace(log.finding, sought=target.sought)
            if target.metric and all(result.case == target.case for result in first.values()):
                for sha, result in first.items():
                    log.trial(target, Variant(sha), "confirm", result)
        log.store = lambda finding: _write(notes, _Begun(target, findings.to_stored(finding)))
        if target.output:
            target = _search_output(log, target)
        elif not log.finding.is_final:
            as_cached = runner.packages(good)
            between_commits(log, target)
            if log.finding.outcome == "gone":
                _look_elsewhere(log, target, as_cached)
    except PutOff as why:
        return replace(log.finding, obstacle=why.obstacle)
    if narrow.is_due(log.finding):
        narrow.narrow(log, target)
    if divergence.is_due(log.finding):
        with suppress(PutOff):
            divergence.of_finding(log, target, _change(log, target))
    if not (log.finding.narrowed and log.finding.narrowed.goes_on):
        notes.unlink(missing_ok=True)
    return log.finding


def _search_output(log: TrialLog, target: Target) -> Target:
    """Returns the target by which the two ends differ."""
    change = _change(log, target)
    if log.finding.outcome == "unsure" and not log.finding.is_final:
        verdict = outputs.judge(log, target, change, "", has_lasted=False)
        outputs.take_in(log, verdict, target, change)
        log.finding = replace(log.finding.with_outcome(verdict.outcome), obstacle=verdict.obstacle)
    target = outputs.as_judged(log, target, change)
    if log.finding.outcome == "code" and not log.finding.is_final:
        find_culprits(log, target)
    log.finding = replace(log.finding, is_final=True)
    return target


def _change(log: TrialLog, target: Target) -> OutputChange:
    """From the good commit's first trial, which stands for a night's, to the bad one's."""
    assert target.output is not None
    expected = target.output
    old = expected.reference
    new = next(iter(log.outputs(target, log.bad, 1, "confirm")), old)
    return OutputChange(old, new, size(old, new), expected.tolerance)


def _read(notes: Path) -> _Begun | None:
    try:
        is_recent = time.time() - notes.stat().st_mtime < RESUME_WITHIN_S
        return codec.decode(_Begun, json.loads(notes.read_bytes())) if is_recent else None
    except (OSError, ValueError):
        return None


def _write(notes: Path, begun: _Begun) -> None:
    notes.parent.mkdir(parents=True, exist_ok=True)
    new = notes.with_suffix(".new")
    new.write_text(json.dumps(codec.encode(begun)))
    new.replace(notes)


def _look_elsewhere(log: TrialLog, target: Target, as_cached: Packages) -> None:
    """The user saw a change that the commits do not show. It may go the other way, or be a package's."""
    old, new = (log.level(target, end, "confirm") or 0 for end in (log.good, log.bad))
    if target.sign * (old - new) >= 2 * target.least:
        way, how = ("worse", "Leave out") if target.is_gain else ("better", "Add")
        log.runner.progress.note(
            f"The newer commit is {way}. {how} --improvement to find the commit that did it."
        )
    package_search.search(log, target, log.good.sha, as_cached)
    if log.finding.blamed_packages:
        log.finding = log.finding.with_outcome("machine")


def _first_trials(
    runner: CommitRunner, only: str, metric: str | None, good: str, bad: str
) -> dict[str, Result]:
    """By their commits, the good one first."""
    of_good = _first_trial(runner, only, good)
    named = of_good.point(metric) if metric else None
    return {good: of_good, bad: _first_trial(runner, only, bad, named.metric if named else None)}


def _target(runner: CommitRunner, first: Mapping[str, Result], metric: str | None, is_gain: bool) -> Target:
    """A first trial of each end shows what the case reports, and whether it is a failure that is sought."""
    ends = [
        (f"{flag} {short(sha)}", result)
        for flag, (sha, result) in zip(("--good", "--bad"), first.items(), strict=True)
    ]
    (at_better, better), (at_worse, worse) = reversed(ends) if is_gain else ends
    if better.status.is_failure:
        raise TrackerError(
            f"{better.case.name} fails at {at_better}: {better.reason}. Name a commit that passes."
        )
    if metric == FAILURE or (metric is None and worse.status.is_failure):
        return Target(better.case, None, is_gain=is_gain)
    if worse.status.is_failure:
        fix = f"Use --metric {FAILURE} to find the commit that {'mended' if is_gain else 'broke'} it."
        raise TrackerError(f"{worse.case.name} fails at {at_worse}: {worse.reason}. {fix}")
    if metric == DIGEST and DIGEST not in better.details:
        raise TrackerError(f"{better.case.name} reports no digest at {at_better}. See `trial.digest`.")
    names = [point.metric.name for point in better.points]
    main = sorted(names, key=lambda name: (name in SECONDARY, name == "memory", name == LOSS))
    older, name = worse if is_gain else better, metric or next(iter(main), "")
    if name in (LOSS, DIGEST) and older.outputs(name):
        return _of_output(runner, name, older)
    if not main or (point := better.point(metric or main[0])) is None:
        raise TrackerError(
            f"{better.case.name} has no metric '{metric}'. {suggest(metric or '', [*names, FAILURE, DIGEST])}"
        )
    least = floors.least_change(point.metric, point.value, better, runner.settings.rules)
    return Target(better.case, point.metric, least / 2 or 1e-12, is_gain)


def _of_output(runner: CommitRunner, name: str, good: Result) -> Target:
    """A change in either direction is sought, so --improvement makes no difference."""
    point = good.point(name)
    floor = floors.of_output(point.metric, point.value, good, runner.settings.rules) if point else 0
    return Target(
        good.case, None, output=Expectation(name, good.outputs(name)[0], Tolerance(floor=floor), "rounding")
    )


def _first_trial(runner: CommitRunner, only: str, sha: str, metric: Metric | None = None) -> Result:
    names = runner.cases(sha, [only])
    if len(names) > 1:
        raise TrackerError(f"--only '{only}' matches {len(names)} cases, such as {names[0]}. Name one.")
    try:
        own, *inner = runner.measure(Variant(sha), Case(names[0]), metric)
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
