"""Bring one series' changes up to date with its levels. It looks at no point itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from tracker.analysis.detect.levels import Step
from tracker.analysis.detect.model import LONG, MODEL
from tracker.analysis.incidents.matching import Claim, match
from tracker.analysis.incidents.view import SeriesView
from tracker.domain.incidents import AffectedSeries, Ending, Incident

A_FIX = 1 / 3  # a step that undoes so much of a regression is part of its recovery, and no news of its own
RESIZED = 0.4  # a change that has grown or shrunk by this share is resized, however noisy its series


@dataclass
class Held:
    """A change of the series, with the incident that holds it; or with none yet, if it is new tonight."""

    change: AffectedSeries
    incident: Incident | None = None
    is_fixed: bool = False  # the incident is accepted, or its record already goes past this night
    step: Step | None = None  # the one that it stands for, if that is still in view
    same_as: Incident | None = None  # another incident turned out to hold the same step

    @property
    def side(self) -> int:
        before, after = self.change.levels
        return 1 if after > before else -1

    @property
    def is_worse(self) -> bool:
        """A loss that has collapsed stays a regression, also once a fix has brought it part way back."""
        metric, kind = self.change.metric, self.incident.kind if self.incident else None
        assert metric is not None
        if kind is None:
            return self.side == metric.sign or self.change.is_collapse
        return self.side == metric.sign or (kind == "regression" and metric.is_loss)


def compare(view: SeriesView, held: Sequence[Held], night: date, first_news: int) -> list[Held]:
    """The changes as they stand tonight, with the new ones. Steps before `first_news` are too old."""
    return _Comparison(view, held, night, first_news).run()


class _Comparison:
    def __init__(self, view: SeriesView, held: Sequence[Held], night: date, first_news: int) -> None:
        self.view, self.levels, self.night, self.first_news = view, view.levels, night, first_news
        self.held = [replace(each) for each in held]

    def run(self) -> list[Held]:
        for each, step in zip(self.held, match([*map(self._claim, self.held)], self.levels), strict=True):
            each.step = None if step and self._is_more_than_was_accepted(each, step) else step
        owners: dict[Step, Held] = {}
        for each in sorted(self.held, key=self._seniority):
            owner = owners.setdefault(each.step, each) if each.step else each
            if not each.is_fixed and self._start(each) < len(self.view.rows):
                self._update(each, owner)
        for step in self.levels.steps:
            if step not in owners and self._is_news(step):
                self._add(step)
        for each in self.held:
            if not each.is_fixed and not each.change.ended_on:
                self._keep_to_own_part(each)
        return self.held

    def _claim(self, held: Held) -> Claim:
        stands = self._stands(held)
        may_move = stands or held.change.ending not in ("passed", "recovered")
        return Claim(self._start(held), *held.change.levels, stands, may_move)

    def _start(self, held: Held) -> int:
        return self.view.index(held.change.bad)

    def _stands(self, held: Held) -> bool:
        return held.change.ended_on is None or held.change.ended_on > self.night

    def _seniority(self, held: Held) -> tuple[bool, bool, bool, int]:
        """Of two incidents that hold one step, the one that people or trials have added to keeps it."""
        incident = held.incident
        assert incident is not None
        return not self._stands(held), incident.state != "accepted", incident.finding is None, incident.id

    def _is_more_than_was_accepted(self, held: Held, step: Step) -> bool:
        """An acceptance covers what its author saw: not a later step, and not a far larger one."""
        incident, (before, after), view = held.incident, held.change.levels, self.view
        if incident is None or incident.state != "accepted" or incident.closed_on is None:
            return False
        # Where a fix had undone part of the step, the accepted level is the one after that fix.
        since = view.index(held.change.since) if held.change.since else None
        level = next((each.after for each in self.levels.steps if each.index == since), step.after)
        is_larger = held.side * (level - after) > max(view.floor(after), abs(after - before))
        return is_larger or view.place(step.index).night > incident.closed_on

    def _update(self, held: Held, owner: Held) -> None:
        change = held.change
        if owner is not held:
            if not change.ended_on:
                held.change, held.same_as = self._ended(change, "merged"), owner.incident
        elif not change.ended_on:
            held.change = self._followed(held)
        elif self._is_there_again(held):
            held.change = replace(change, ended_on=None, ending=None, since=None)
            held.change = self._followed(held)
        elif change.ending == "unmeasured" and self.view.points_since(change.ended_on):
            held.change = replace(change, ending="recovered", since=self.view.place(-1))

    def _followed(self, held: Held) -> AffectedSeries:
        view, levels, side = self.view, self.levels, held.side
        change = _as_seen(view, held.change, held.step) if held.step else held.change
        (before, after), start = change.levels, view.index(change.bad)
        if self._never_was(held, change, start):
            return self._ended(change, "withdrawn")
        level, first = self._present(held, change)
        since = view.place(first) if first > start else None
        is_lost = not change.confirmed and held.step is None and start > 0
        if levels.is_back(level, before, after) or is_lost:
            return self._ended(replace(change, since=since), "recovered" if change.confirmed else "passed")
        change = replace(change, nights=max(change.nights, view.nights_since(start)))
        further = (s for s in levels.steps if s.index > start and s.side == side and not s.is_gradual)
        has_further = any(map(levels.stands, further)) or bool(self._above(held))
        if has_further and side * (level - after) > 0:
            return change  # the rest belongs to the further step
        wobble = max(view.floor(before) / 2, 2 * levels.noise_at(after))
        has_moved = abs(level - after) > min(wobble, RESIZED * abs(after - before))
        if has_moved and abs(level - before) >= view.floor(before):
            return replace(change, after=level, since=since)
        return change

    def _present(self, held: Held, change: AffectedSeries) -> tuple[float, int]:
        """The series' present level, and the point at which it began."""
        first = self.view.index(change.bad)
        for step in self.levels.steps:
            # A suspicion may make a change smaller, but it takes more to end one.
            makes_smaller = step.side != held.side and not self.levels.is_back(step.after, *change.levels)
            if step.index > first and (step.confirmed or makes_smaller):
                first = step.index
        return self.levels.present(first, held.side), first

    def _never_was(self, held: Held, change: AffectedSeries, start: int) -> bool:
        """Whether the results and the floors, as they are now, show no such change."""
        levels, (before, after) = self.levels, change.levels
        assert held.incident is not None
        if abs(after - before) < levels.floor(before) or held.is_worse != (
            held.incident.kind == "regression"
        ):
            return True
        if held.step or start == 0:  # what came before it is out of view
            return False
        if levels.is_back(levels.furthest(start, held.side), before, after):
            return True
        was_there = held.side * (levels.before(start) - before) > 0.75 * abs(after - before)
        return was_there and change.confirmed and start >= LONG and held.incident.finding is None

    def _is_there_again(self, held: Held) -> bool:
        """Whether a change that has ended turns out to stand after all."""
        view, levels, change, step = self.view, self.levels, held.change, held.step
        if change.ending == "passed":
            return step is not None and step.confirmed and self._is_news(step)
        if change.ending in ("withdrawn", "merged"):
            return step is not None and levels.stands(step)
        assert change.ended_on is not None
        (before, after), end = change.levels, len(view.rows) - view.points_since(change.ended_on)
        later = [each for each in levels.steps if each.index > self._start(held)]
        if end == len(view.rows) or any(
            each.confirmed and levels.is_back(each.after, before, after) for each in later
        ):
            return False
        if change.ending == "recovered" and (
            self._above(held) or any(each.side == held.side for each in later)
        ):
            return False
        since_end = levels.after(end), levels.present(end if change.ending == "unmeasured" else 0, held.side)
        away = max(abs(after - before) / 2, view.floor(before))
        return all(held.side * (level - before) >= away for level in since_end)

    def _is_news(self, step: Step) -> bool:
        view, night = self.view, self.view.place(step.index).night
        if step.index < self.first_news and not step.is_gradual:
            return False
        # A regression that came and went among tonight's commits is worth a line. An older one is not.
        came_tonight = step.confirmed and night == self.night and step.side == view.key.metric.sign
        if not came_tonight and not self.levels.stands(step):
            return False
        for each in self.held:
            closed_on = each.change.ended_on or (each.incident.closed_on if each.incident else None)
            if self._start(each) >= step.index or (closed_on and closed_on < night):
                continue
            if each.side == step.side and step.is_gradual and self._stands(each):
                return False  # it is more of that change
            if each.is_worse and each.side != step.side and self._undoes(step, each):
                return False
        return True

    def _undoes(self, step: Step, regression: Held) -> bool:
        """Whether the step is the regression's recovery, in whole or in part, and goes no further."""
        baseline = regression.change.levels.before
        height, left = (regression.side * (level - baseline) for level in (step.before, step.after))
        goes_further = -left > max(self.view.floor(baseline), MODEL.reach * self.levels.noise_at(baseline))
        return not goes_further and height - left >= A_FIX * height

    def _add(self, step: Step) -> None:
        change = self.view.affected(step)
        if not self.levels.stands(step):
            end = self.levels.undoing(step)
            change = self._ended(
                replace(change, since=self.view.place(end.index) if end else None), "recovered"
            )
        self.held.append(Held(change, step=step))

    def _above(self, held: Held) -> list[Held]:
        """The changes that came later, and went further the same way."""
        is_before = self.view.table.order.is_before
        return [
            other
            for other in self.held
            if other.side == held.side
            and self._stands(other)
            and is_before(held.change.bad, other.change.bad)
        ]

    def _keep_to_own_part(self, held: Held) -> None:
        """A change ends where the one above it begins, so that nothing is said twice."""
        before, after = held.change.levels
        bases = [other.change.levels.before for other in self._above(held)]
        top = min([after, *bases], key=lambda level: held.side * level)
        if top == after:
            return
        if self.levels.is_back(top, before, after) or abs(top - before) < self.view.floor(before):
            held.change = self._ended(held.change, "recovered" if held.change.confirmed else "passed")
        elif abs(top - after) > self.view.floor(before) / 2:
            held.change = replace(held.change, after=top)

    def _ended(self, change: AffectedSeries, ending: Ending) -> AffectedSeries:
        return replace(change, ended_on=self.night, ending=ending)


def _as_seen(view: SeriesView, change: AffectedSeries, step: Step) -> AffectedSeries:
    """More points, or a late one, may place a step better."""
    seen, (before, after) = view.affected(step), change.levels
    change = replace(change, confirmed=change.confirmed or step.confirmed)
    if step.index < LONG and view.is_cut_short:  # too little of the level before it is left in view
        return change
    is_other_level = abs(step.before - before) > max(view.floor(before), abs(after - before) / 4)
    if is_other_level or seen.bad != change.bad:
        return replace(seen, confirmed=change.confirmed)
    if change.good and seen.good and view.table.order.is_before(change.good, seen.good):
        return replace(change, good=seen.good, differences=seen.differences)
    return change
