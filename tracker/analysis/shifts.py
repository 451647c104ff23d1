"""Follow one series from night to night: what is new in it, and what became of its earlier changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from statistics import median, median_high, median_low

import numpy as np

from tracker.analysis import floors
from tracker.analysis.detect.changes import JUMP_IN_SIGMAS, LARGE, Change, find_changes
from tracker.analysis.detect.partition import Floats, middle
from tracker.analysis.window import Entry, differences, index_of, ordered
from tracker.domain.day import SeriesKey
from tracker.domain.incidents import Incident, Kind, Member, Place
from tracker.domain.rules import Floor

RECENT = 14  # points that make a baseline
CREEP = 3  # floors; a smaller step on top of an open change is more of the same
NEAR = 2  # points between two sightings of one change


class Series:
    def __init__(self, key: SeriesKey, entries: Sequence[Entry], settings: Mapping[str, Floor]) -> None:
        self.key, self.entries = key, ordered(entries)
        self.values = [entry.value for entry in self.entries]
        self.sign = 1 if key.metric.better == "lower" else -1  # of a change for the worse
        points = np.array(self.values)
        level = middle(points)
        self.least = floors.least_change(key.metric, level, entries[-1].result, settings)
        self.noise, wander = (_jump(points, lags) for lags in ((1, 2), (4, 5, 6)))
        if len(self.values) >= 20 and wander > 1.25 * self.noise:
            # Its noise carries over from night to night, so it strays further than its jumps suggest.
            self.least = max(self.least, 3 * min(wander, 2 * self.noise))
        scale = abs(level) if points.min() > 0 else float(np.abs(points).max())
        floor, is_measured = self.least / (scale + self.least or 1), bool(entries[-1].run.tracker_version)
        is_flat = float(np.ptp(points)) < self.least  # as most are on a GPU; nothing found could count
        found = [] if is_flat else find_changes(self.values, key.metric.better, floor, keen=is_measured)
        self.changes = [change for change in found if abs(change.after - change.before) >= self.least]

    def follow(self, member: Member, incident: Incident, night: date, others: Sequence[Place] = ()) -> Member:
        """The member as it stands tonight. `others` are where the series' other open regressions began."""
        assert member.before is not None and member.after is not None
        start = index_of(self.entries, member.bad)
        since = self.values[start:]
        if not since:
            return member
        step = member.after - member.before
        margin = min(max(self.least, 3 * self.noise), abs(step) / 2)  # nearer than this is back
        moved = [value for value in since if value != member.before]  # at a level of zero the margin is too
        away = [value for value in moved if (value - member.before) * (1 if step > 0 else -1) >= margin]
        seen = [
            c for c in self.changes if abs(c.index - start) <= NEAR and (c.after > c.before) == (step > 0)
        ]
        needed = 1 if member.size >= LARGE else 2
        if incident.state == "suspected":
            over = not any(c.confirmed for c in seen) and (
                away != since or not (seen or member.size >= LARGE)
            )
        else:
            over = not set(since[-needed if member.nights > 1 else -1 :]) & set(away)
        if over:
            return replace(member, ended_on=member.ended_on or night)
        if member.ended_on:
            return member
        # A further large step is another incident's. Creep, and a part of the way back, are this one's.
        further = (c.index for c in self.changes if c.index > start + NEAR and self._is_another(c, step))
        later = [index for place in others if (index := index_of(self.entries, place)) > start]
        end = min([*further, *later, self._next_step(member) or len(self.values)])
        own = [value for value in self.values[start:end] if value in away]
        after = (median_low if step > 0 else median_high)(own[-5:] or [member.after])
        member = replace(member, after=after)
        nights = len({entry.place.night for entry in self.entries[start:]})
        confirmed = (
            member.confirmed or any(c.confirmed for c in seen) or (member.size >= LARGE and nights > 1)
        )
        return replace(member, nights=max(nights, member.nights), confirmed=confirmed)

    def _next_step(self, member: Member) -> int | None:
        """Where the newest points left the member's level for the worse, sooner than the detector sees."""
        assert member.after is not None
        start, far = index_of(self.entries, member.bad), max(CREEP * self.least, 6 * self.noise)
        far *= max(1, abs(member.after / (member.before or member.after or 1)))  # noise grows with the level
        for cut in range(max(start + 1, len(self.values) - RECENT), len(self.values)):
            level = max(self.sign * member.after, self.sign * self.values[cut - 1])
            if min(self.sign * value for value in self.values[cut:]) > level + far:
                return cut
        return None

    def _is_another(self, change: Change, step: float) -> bool:
        return (change.after - change.before) * (1 if step > 0 else -1) > CREEP * self.least

    def news(self, known: Sequence[tuple[Incident, Member]]) -> tuple[Kind, Member, Member] | None:
        """A change that no incident holds yet; and the same with its range a point wider each way."""
        starts = [index_of(self.entries, member.bad) for _, member in known]
        for incident, member in known:
            is_open = incident.kind == "regression" and incident.state == "open" and not member.ended_on
            if is_open and (cut := self._next_step(member)) and cut > max(starts):
                on_top = self._member(Change(cut, member.after or 0, median(self.values[cut:]), False, True))
                return "regression", on_top, on_top
        if not self.changes:
            return None
        change = self.changes[-1]
        kind: Kind = "regression" if change.worse else "improvement"
        for incident, member in known:
            assert member.before is not None and member.after is not None
            start = index_of(self.entries, member.bad)
            if incident.state == "dismissed" or (member.ended_on and not member.confirmed):
                if incident.kind == kind and start == change.index and not change.confirmed:
                    return None
            elif incident.kind == kind:
                goes_further = (change.after - member.after) / (member.after - member.before) > 0.5
                if change.index <= start or (
                    change.index <= start + NEAR and not goes_further and not member.ended_on
                ):
                    return None
                same_level = abs(change.after - member.after) < max(
                    self.least, abs(member.after - member.before) / 4
                )
                creeps = incident.is_active and not self._is_another(change, member.after - member.before)
                if (same_level or creeps) and not member.ended_on:
                    return None
            elif kind == "improvement" and incident.state != "accepted" and start < change.index:
                beyond_baseline = self.sign * (member.before - change.after)
                if beyond_baseline < self.least:
                    return None  # a recovery, whole or in part
        member = self._member(change)
        if not change.confirmed:
            return kind, member, member
        # A step that took several nights to stand out from the noise is not placed exactly.
        around = self.entries[change.index - 2].place, self.entries[change.index + 1].place
        return kind, member, replace(member, good=around[0], bad=around[1])

    def moved_with(self, incident: Incident) -> Member | None:
        """A step too weak to stand alone still counts if it is where its siblings' is, and like theirs."""
        newest = self.entries[-RECENT:]
        cut = len(self.entries) - len(newest) + index_of(newest, incident.bad)
        earlier, since = self.values[:cut][-RECENT:], self.values[cut:]
        if len(earlier) < 2 or not 0 < len(since) <= RECENT // 2:
            return None
        before, after = median(earlier), median(since)
        clear = min(self.sign * value for value in since) > max(self.sign * value for value in earlier)
        if not clear or abs(after - before) < self.least:
            return None
        member = self._member(Change(cut, before, after, confirmed=False, worse=True))
        alike = member.size >= min(each.size for each in incident.current) / 2
        return member if alike else None

    def _member(self, change: Change) -> Member:
        good, bad = self.entries[change.index - 1], self.entries[change.index]
        # Among one night's commits, with no order from git, none is known to come before the bad one.
        good = next((e for e in self.entries[change.index - 1 :: -1] if e.place.is_before(bad.place)), good)
        again = [e for e in self.entries[: change.index] if e.place.sha == bad.place.sha]
        good = (
            again[-1]
            if again and abs(again[-1].value - change.before) < abs(again[-1].value - change.after)
            else good
        )
        return Member(
            case=self.key.case.name,
            identity=self.key.case.identity,
            good=good.place,
            bad=bad.place,
            metric=self.key.metric,
            before=change.before,
            after=change.after,
            nights=len({entry.place.night for entry in self.entries[change.index :]}),
            confirmed=change.confirmed,
            differences=differences(good, bad),
        )


def _jump(values: Floats, lags: Sequence[int]) -> float:
    """The noise that the jumps between points so far apart imply."""
    jumps = np.abs(np.concatenate([values[lag:] - values[:-lag] for lag in lags]))
    return middle(jumps) / JUMP_IN_SIGMAS if len(jumps) else 0
