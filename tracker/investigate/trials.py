"""Confirm and bisect one case's change, keeping every trial in the finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Literal

from tracker.analysis import bisection, floors
from tracker.domain import reasons, units
from tracker.domain.findings import Culprit, Finding, Obstacle, SearchTrial, Stage
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Revision, Status
from tracker.investigate.runner import CommitRunner
from tracker.measure.revisions.base import Unavailable


@dataclass(frozen=True)
class Target:
    """What is measured again: one metric of a case, or with no metric, whether the case fails."""

    case: Case
    metric: Metric | None
    least: float = 0.5  # the smallest change that counts, in the metric's unit

    @property
    def sign(self) -> int:
        """The sign of a change for the worse."""
        return self.metric.sign if self.metric else 1


@dataclass
class TrialLog:
    """Makes trials and adds them to a finding. `save` is called after each, so that a search can resume."""

    runner: CommitRunner
    finding: Finding
    save: Callable[[Finding], None] = lambda _: None

    def change(self, **fields: Any) -> None:
        """Change the finding. It is saved with the next trial or update."""
        self.finding = replace(self.finding, **fields)

    def update(self, **fields: Any) -> None:
        """Change the finding and save it."""
        self.change(**fields)
        self.save(self.finding)

    def values(self, target: Target, sha: str, stage: Stage) -> list[float | None]:
        return [each.value for each in self._trials(target) if (each.sha, each.stage) == (sha, stage)]

    def level(self, target: Target, sha: str, stage: Stage) -> float | None:
        values = [value for value in self.values(target, sha, stage) if value is not None]
        return median(values) if values else None

    def trial(self, target: Target, sha: str, stage: Stage) -> None:
        try:
            value, reason = self._measure(target, sha)
        except Unavailable as error:
            value, reason = None, error.reason
        metric, unit = (target.metric.name, target.metric.unit) if target.metric else ("", "")
        shown = reason or (f"{value:.5g} {unit}" if target.metric else "passed")
        self.runner.progress.note(f"{stage} {sha[:7]} {target.case.name}: {shown}")
        made = SearchTrial(target.case.name, sha, stage, value, str(reason), metric, unit)
        self.update(trials=(*self.finding.trials, made))

    def repeat(self, target: Target, sha: str, stage: Stage, trials: int) -> list[float | None]:
        """Make trials until there are so many in all, or until one cannot be made."""
        while len(values := self.values(target, sha, stage)) < trials and None not in values:
            self.trial(target, sha, stage)
        return values

    def confirm(self, target: Target, good: str, bad: str) -> Literal["worse", "no_worse", "unsure"]:
        shas = [good, bad]
        while True:
            move = bisection.confirm(self._readings(target, shas), 1, target.least)
            if not isinstance(move, bisection.Next):
                return move
            self.trial(target, shas[move.commit], move.stage)

    def bisect(self, target: Target, commits: Sequence[Revision]) -> None:
        """`commits` run from the good one to the bad one, which have both been measured."""
        shas, last = [commit.sha for commit in commits], len(commits) - 1
        while True:
            readings = self._readings(target, shas)
            move = bisection.search(readings, last, target.least, target.metric is None)
            if not isinstance(move, bisection.Next):
                break
            low, high = bisection.narrowed(readings, last, target.least)
            self.change(remaining=(shas[low], shas[high]))
            self.trial(target, shas[move.commit], move.stage)
        culprits = [
            Culprit(
                sha=shas[number],
                parent=shas[number - 1],
                subject=commits[number].subject,
                before=target.sign * bisection.level(readings, number - 1),
                after=target.sign * bisection.level(readings, number),
            )
            for number in move.culprits
        ]
        obstacle: Obstacle = ""
        if move.remaining:
            low, high = move.remaining
            has_skipped = any(low < each.commit < high and each.value is None for each in readings)
            obstacle = "unbuildable" if has_skipped else "noisy"
        self.change(
            verdict=move.verdict,
            culprits=tuple(sorted(culprits, key=lambda each: -abs(each.after - each.before))),
            remaining=tuple(shas[number] for number in move.remaining or ()),
            obstacle=obstacle,
        )

    def _readings(self, target: Target, shas: Sequence[str]) -> list[bisection.Reading]:
        numbers = {sha: number for number, sha in enumerate(shas)}
        return [
            bisection.Reading(
                numbers[each.sha], None if each.value is None else target.sign * each.value, each.stage
            )
            for each in self._trials(target)
            if each.sha in numbers
        ]

    def _trials(self, target: Target) -> list[SearchTrial]:
        """The trials of this target, in its unit."""
        own = [trial for trial in self.finding.trials if trial.case == target.case.name]
        metric, found = target.metric, []
        if metric is None:
            return own
        for each in own:
            if not each.metric:  # The release with database 0003 did not record a trial's metric.
                if each.stage == "vouch" or self.finding.metric == metric.name:
                    found.append(each)
            elif each.metric == metric.name and units.factor(each.unit, metric.unit):
                value = None if each.value is None else units.convert(each.value, each.unit, metric.unit)
                found.append(replace(each, value=value))
        return found

    def _measure(self, target: Target, sha: str) -> tuple[float | None, str]:
        metric = target.metric
        # Compiling takes time and memory, and the night's trial had to compile.
        cold = metric is not None and floors.family(metric) != "speed"
        result, *_ = self.runner.measure(sha, target.case, cold)
        if result.status is Status.OK and result.case.name != target.case.name:
            return None, reasons.say("other_case")
        if metric is None:
            return float(result.status.is_failure), result.reason
        if result.status is not Status.OK:
            return None, result.reason
        point = result.point(metric.name)
        if point is None or not units.factor(point.metric.unit, metric.unit):
            return None, reasons.say("no_metric", text=metric.name)
        return units.convert(point.value, point.metric.unit, metric.unit), ""
