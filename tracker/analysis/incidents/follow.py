"""Compare one series' steps with what the incidents already say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from statistics import median

from tracker.analysis.detect.changes import SUSPECT
from tracker.analysis.detect.departure import LONG
from tracker.analysis.detect.levels import Step
from tracker.analysis.incidents.view import RESIZED, SeriesView
from tracker.domain.incidents import AffectedSeries, Ending, Incident
from tracker.domain.series import Place

NEAR = 2  # points between two sightings of one step
A_FIX = 1 / 3  # a step that undoes so much of a regression is part of its recovery, and no news of its own


@dataclass
class Held:
    """A change of the series, with the incident that holds it; or with none yet, if it is new tonight."""

    change: AffectedSeries
    incident: Incident | None = None
    is_fixed: bool = False  # the incident is accepted, or its record already goes past this night
    step: Step | None = None  # the one that it stands for, if that is still in view
    same_as: Incident | None = None  # another incident turned out to hold the same step
    start: int = field(init=False, default=0)  # the index of its first point

    @property
    def side(self) -> int:
        before, after = self.change.levels
        return 1 if after > before else -1


def known_places(held: Sequence[Held]) -> list[Place]:
    """Where a level is known to begin: at a step that trials or a person bore out, and where that ended."""
    found = []
    for each in held:
        change, incident = each.change, each.incident
        if incident is None or change.ending not in (None, "recovered", "unmeasured"):
            continue
        is_tried = incident.finding is not None and incident.finding.outcome in ("code", "machine")
        if (is_tried and change.confirmed) or incident.state == "accepted":
            has_ended = change.ending == "recovered" or incident.state == "accepted"
            found += [change.bad, change.since] if change.since and has_ended else [change.bad]
    return found


def compare(view: SeriesView, held: Sequence[Held], night: date, first_news: int) -> list[Held]:
    """The changes as they stand tonight, with the new ones. Steps before `first_news` are too old."""
    return _Comparison(view, list(held), night, first_news).run()


@dataclass
class _Comparison:
    view: SeriesView
    held: list[Held]
    night: date
    first_news: int

    def run(self) -> list[Held]:
        for each in self.held:
            each.start = self.view.index(each.change.bad)
        self._match_steps()
        owners: dict[Step, Held] = {}
        for each in sorted(self.held, key=self._seniority):
            owner = owners.setdefault(each.step, each) if each.step else each
            if not each.is_fixed and each.start < len(self.view.values):
                self._update(each, owner)
        for step in self.view.levels.steps:
            if step not in owners and self._is_news(step):
                self._add(step)
        for each in self.held:
            if not each.is_fixed and not each.change.ended_on:
                self._keep_to_own_part(each)
        return self.held

    def _stands(self, held: Held) -> bool:
        return held.change.ended_on is None or held.change.ended_on > self.night

    def _seniority(self, held: Held) -> tuple[bool, bool, bool, int]:
        """Of two incidents that hold one step, the one that people or trials have added to keeps it."""
        incident = held.incident
        assert incident is not None
        return not self._stands(held), incident.state != "accepted", incident.finding is None, incident.id

    def _match_steps(self) -> None:
        """A step at a change's very point goes before one that is near, and that before one of its size."""
        steps = self.view.levels.steps
        for each in self.held:
            each.step = next(
                (step for step in steps if (step.index, step.side) == (each.start, each.side)), None
            )
        placed = {each.step for each in self.held if self._stands(each)}
        for each in self.held:
            if each.step or (not self._stands(each) and each.change.ending in ("passed", "recovered")):
                continue
            free = [step for step in steps if step.side == each.side and step not in placed]
            alike = [
                step for step in free if abs(step.index - each.start) <= NEAR or self._is_alike(each, step)
            ]
            each.step = min(alike, key=lambda step: abs(step.index - each.start), default=None)
        for each in self.held:
            if each.step and self._is_more_than_was_accepted(each, each.step):
                each.step = None

    def _is_more_than_was_accepted(self, held: Held, step: Step) -> bool:
        """An acceptance covers what its author saw: not a later step, and not a far larger one."""
        incident, (before, after) = held.incident, held.change.levels
        if incident is None or incident.state != "accepted" or incident.closed_on is None:
            return False
        # Where a fix had undone part of the step, the accepted level is the one after that fix.
        since = self.view.values[self.view.index(held.change.since) :] if held.change.since else []
        level = since[0] if since else step.after
        is_larger = held.side * (level - after) > max(self.view.floor(after), abs(after - before))
        is_later = self.view.place(step.index).night > incident.closed_on
        return is_larger or (is_later and self.view.is_back(self.view.values[step.index - 1], before, after))

    def _is_alike(self, held: Held, step: Step) -> bool:
        before, after = held.change.levels
        starts_alike = abs(step.before - before) < abs(after - before) / 2
        return (
            self._stands(held)
            and abs(step.index - held.start) <= LONG
            and starts_alike
            and self.view.is_standing(step)
        )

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
        held.start = self.view.index(held.change.bad)

    def _followed(self, held: Held) -> AffectedSeries:
        view, side = self.view, held.side
        change = _as_seen(view, held.change, held.step) if held.step else held.change
        (before, after), start = change.levels, view.index(change.bad)
        if self._never_was(held, change, start):
            return self._ended(change, "withdrawn")
        level, first = _present(view, change)
        since = view.place(first) if first > start else None
        is_lost = not change.confirmed and held.step is None and start > 0
        if view.is_back(level, before, after) or is_lost:
            return self._ended(replace(change, since=since), "recovered" if change.confirmed else "passed")
        change = replace(change, nights=max(change.nights, view.nights_since(start)))
        further_steps = (s for s in view.levels.steps if s.index > start and s.side == side and not s.gradual)
        has_further = any(map(view.is_standing, further_steps)) or bool(self._above(held))
        if has_further and side * (level - after) > 0:
            return change  # the rest belongs to the further step
        wobble = max(view.floor(before) / 2, 2 * view.levels.noise_at(after))
        if abs(level - after) > min(wobble, RESIZED * abs(after - before)) and abs(
            level - before
        ) >= view.floor(before):
            return replace(change, after=level, since=since)
        return change

    def _never_was(self, held: Held, change: AffectedSeries, start: int) -> bool:
        """Whether the results and the floors, as they are now, show no such change."""
        view, (before, after) = self.view, change.levels
        assert held.incident is not None
        is_worse = held.side == view.key.metric.sign
        if abs(after - before) < view.floor(before) or is_worse != (held.incident.kind == "regression"):
            return True
        if held.step or start == 0:  # what came before it is out of view
            return False
        if all(view.is_back(value, before, after) for value in view.values[start:]):
            return True
        was_there = held.side * (median(view.values[:start][-LONG:]) - before) > abs(after - before) / 2
        return was_there and change.confirmed and start >= LONG and held.incident.finding is None

    def _is_there_again(self, held: Held) -> bool:
        """Whether a change that has ended turns out to stand after all."""
        view, change, step = self.view, held.change, held.step
        before, after = change.levels
        is_standing = step is not None and view.is_standing(step) and view.has_kept_to(step)
        if change.ending == "passed":
            return step is not None and is_standing and step.confirmed and self._is_news(step)
        if change.ending in ("withdrawn", "merged"):
            return is_standing
        assert change.ended_on is not None
        since_end = view.points_since(change.ended_on)
        if change.ending == "recovered" and (self._above(held) or (since_end > LONG and not is_standing)):
            return False
        newest = view.values[held.start :][
            -1 if change.ending == "unmeasured" else -view.points_that_tell(change) :
        ]
        is_away = all(
            held.side * (value - before) >= max(abs(after - before) / 2, view.floor(before))
            for value in newest
        )
        later = (each for each in view.levels.steps if each.index > held.start and each.confirmed)
        return (
            since_end > 0 and is_away and not any(view.is_back(each.after, before, after) for each in later)
        )

    def _is_news(self, step: Step) -> bool:
        view, night = self.view, self.view.place(step.index).night
        if step.index < self.first_news and not step.subtle:
            return False
        # A regression that came and went among tonight's commits is worth a line. An older one is not.
        came_tonight = step.is_sure and night == self.night and step.side == view.key.metric.sign
        if not came_tonight and not (view.is_standing(step) and view.has_kept_to(step)):
            return False
        for each in self.held:
            closed_on = each.change.ended_on or (each.incident.closed_on if each.incident else None)
            if each.start >= step.index or (closed_on and closed_on < night):
                continue
            if each.side == step.side and step.gradual and self._stands(each):
                return False  # it is more of that change
            if each.side == view.key.metric.sign != step.side and self._undoes(step, each):
                return False
        return True

    def _undoes(self, step: Step, regression: Held) -> bool:
        """Whether the step is the regression's recovery, in whole or in part, and goes no further."""
        baseline = regression.change.levels.before
        height, left = (regression.side * (level - baseline) for level in (step.before, step.after))
        goes_further = -left > max(self.view.floor(baseline), SUSPECT * self.view.levels.noise_at(baseline))
        return not goes_further and height - left >= A_FIX * height

    def _add(self, step: Step) -> None:
        change = self.view.affected(step)
        if not self.view.is_standing(step):
            change = self._ended(replace(change, since=self.view.end_of(step)), "recovered")
        self.held.append(Held(change, step=step))
        self.held[-1].start = step.index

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
        if self.view.is_back(top, before, after) or abs(top - before) < self.view.floor(before):
            held.change = self._ended(held.change, "recovered" if held.change.confirmed else "passed")
        elif abs(top - after) > self.view.floor(before) / 2:
            held.change = replace(held.change, after=top)

    def _ended(self, change: AffectedSeries, ending: Ending) -> AffectedSeries:
        return replace(change, ended_on=self.night, ending=ending)


def _as_seen(view: SeriesView, change: AffectedSeries, step: Step) -> AffectedSeries:
    """More points, or a late one, may place a step better."""
    seen, (before, after) = view.affected(step), change.levels
    change = replace(change, confirmed=change.confirmed or step.is_sure)
    if step.index < LONG and view.is_cut_short:  # too little of the level before it is left in view
        return change
    is_other_level = abs(step.before - before) > max(view.floor(before), abs(after - before) / 4)
    if is_other_level or seen.bad != change.bad:
        return replace(seen, confirmed=change.confirmed)
    if change.good and seen.good and view.table.order.is_before(change.good, seen.good):
        return replace(change, good=seen.good, differences=seen.differences)
    return change


def _present(view: SeriesView, change: AffectedSeries) -> tuple[float, int]:
    """The series' present level, and the point at which it began."""
    before, after = change.levels
    side, first = 1 if after > before else -1, view.index(change.bad)
    for step in view.levels.steps:
        # A suspicion may make a change smaller, but it takes more to end one.
        makes_smaller = step.side != side and not view.is_back(step.after, before, after)
        if step.index > first and (step.confirmed or makes_smaller):
            first = step.index
    # Where the change dwarfs the noise, its end shows before it has made a level of its own.
    newest = view.values[first:][-view.points_that_tell(change) :]
    if len(view.values) - first > len(newest) and all(view.is_back(value, before, after) for value in newest):
        first = len(view.values) - len(newest)
    return view.level_since(first, side), first
