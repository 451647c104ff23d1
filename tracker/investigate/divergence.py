"""Run two trainings as far as the first step whose loss differs, and see what differs first."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from tracker.analysis import divergence, outputs
from tracker.analysis.arrays import Floats
from tracker.domain.findings import Finding, Variant
from tracker.domain.outputs import LOSS, Curve, Divergence, Output, OutputChange, Probed, Tolerance, step_at
from tracker.domain.plans import CasePlan, Probe
from tracker.domain.results import Case
from tracker.domain.shas import short
from tracker.investigate.runner import CommitRunner
from tracker.investigate.trials import UNTIMED, Target, TrialLog
from tracker.measure import probes
from tracker.measure.revisions.base import Unavailable
from tracker.measure.revisions.git import GitError

RECORDED_STEPS = 12  # before the last. Weights may part some steps before the loss shows it.
MOST_PLACES = 3  # that are tried

T = TypeVar("T")


def is_due(finding: Finding) -> bool:
    known = finding.confirmation
    if finding.sought.metric != LOSS or known.degree != "real" or known.tolerance is None:
        return False
    return finding.divergence is None and outputs.is_repeatable(known.tolerance)


def of_finding(log: TrialLog, target: Target, change: OutputChange) -> None:
    """With no culprit there are no two sides to run, and the curves alone give the step."""
    finding, tolerance = log.finding, log.finding.confirmation.tolerance
    assert tolerance is not None
    found = None
    if finding.culprits:
        culprit = finding.culprits[0]
        parent, own = map(Variant, culprit.versions or (culprit.parent, culprit.sha))
        sides = Sides(log.runner, target.case, _without_the_hunks(log) or parent, own, tolerance)
        old, new = (log.outputs(target, each, 1, "check") for each in (sides.old, sides.new))
        if old and new:
            found = sides.part(old[0], new[0])
    log.save(replace(log.finding, divergence=found or _of_curves(change.baseline, change.found, tolerance)))


@dataclass(frozen=True)
class Sides:
    runner: CommitRunner
    case: Case
    old: Variant
    new: Variant
    tolerance: Tolerance

    def part(self, old: Output, new: Output) -> Divergence:
        """`old` and `new` are their curves. Those give the step if the probes do not, as without torch."""
        candidates = (
            outputs.first_surely_beyond(old, new, self.tolerance, "real"),
            outputs.first_beyond(old, new, self.tolerance, "real"),
            outputs.first_beyond(old, new, self.tolerance, "rounding"),
        )
        last = next((each for each in candidates if each is not None), 0)
        with suppress(Unavailable):
            if isinstance(old, tuple) and (found := self._probed(old, step_at(last), is_of_the_curve=True)):
                return found
        return _of_curves(old, new, self.tolerance)

    def _probed(self, curve: Curve, last: int, is_of_the_curve: bool) -> Divergence | None:
        """A pattern does not say which steps were printed, so such a script is first run to its end."""
        plan, last = self.runner.plan_for(self.new.sha, self.case), max(last, outputs.FEWEST_STEPS)
        probe = Probe(Path(), max(1, last - RECORDED_STEPS), last, steps=last)
        if is_of_the_curve and any(each.pattern and each.metric.name == LOSS for each in plan.metrics):
            probe = Probe(Path(), 1, RECORDED_STEPS, plan.steps)
        old = self._launch(self.old, probe, probes.read)
        new = old and self._launch(self.new, probe, probes.read)
        if not old or not new:
            return None
        rerun = self._launch(self.old, probe, probes.read) if any(self.tolerance.chance) else None
        if (step := divergence.first_step(old, new, rerun, self.tolerance, curve)) is None:
            return None
        has_steps_before = 1 in (step, probe.first) or step > probe.first + RECORDED_STEPS // 2
        if is_of_the_curve and not (has_steps_before and step <= probe.last):
            return self._probed(curve, step, is_of_the_curve=False)
        olds, news = [old], [new]
        if rerun:
            olds, news = [old, rerun], [new, self._launch(self.new, probe, probes.read) or new]
        again = Probe(Path(), min(probe.first, step), step, steps=max(step, outputs.FEWEST_STEPS))
        return self._placed(olds, news, again, is_exact=rerun is None)

    def _placed(self, olds: list[Probed], news: list[Probed], probe: Probe, is_exact: bool) -> Divergence:
        """The probes that take the first differing tensor whole must bear it out. It may have been chance."""
        found, key = divergence.first_place(olds, news, probe.last, is_exact)
        for _ in range(MOST_PLACES):
            if not key:
                return found
            keeping, tensors = replace(probe, kept=key), []
            for variant, side in ((self.old, olds), (self.new, news)):
                probed, tensor = self._launch(variant, keeping, _read_with_tensor)
                side += [probed] if probed else []
                tensors.append(tensor)
            found, key = divergence.first_place(olds, news, probe.last, is_exact)
            if key == keeping.kept:
                largest, cosine = divergence.errors_between(*tensors)
                return replace(found, max_abs_diff=largest, cosine=cosine)
        return Divergence(probe.last)

    def _launch(self, variant: Variant, probe: Probe, read: Callable[[Path], T]) -> T:
        """How the trial ends says nothing, since the probe cuts it short."""
        with self.runner.builder.rig.launcher.scratch_folder() as folder:

            def probed(plan: CasePlan) -> CasePlan:
                own = replace(probe, folder=Path(folder))
                steps = own.steps if plan.workload else None  # A workload then takes at least so many.
                return replace(plan, trials=1, counts=False, steps=steps, timing=UNTIMED, experiment=own)

            self.runner.progress.note(f"probe {short(variant.sha)} {self.case.name}")
            self.runner.measure(variant, self.case, adapt=probed)
            return read(Path(folder))


def _read_with_tensor(folder: Path) -> tuple[Probed | None, Floats]:
    return probes.read(folder), probes.kept(folder)


def _of_curves(old: Output, new: Output, tolerance: Tolerance) -> Divergence:
    return Divergence(step_at(outputs.first_beyond(old, new, tolerance, "rounding") or 0))


def _without_the_hunks(log: TrialLog) -> Variant | None:
    """The culprit without the blamed lines. Its others may round otherwise, and so would differ first."""
    culprit, narrowed = log.finding.culprits[0], log.finding.narrowed
    if narrowed is None or not narrowed.undo or len(narrowed.hunks) == narrowed.of_hunks:
        return None
    with suppress(GitError):
        drafts = log.runner.source.drafts(culprit.sha)
        if drafts and (draft := drafts.patched(culprit.sha, narrowed.undo.encode())):
            return Variant(draft)
    return None
