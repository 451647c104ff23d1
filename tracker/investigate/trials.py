"""Confirm and bisect one case's change, keeping every trial in the finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from tracker.analysis import bisection, floors
from tracker.domain import reasons, units
from tracker.domain.findings import Culprit, Finding, Retrial, Stage
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Revision, Status
from tracker.investigate.runner import Lab, Unmeasurable


@dataclass(frozen=True)
class Question:
    case: Case
    metric: Metric | None  # None asks whether it fails
    least: float = 0.5  # the smallest change that counts, in the metric's unit

    @property
    def sign(self) -> int:
        """Of a change for the worse."""
        return -1 if self.metric and self.metric.better == "higher" else 1


@dataclass
class Inquiry:
    lab: Lab
    finding: Finding
    save: Callable[[Finding], None] = lambda _: None

    def update(self, finding: Finding) -> None:
        self.finding = finding
        self.save(finding)

    def values(self, question: Question, sha: str, stage: Stage) -> list[float | None]:
        return [each.value for each in self._trials(question) if (each.sha, each.stage) == (sha, stage)]

    def trial(self, question: Question, sha: str, stage: Stage) -> None:
        try:
            value, reason = self._value(question, sha)
        except Unmeasurable as error:
            value, reason = None, str(error)
        unit = question.metric.unit if question.metric else ""
        shown = reason or ("passed" if question.metric is None else f"{value:.5g} {unit}")
        self.lab.progress.note(f"{stage} {sha[:7]} {question.case.name}: {shown}")
        made = Retrial(
            question.case.name,
            sha,
            stage,
            value,
            reason,
            question.metric.name if question.metric else "",
            unit,
        )
        self.update(replace(self.finding, trials=(*self.finding.trials, made)))

    def repeat(self, question: Question, sha: str, stage: Stage, trials: int) -> list[float | None]:
        """Up to so many trials in all, or until one cannot be made."""
        while len(values := self.values(question, sha, stage)) < trials and None not in values:
            self.trial(question, sha, stage)
        return values

    def confirm(self, question: Question, good: str, bad: str) -> Literal["worse", "no_worse", "unsure"]:
        while isinstance(
            move := bisection.confirm(self._probes(question, [good, bad]), 1, question.least), bisection.Next
        ):
            self.trial(question, (good, bad)[move.commit], move.stage)
        return move

    def bisect(self, question: Question, commits: Sequence[Revision]) -> None:
        """`commits` run from the good one to the bad one, which have both been measured."""
        shas, last = [commit.sha for commit in commits], len(commits) - 1
        while isinstance(
            move := bisection.search(
                probes := self._probes(question, shas), last, question.least, question.metric is None
            ),
            bisection.Next,
        ):
            low, high = bisection.narrowed(probes, last, question.least)
            self.finding = replace(self.finding, remaining=(shas[low], shas[high]))
            self.trial(question, shas[move.commit], move.stage)
        culprits = [
            Culprit(
                shas[n],
                shas[n - 1],
                commits[n].subject,
                *(question.sign * bisection.level(probes, each) for each in (n - 1, n)),
            )
            for n in move.culprits
        ]
        low, high = move.remaining or (0, 0)
        skipped = any(low < probe.commit < high and probe.value is None for probe in probes)
        self.finding = replace(
            self.finding,
            verdict=move.verdict,
            culprits=tuple(sorted(culprits, key=lambda each: -abs(each.after - each.before))),
            remaining=tuple(shas[n] for n in move.remaining or ()),
            obstacle="unbuildable" if skipped else "noisy" if move.remaining else "",
        )

    def level(self, question: Question, sha: str, stage: Stage) -> float | None:
        values = [value for value in self.values(question, sha, stage) if value is not None]
        return median(values) if values else None

    def _probes(self, question: Question, shas: Sequence[str]) -> list[bisection.Probe]:
        number = {sha: n for n, sha in enumerate(shas)}
        return [
            bisection.Probe(
                number[each.sha], None if each.value is None else question.sign * each.value, each.stage
            )
            for each in self._trials(question)
            if each.sha in number
        ]

    def _trials(self, question: Question) -> list[Retrial]:
        """Those that answer this question, in its unit. Earlier releases did not record a trial's metric."""
        metric, found = question.metric, []
        for each in (trial for trial in self.finding.trials if trial.case == question.case.name):
            if metric is None or (
                not each.metric and (each.stage == "vouch" or self.finding.metric == metric.name)
            ):
                found.append(each)
            elif each.metric == metric.name and units.factor(each.unit, metric.unit):
                found.append(
                    replace(each, value=each.value and units.convert(each.value, each.unit, metric.unit))
                )
        return found

    def _value(self, question: Question, sha: str) -> tuple[float | None, str]:
        metric = question.metric
        # Compiling takes time and memory, and the night's trial had to.
        [result, *_] = self.lab.measure(
            sha, question.case, cold=metric is not None and floors.family(metric) != "speed"
        )
        if result.status is Status.OK and result.case.name != question.case.name:
            return None, reasons.say("other_case")
        if metric is None:
            return float(result.status.is_failure), result.reason
        if result.status is not Status.OK:
            return None, result.reason
        point = result.point(metric.name)
        if point is None or not units.factor(point.metric.unit, metric.unit):
            return None, reasons.say("no_metric", text=metric.name)
        return units.convert(point.value, point.metric.unit, metric.unit), ""
