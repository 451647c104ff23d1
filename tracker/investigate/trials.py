"""Confirm and bisect one case's change, keeping every trial in the finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Literal, NamedTuple

from tracker.analysis import bisection, counts
from tracker.domain import packages, reasons, units
from tracker.domain.findings import Culprit, Finding, Obstacle, SearchTrial, SearchVerdict, Stage, TriedCommit
from tracker.domain.outputs import DIGEST
from tracker.domain.results import Result, Revision, Status
from tracker.domain.shas import short
from tracker.domain.work import CountChange
from tracker.investigate import footing
from tracker.investigate.runner import CommitRunner
from tracker.investigate.target import Target
from tracker.measure.revisions.base import Unavailable

SUBJECT_LENGTH = 100  # A comment's hidden lines carry the subjects.
Ends = Literal["worse", "no_worse", "unsure"]  # Where a gain is sought, "worse" means that it is there.


class Searched(NamedTuple):
    verdict: SearchVerdict
    culprits: tuple[Culprit, ...]
    remaining: tuple[str, ...]
    obstacle: Obstacle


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

    def has_measured(self, target: Target, *shas: str) -> bool:
        return {each.sha for each in self._trials(target) if each.value is not None}.issuperset(shas)

    def trial(self, target: Target, sha: str, stage: Stage) -> None:
        try:
            # Compiling takes time and memory, and the night's trial had to compile.
            result, *_ = self.runner.measure(sha, target.case, cold=target.family not in (None, "speed"))
            (value, reason), counted = _value(target, result), result.counts
        except Unavailable as error:
            value, reason, counted = None, error.reason, None
        metric, unit = (target.metric.name, target.metric.unit) if target.metric else ("", "")
        shown = reason or (f"{value:.5g} {unit}" if target.metric else "passed")
        self.runner.progress.note(f"{stage} {short(sha)} {target.case.name}: {shown}")
        made = SearchTrial(
            target.case.name, sha, stage, value, str(reason), metric, unit, counted, self._digest(sha)
        )
        self.update(trials=(*self.finding.trials, made))

    def repeat(self, target: Target, sha: str, stage: Stage, trials: int) -> list[float | None]:
        """Make trials until there are so many in all, or until one cannot be made."""
        while len(values := self.values(target, sha, stage)) < trials and None not in values:
            self.trial(target, sha, stage)
        return values

    def put_on_equal_footing(self, old: str, new: str) -> bool:
        """Returns whether trials had to be dropped, since they ran with other packages than those of now."""
        footing.equalise(self.runner, old, new)
        now = {sha: self._digest(sha) for sha in (old, new)}
        made = self.finding.trials
        kept = tuple(each for each in made if not each.packages or now.get(each.sha) in (None, each.packages))
        self.change(trials=kept)
        return len(kept) < len(made)

    def confirm(self, target: Target, good: str, bad: str, between: Sequence[Revision] = ()) -> Ends:
        """`between` runs from `good` to `bad`. If a count has moved, finding its commit is quicker."""
        shas = target.worst_last([good, bad])
        while True:
            move = bisection.confirm(self._readings(target, shas), 1, target.least, bool(between))
            if isinstance(move, bisection.Next):
                self.trial(target, shas[move.commit], move.stage)
            elif move != "search":
                return move
            elif self._is_found_by_count(target, between):
                return "worse"
            else:
                between = ()

    def bisect(self, target: Target, commits: Sequence[Revision]) -> Searched:
        """`commits` run from the good one to the bad one, which have both been measured."""
        shas, last = target.worst_last([commit.sha for commit in commits]), len(commits) - 1

        def oldest_first(numbers: Sequence[int]) -> tuple[str, ...]:
            return tuple(target.worst_last([shas[number] for number in numbers]))

        while True:
            self._note_tried(commits)
            readings = self._readings(target, shas)
            move = bisection.search(readings, last, target.least, target.metric is None)
            if not isinstance(move, bisection.Next):
                break
            self.change(remaining=oldest_first(bisection.narrowed(readings, last, target.least)))
            self.trial(target, shas[move.commit], move.stage)
        subjects, culprits = {commit.sha: commit.subject for commit in commits}, []
        for number in move.culprits:
            parent, sha = oldest_first([number - 1, number])
            before, after = (target.worse * bisection.level(readings, shas.index(n)) for n in (parent, sha))
            culprits.append(Culprit(sha, parent, subjects[sha], before, after))
        obstacle: Obstacle = ""
        if move.remaining:
            low, high = move.remaining
            has_skipped = any(low < each.commit < high and each.value is None for each in readings)
            obstacle = "unbuildable" if has_skipped else "noisy"
        culprits.sort(key=lambda each: -abs(each.after - each.before))
        return Searched(move.verdict, tuple(culprits), oldest_first(move.remaining or ()), obstacle)

    def moved_counts(self, target: Target, old: str, new: str) -> list[CountChange]:
        trials = self._trials(target)
        before, after = (
            [each.counts for each in trials if each.sha == sha and each.counts] for sha in (old, new)
        )
        return counts.moved(target.case.name, before, after)

    def _is_found_by_count(self, target: Target, commits: Sequence[Revision]) -> bool:
        shas = target.worst_last([commit.sha for commit in commits])
        while True:
            self._note_tried(commits)
            move = bisection.search_by_count(self._readings(target, shas), len(shas) - 1, target.least)
            if not isinstance(move, bisection.Next):
                return move is not None
            self.trial(target, shas[move.commit], move.stage)

    def _note_tried(self, commits: Sequence[Revision]) -> None:
        """The dashboard shows a search in history's order, and may have no repository to ask."""
        shas = {trial.sha for trial in self.finding.trials}
        tried = (
            TriedCommit(c.sha, n, c.subject[:SUBJECT_LENGTH]) for n, c in enumerate(commits) if c.sha in shas
        )
        self.change(commits=tuple(tried))

    def _readings(self, target: Target, shas: Sequence[str]) -> list[bisection.Reading]:
        """Each has the count that moved most between the two ends, if it is a speed that is sought."""
        numbers = {sha: number for number, sha in enumerate(shas)}
        moved = self.moved_counts(target, shas[0], shas[-1]) if target.family == "speed" else []
        return [
            bisection.Reading(
                numbers[each.sha],
                None if each.value is None else target.worse * each.value,
                each.stage,
                each.counts.get(moved[0].name) if moved and each.counts else None,
            )
            for each in self._trials(target)
            if each.sha in numbers
        ]

    def _digest(self, sha: str) -> str:
        found = self.runner.packages(sha)
        return packages.digest(found) if found else ""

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


def _value(target: Target, result: Result) -> tuple[float | None, reasons.Reason]:
    """The trial's figure, and any reason that goes with it."""
    metric = target.metric
    if result.status is Status.OK and result.case.name != target.case.name:
        return None, reasons.say("other_case")
    if target.digest:
        if result.status is not Status.OK or DIGEST not in result.details:
            return None, result.reason or reasons.say("no_metric", text=DIGEST)
        return float(result.details[DIGEST] != target.digest), reasons.quote(
            f"digest {result.details[DIGEST]}"
        )
    if metric is None:
        return float(result.status.is_failure), result.reason
    if result.status is not Status.OK:
        return None, result.reason
    point = result.point(metric.name)
    if point is None or not units.factor(point.metric.unit, metric.unit):
        return None, reasons.say("no_metric", text=metric.name)
    return units.convert(point.value, point.metric.unit, metric.unit), reasons.NONE
