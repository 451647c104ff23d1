"""Confirm and bisect one case's change among any variants, keeping every trial in the finding."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal, NamedTuple

from tracker.analysis import bisection, counts, floors, outputs
from tracker.analysis.outputs import Expectation
from tracker.domain import reasons, units
from tracker.domain.findings import Finding, Obstacle, SearchTrial, SearchVerdict, Sought, Stage, Variant
from tracker.domain.incidents import AffectedSeries
from tracker.domain.metrics import Metric
from tracker.domain.outputs import LOSS, Degree, Output, step_at
from tracker.domain.plans import CasePlan
from tracker.domain.results import Case, Result, Status
from tracker.domain.shas import short
from tracker.domain.work import CountChange
from tracker.errors import listing
from tracker.investigate.runner import CommitRunner
from tracker.measure.revisions.base import Unavailable

STEP_SHARE = 0.2  # A culprit accounts for at least so much of the whole change.
UNTIMED = {"warmup_s": 0, "measure_s": 1e-9, "sample_s": 1e-9}

EndsVerdict = Literal[
    "worse", "no_worse", "unsure"
]  # Where a gain is sought, "worse" means that it is there.
Span = tuple[Variant, Variant]  # the older one first


@dataclass(frozen=True)
class Target:
    """What is measured again: one metric of a case, or with no metric, whether the case fails.

    With an `output` to expect, a case fails by computing anything else.
    """

    case: Case
    metric: Metric | None
    least: float = 0.5  # the smallest change that counts, in the metric's unit
    is_gain: bool = False
    output: Expectation | None = None
    fails_as: frozenset[str] = frozenset()  # If there are any, a failure of another kind is no measurement.

    @classmethod
    def of(cls, series: AffectedSeries, is_gain: bool = False) -> "Target":
        """Half of the change that the nights saw is enough."""
        if change := series.output:
            old = change.baseline if is_gain else change.before
            is_real = outputs.degree(old, change.found, change.tolerance) == "real"
            least: Degree = "real" if is_real else "rounding"
            expected = Expectation.between(series.metric_name, old, change.found, change.tolerance, least)
            return cls(series.bench_case, None, is_gain=is_gain, output=expected)
        metric, (before, after) = series.metric, series.levels
        if metric and series.is_collapse:
            metric = replace(metric, better="higher")
        return cls(series.bench_case, metric, abs(after - before) / 2, is_gain)

    @property
    def sought(self) -> Sought:
        if self.output:
            return Sought(self.case.name, self.output.metric, self.is_gain, is_output=True)
        return Sought(self.case.name, self.metric.name if self.metric else "", self.is_gain)

    def adapted(self, plan: CasePlan) -> CasePlan:
        """A trial of an output counts nothing, and takes only the steps that show the difference."""
        if self.output is None:
            return plan
        plan, steps = replace(plan, trials=1, counts=False, limits={}), self.output.steps
        if not steps or not (plan.workload or LOSS in plan.attached_metrics):
            return plan  # Nothing says which steps a script prints.
        loss = tuple(each for each in plan.metrics if each.metric.name == LOSS)
        return replace(plan, metrics=loss, steps=min(steps, plan.steps or steps), timing=UNTIMED)

    @property
    def is_pass_or_fail(self) -> bool:
        """Whether a trial's value is 0 or 1, and no figure."""
        return self.metric is None and not (self.output and self.output.shift)

    @property
    def worse(self) -> int:
        """The sign of a change for the worse."""
        return self.metric.sign if self.metric else 1

    @property
    def sign(self) -> int:
        """The sign of the change that is sought."""
        return -self.worse if self.is_gain else self.worse

    @property
    def family(self) -> str | None:
        return floors.family(self.metric) if self.metric else None

    def worst_last(self, variants: Sequence[Variant]) -> list[Variant]:
        """Read from the newest variant to the oldest, a gain is a loss. So one search finds both."""
        return list(reversed(variants) if self.is_gain else variants)


class Step(NamedTuple):
    """Two neighbouring variants between which the change was found, and their levels."""

    old: Variant
    new: Variant
    before: float
    after: float


class Bisected(NamedTuple):
    verdict: SearchVerdict
    steps: list[Step]  # the largest first
    remaining: Span | None
    obstacle: Obstacle


@dataclass
class TrialLog:
    """Makes trials and adds them to a finding. It saves that after each, so that a search can resume."""

    runner: CommitRunner
    finding: Finding
    store: Callable[[Finding], None] = lambda _: None

    @property
    def good(self) -> Variant:
        return Variant(self.finding.ends.good)

    @property
    def bad(self) -> Variant:
        return Variant(self.finding.ends.bad)

    def save(self, finding: Finding) -> None:
        """Change the finding and store it. One that is only assigned is stored with the next trial."""
        self.finding = finding
        self.store(finding)

    def values(self, target: Target, variant: Variant, stage: Stage) -> list[float | None]:
        return [each.value for each in self._trials(target) if (each.variant, each.stage) == (variant, stage)]

    def level(self, target: Target, variant: Variant, stage: Stage) -> float | None:
        values = [value for value in self.values(target, variant, stage) if value is not None]
        return median(values) if values else None

    def has_measured(self, target: Target, *variants: Variant) -> bool:
        return {each.variant for each in self._trials(target) if each.value is not None}.issuperset(variants)

    def trial(self, target: Target, variant: Variant, stage: Stage, result: Result | None = None) -> None:
        """Make one more, unless it has been made already, and has given this `result`."""
        expected, output = target.output, None
        try:
            if result is None:
                result, *_ = self.runner.measure(
                    variant, target.case, target.metric, self._tolerance(target), adapt=target.adapted
                )
            (value, reason), counted = _value(target, result), result.counts
            if expected and value is not None:
                output = result.outputs(expected.metric)[0]
        except Unavailable as error:
            value, reason, counted = None, error.reason, None
        case, digest = target.case.name, self.runner.packages_digest(variant)
        metric, unit = (target.metric.name, target.metric.unit) if target.metric else ("", "")
        shown = reason or (f"{value:.5g} {unit}" if target.metric else _shown(output))
        self.runner.progress.note(f"{stage} {_label(variant)} {case}: {shown}")
        made = SearchTrial(case, variant, stage, value, str(reason), metric, unit, counted, digest)
        made = replace(made, output=output, steps=expected.steps) if expected else made
        self.save(replace(self.finding, trials=(*self.finding.trials, made)))

    def repeat(self, target: Target, variant: Variant, stage: Stage, trials: int) -> list[float | None]:
        """Make trials until there are so many in all, or until one cannot be made."""
        while len(values := self.values(target, variant, stage)) < trials and None not in values:
            self.trial(target, variant, stage)
        return values

    def match_packages(self, old: Variant, new: Variant) -> bool:
        """Give two commits the same packages. Returns whether some of their trials had to be dropped."""
        self.runner.match_packages(old.sha, new.sha)
        return self.drop_stale_trials([old, new])

    def drop_stale_trials(self, variants: Iterable[Variant]) -> bool:
        """Drop those that ran with other packages than they would now. Returns whether there were any."""
        now = {variant: self.runner.packages_digest(variant) for variant in variants}
        made = self.finding.trials
        kept = [each for each in made if not each.packages or now.get(each.variant) in (None, each.packages)]
        self.finding = replace(self.finding, trials=tuple(kept))
        return len(kept) < len(made)

    def confirm(
        self, target: Target, good: Variant, bad: Variant, between: Sequence[Variant] = ()
    ) -> EndsVerdict:
        """`between` runs from `good` to `bad`. If a count has moved, finding its place is quicker."""
        ends = target.worst_last([good, bad])
        while True:
            move = bisection.confirm(self.readings(target, ends), 1, target.least, bool(between))
            if isinstance(move, bisection.Next):
                self.trial(target, ends[move.commit], move.stage)
            elif move != "search":
                return move
            elif self._is_found_by_count(target, target.worst_last(between)):
                return "worse"
            else:
                between = ()

    def bisect(
        self, target: Target, variants: Sequence[Variant], narrowed: Callable[[Span], None] = lambda _: None
    ) -> Bisected:
        """`variants` run from the good one to the bad one, which have both been measured.

        Before each trial, `narrowed` is told between which two the change lies, as far as is known.
        """
        ordered, last = target.worst_last(variants), len(variants) - 1

        def span(low: int, high: int) -> Span:
            old, new = target.worst_last([ordered[low], ordered[high]])
            return old, new

        while True:
            readings = self.readings(target, ordered)
            move = bisection.search(readings, last, target.least, target.is_pass_or_fail)
            if not isinstance(move, bisection.Next):
                break
            narrowed(span(*bisection.narrowed(readings, last, target.least)))
            self.trial(target, ordered[move.commit], move.stage)
        steps = []
        for number in move.culprits:
            old, new = span(number - 1, number)
            before, after = (target.worse * bisection.level(readings, ordered.index(v)) for v in (old, new))
            steps.append(Step(old, new, before, after))
        steps.sort(key=lambda each: -abs(each.after - each.before))
        if move.remaining is None:
            return Bisected(move.verdict, steps, None, "")
        low, high = move.remaining
        has_skipped = any(low < each.commit < high and each.value is None for each in readings)
        return Bisected(move.verdict, steps, span(low, high), "unbuildable" if has_skipped else "noisy")

    def moved_counts(self, target: Target, old: Variant, new: Variant) -> list[CountChange]:
        trials = self._trials(target)
        before, after = ([t.counts for t in trials if t.variant == each and t.counts] for each in (old, new))
        return counts.moved(target.case.name, before, after)

    def _tolerance(self, target: Target) -> float:
        """How well a trial must know its figure, as a share of it. Until the change has shown, it is 0."""
        values = [abs(each.value) for each in self._trials(target) if each.value]
        if not values or max(values) - min(values) < target.least:
            return 0
        good, bad = (self.level(target, end, "confirm") for end in (self.good, self.bad))
        gap = abs(bad - good) if good and bad else 0
        return bisection.tolerance(target.least, gap) / max(values)

    def _is_found_by_count(self, target: Target, ordered: Sequence[Variant]) -> bool:
        while True:
            move = bisection.search_by_count(self.readings(target, ordered), len(ordered) - 1, target.least)
            if not isinstance(move, bisection.Next):
                return move is not None
            self.trial(target, ordered[move.commit], move.stage)

    def readings(self, target: Target, ordered: Sequence[Variant]) -> list[bisection.Reading]:
        """Each has the count that moved most between the two ends, if it is a speed that is sought."""
        numbers = {variant: number for number, variant in enumerate(ordered)}
        moved = self.moved_counts(target, ordered[0], ordered[-1]) if target.family == "speed" else []
        return [
            bisection.Reading(
                numbers[each.variant],
                None if each.value is None else target.worse * each.value,
                each.stage,
                each.counts.get(moved[0].name) if moved and each.counts else None,
                is_exact=target.output is not None and target.output.is_exact,
            )
            for each in self._trials(target)
            if each.variant in numbers
        ]

    def outputs(self, target: Target, variant: Variant, trials: int, stage: Stage) -> list[Output]:
        """What the variant computes in whole trials. It makes up to so many, or until one cannot be made."""
        assert target.output is not None
        whole = replace(target, output=replace(target.output, length=None))
        while True:
            found = [each.output for each in self._trials(whole) if each.variant == variant]
            if len(found) >= trials or None in found:
                return [each for each in found if each is not None]
            self.trial(whole, variant, stage)

    def restate(self, target: Target) -> None:
        """Have readers see the trials of an output as this target judges them."""
        trials = (
            _judged(each, target) if each.case == target.case.name else each for each in self.finding.trials
        )
        self.finding = replace(self.finding, trials=tuple(trials))

    def _trials(self, target: Target) -> list[SearchTrial]:
        """A trial of an output keeps that, so it serves any search for which it took enough steps."""
        trials = self.finding.trials_of(target.case.name, target.metric)
        if target.output is None:
            return trials
        needed = target.output.steps or math.inf
        return [_judged(each, target) for each in trials if (each.steps or math.inf) >= needed]


def _judged(trial: SearchTrial, target: Target) -> SearchTrial:
    if target.output is None or trial.output is None:
        return trial
    return replace(trial, value=target.output.value_of(trial.output))


def _shown(output: Output | None) -> str:
    if isinstance(output, tuple):
        return f"loss {output[-1]:.7g} at step {step_at(len(output) - 1)}"
    return f"digest {output}" if output else "passed"


def kind_of_failure(reason: str) -> str:
    """The reason without the paths and numbers that differ from one trial to the next."""
    return re.sub(r"\S*/\S*|0x[0-9a-f]+|[\d.]+", "", reason)


def _label(variant: Variant) -> str:
    swaps = [f"{name} {version}" if version else f"no {name}" for name, version in variant.swaps or ()]
    return f"{short(variant.sha)} with {listing(swaps, 3)}," if swaps else short(variant.sha)


def _value(target: Target, result: Result) -> tuple[float | None, reasons.Reason]:
    """The trial's figure, and any reason that goes with it."""
    metric = target.metric
    if result.status is Status.OK and result.case.name != target.case.name:
        return None, reasons.say("other_case")
    if expected := target.output:
        if result.status is not Status.OK or not result.outputs(expected.metric):
            return None, result.reason or reasons.say("no_metric", text=expected.metric)
        return expected.value_of(result.outputs(expected.metric)[0]), reasons.NONE
    if metric is None:
        is_other = target.fails_as and kind_of_failure(str(result.reason)) not in target.fails_as
        if result.status.is_failure and is_other:
            return None, result.reason
        return float(result.status.is_failure), result.reason
    if result.status is not Status.OK:
        return None, result.reason
    point = result.point(metric.name)
    if point is None or not units.factor(point.metric.unit, metric.unit):
        return None, reasons.say("no_metric", text=metric.name)
    return units.convert(point.value, point.metric.unit, metric.unit), reasons.NONE
