"""Measure a change in a loss or a digest again: how much of it is chance or rounding, and where it came."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tracker.analysis import outputs
from tracker.analysis.outputs import Expectation
from tracker.domain.findings import Obstacle, Outcome, Stage, Variant
from tracker.domain.outputs import LOSS, Degree, Output, OutputChange, Tolerance
from tracker.domain.plans import CasePlan, Nudge
from tracker.domain.results import Case
from tracker.domain.shas import short
from tracker.investigate.runner import CommitRunner
from tracker.investigate.trials import Bisected, Span, Step, Target, TrialLog
from tracker.measure import probes
from tracker.measure.revisions.base import Unavailable

RERUNS = 3  # of a commit whose trials disagree
MOST_CULPRITS = 3


class Verdict(NamedTuple):
    outcome: Outcome
    obstacle: Obstacle = ""
    degree: Degree | None = None
    tolerance: Tolerance | None = None

    @property
    def weight(self) -> tuple[bool, bool, bool]:
        """Of several cases, the one that weighs most speaks for them. One in doubt may yet be real."""
        return self.degree == "real", self.outcome != "gone", self.degree is None


def judge(
    log: TrialLog, target: Target, change: OutputChange, obstacle: Obstacle, has_lasted: bool
) -> Verdict:
    """Run the log's two ends again. With an `obstacle`, only the bad one can be."""
    if not obstacle and log.good != log.bad:
        log.match_packages(log.good, log.bad)
    old = [] if obstacle else _reruns(log, target, log.good, like=change.before)
    tolerance = outputs.with_reruns(change.tolerance, old)
    if _degree(change, [change.found], tolerance) == "same":
        return Verdict("gone")
    if not (new := _reruns(log, target, log.bad, like=change.found)):
        return Verdict("unsure", obstacle or "unbuildable")
    tolerance = outputs.with_both_commits(change.tolerance, old, new)
    if _degree(change, new, tolerance) == "same":
        # What whole nights have shown twice is not dismissed by trials that do not show it. But if they were
        # judged as repeatable and are not, any two nights would have shown it.
        is_judged_alike = outputs.is_repeatable(change.tolerance) == outputs.is_repeatable(tolerance)
        is_of_nights = has_lasted and is_judged_alike and _degree(change, [change.found], tolerance) != "same"
        return Verdict("persists", "unrepeatable") if is_of_nights else Verdict("gone")
    if any(outputs.is_worth_a_nudge(each, new[0], tolerance) for each in (change.before, change.baseline)):
        variant, plain = (log.good, old[0]) if old else (log.bad, new[0])
        tolerance = with_nudge(log.runner, target.case, variant, plain, tolerance)
    degree = _degree(change, new, tolerance)
    if not old:
        return Verdict("persists", obstacle or "unbuildable", degree, tolerance)
    if not outputs.is_repeatable(tolerance):
        stayed = sum(outputs.is_nearer(each, change.before, change.found, tolerance) for each in old)
        is_code = log.good != log.bad and 2 * stayed > len(old)
        return Verdict("code" if is_code else "machine", "", degree, tolerance)
    if outputs.reaches(outputs.least_degree(old[0], new, tolerance), degree):
        return Verdict("code", "", degree, tolerance)
    if outputs.reaches(outputs.least_degree(change.before, old, tolerance), degree):
        return Verdict("machine", "", degree, tolerance)
    return Verdict("persists", "added_up" if degree == "real" else "noisy", degree, tolerance)


def with_nudge(
    runner: CommitRunner, case: Case, variant: Variant, plain: Output, tolerance: Tolerance
) -> Tolerance:
    """Learn what rounding alone does to this training. `plain` is what the variant computes as it is."""
    with runner.builder.rig.launcher.scratch_folder() as folder:

        def nudged(plan: CasePlan) -> CasePlan:
            return replace(plan, trials=1, counts=False, limits={}, experiment=Nudge(Path(folder)))

        runner.progress.note(f"nudge {short(variant.sha)} {case.name}")
        try:
            result, *_ = runner.measure(variant, case, adapt=nudged)
        except Unavailable:
            return tolerance
        if not result.curves or not probes.was_nudged(Path(folder)):  # It has no optimiser of torch's.
            return tolerance
        return outputs.with_nudge(tolerance, plain, result.outputs(LOSS)[0])


def take_in(log: TrialLog, verdict: Verdict, target: Target, change: OutputChange) -> None:
    """The finding gains the verdict's degree and tolerance, and its trials are shown by those."""
    known = replace(log.finding.confirmation, degree=verdict.degree, tolerance=verdict.tolerance)
    log.finding = replace(log.finding, confirmation=known)
    log.restate(as_judged(log, target, change))


def as_judged(log: TrialLog, target: Target, change: OutputChange) -> Target:
    """The target that tells the change by the degree and the tolerance that the finding has for it."""
    known = log.finding.confirmation
    if target.output is None or known.degree is None or known.tolerance is None:
        return target
    expected = Expectation.between(
        target.output.metric, change.before, change.found, known.tolerance, known.degree
    )
    return replace(target, output=expected)


def aimed(log: TrialLog, target: Target, old: Variant, new: Variant) -> Target | None:
    """The target that tells these two apart. It is None if whole trials of them do not differ so much.

    An earlier fault may have made the training chaotic. So an `old` that has left the expected output is
    run again, and the gaps of its own reruns count as chance.
    """
    expected = target.output
    assert expected is not None
    if expected.shift:  # Only many trials tell two levels apart, and a search makes those.
        return target
    one, other = (log.outputs(target, each, 1, "check") for each in (old, new))
    if not one or not other:
        return None
    tolerance = expected.tolerance
    pairs = (expected.reference, one[0]), (one[0], other[0])
    if all(outputs.degree(*pair, tolerance) != "same" for pair in pairs):
        reruns = _reruns(log, target, old, like=expected.reference, stage="check")
        tolerance = outputs.with_reruns(tolerance, reruns)
    own = Expectation.between(expected.metric, one[0], other[0], tolerance, expected.least)
    return replace(target, output=own) if any(map(own.value_of, other)) else None


def at_culprit(log: TrialLog, target: Target) -> Target:
    """Other commits may have changed the output before the culprit did."""
    if target.output is None or target.is_gain:
        return target
    culprit = log.finding.culprits[0]
    return aimed(log, target, Variant(culprit.parent), Variant(culprit.sha)) or target


def bisect(
    log: TrialLog, target: Target, variants: Sequence[Variant], narrowed: Callable[[Span], None]
) -> Bisected:
    """Trials end at the first steps that differ, and miss a later change. So the rest is searched too."""
    steps: list[Step] = []
    parts = [list(variants)]
    while parts and len(steps) < MOST_CULPRITS:
        part = parts.pop()
        if len(part) < 2 or (own := aimed(log, target, part[0], part[-1])) is None:
            continue
        found = log.bisect(own, part, narrowed)
        if not found.steps:
            return found._replace(verdict="culprit" if steps else found.verdict, steps=steps)
        step = found.steps[0]
        if aimed(log, target, step.old, step.new) is None:  # It only tipped the sum of many over the limit.
            return Bisected("culprit" if steps else "inconclusive", steps, None, "added_up")
        steps.append(step)
        if own.output and own.output.is_exact:
            parts += [part[part.index(step.new) :], part[: part.index(step.new)]]
    return Bisected("culprit" if steps else "no_change", steps, None, "")


def _reruns(
    log: TrialLog, target: Target, variant: Variant, like: Output, stage: Stage = "confirm"
) -> list[Output]:
    """One trial is enough if it repeats the night's output, and two are if they repeat each other."""
    found = log.outputs(target, variant, 1, stage)
    if found and not outputs.are_identical(like, found[0]):
        found = log.outputs(target, variant, 2, stage)
    return log.outputs(target, variant, RERUNS, stage) if len(set(found)) > 1 else found


def _degree(change: OutputChange, found: Sequence[Output], tolerance: Tolerance) -> Degree:
    """A move of any size is real if it takes the output too far from the baseline."""
    own = outputs.least_degree(change.before, found, tolerance)
    is_too_far = outputs.least_degree(change.baseline, found, tolerance) == "real"
    return "real" if own != "same" and is_too_far else own
