"""Incidents as comments and exports carry them, and their way back into a database.

An incident travels as small pieces, so that a large one can be spread over lines or rows. Each piece has
`night` and `id`, and one of `incident`, `series`, `finding`, `trial` and `decision`.
One with only those two reserves the number.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from typing import Any, Literal

from tracker.analysis.incidents import events, state
from tracker.domain.decisions import Decision
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.rules import AnalysisSettings
from tracker.domain.shas import same_commit
from tracker.store import decisions, findings, incidents
from tracker.store.database import Connection
from tracker.store.findings import StoredFinding, StoredTrial
from tracker.text import codec

MOST_INCIDENTS = 10**9

Json = dict[str, Any]


@dataclass(frozen=True)
class Piece:
    night: date
    id: int
    incident: Incident | None = None  # without its series and its finding
    series: AffectedSeries | None = None
    finding: StoredFinding | None = None  # without its trials
    trial: StoredTrial | None = None
    decision: Decision | None = None  # It belongs to no incident, so `id` is 0.
    place: int = 0  # of a series or a trial among the others, since pieces may arrive in any order


def pieces(night: date, incident: Incident, old: Incident | None = None) -> Iterator[Json]:
    """The incident as pieces of JSON. What has not changed since `old` is left out."""

    def piece(**content: Any) -> Json:
        return dict(codec.encode(Piece(night, incident.id, **content)))

    if old is None or _header(old) != _header(incident):
        yield piece(incident=_header(incident))
    known = set(old.affected if old else ())
    yield from (piece(series=each, place=n) for n, each in enumerate(incident.affected) if each not in known)
    if incident.finding and (old is None or old.finding != incident.finding):
        stored = findings.to_stored(incident.finding)
        yield piece(finding=replace(stored, trials=()))
        yield from (piece(trial=each, place=n) for n, each in enumerate(stored.trials))


def reservation(night: date, number: int) -> Json:
    return dict(codec.encode(Piece(night, number)))


def of_decision(decision: Decision) -> Json:
    return dict(codec.encode(Piece(decision.night, 0, decision=decision)))


def every_piece(connection: Connection) -> Iterator[Json]:
    yield from map(of_decision, decisions.every(connection))
    last: dict[int, Incident] = {}
    for night, incident in incidents.timeline(connection):
        yield from pieces(night, incident, last.get(incident.id))
        last[incident.id] = incident


def parse(raw: Iterable[object]) -> list[Piece]:
    """Raises ValueError with what is wrong."""
    found = [codec.decode(Piece, each) for each in raw]
    if any(not 0 <= piece.id < MOST_INCIDENTS for piece in found):
        raise ValueError("id: is no incident's number")
    return found


def restore(connection: Connection, carried: Sequence[Piece], settings: AnalysisSettings) -> dict[int, int]:
    """Add what the database lacks. Returns the new numbers of those that could not keep theirs."""
    _restore_decisions(connection, [piece.decision for piece in carried if piece.decision])
    known = {each.id: each for each in incidents.as_of(connection, date.max, settings.aliases)}
    last_events, renumbered = incidents.last_events(connection), {}
    incidents.reserve(connection, max(piece.id for piece in carried))
    for number, timeline in _timelines(carried, settings).items():
        old = next(
            (
                each
                for each in sorted(known.values(), key=lambda i: i.id != number)
                if _is_same(each, timeline[-1][1])
            ),
            None,
        )
        if old:
            own = old.id
        elif number in known:  # Another incident has that number here.
            own = max(incidents.numbers(connection)) + 1
        else:
            own = number
        if own != number:
            renumbered[number] = own
        for night, incident in timeline:
            new = replace(incident, id=own)
            last = last_events.get(own, date.min)
            if old and (night < last or (night == last and not _got_further(new, old))):
                new, night = _with_additions(old, timeline[-1][1]), last_events[own]
            incidents.append(connection, events.between(old, new, night), settings.aliases)
            if new.finding and new.finding != (old and old.finding):
                incidents.put_finding(connection, own, new.line, night, new.finding)
            old = new
    return renumbered


def _restore_decisions(connection: Connection, carried: Sequence[Decision]) -> None:
    """Each is known by its signature. Once it has been undone anywhere, it stays undone."""
    for decision in carried:
        known = decisions.every(connection)
        same = next(
            (e for e in known if (e.signature, e.selector) == (decision.signature, decision.selector)), None
        )
        if same is None:
            is_taken = any(each.id == decision.id for each in known)
            decisions.put(connection, replace(decision, id=0) if is_taken else decision)
        elif decision.undone and not same.undone:
            decisions.put(connection, replace(same, undone=decision.undone))


def _header(incident: Incident) -> Incident:
    return replace(incident, affected=(), finding=None)


def _timelines(
    carried: Sequence[Piece], settings: AnalysisSettings
) -> dict[int, list[tuple[date, Incident]]]:
    """Each incident as it stood on each night that has pieces of it."""
    found: dict[int, list[tuple[date, Incident]]] = {}
    ordered = sorted(carried, key=lambda piece: (piece.id, piece.night, piece.place))
    for (number, night), group in groupby(ordered, lambda piece: (piece.id, piece.night)):
        parts, old = list(group), found[number][-1][1] if number in found else None
        header = next((each.incident for each in parts if each.incident), old)
        affected = {each.key: each for each in old.affected} if old else {}
        for each in (part.series for part in parts if part.series):
            renamed = replace(each, case=settings.aliases.get(each.case, each.case))
            affected[renamed.key] = renamed
        finding = old.finding if old else None
        if stored := next((each.finding for each in parts if each.finding), None):
            trials = {each.place: each.trial for each in parts if each.trial}
            finding = findings.from_stored(replace(stored, trials=tuple(trials.values())))
        if header and affected:
            whole = replace(header, affected=tuple(affected.values()), finding=finding)
            found.setdefault(number, []).append((night, whole))
    return found


def _is_same(one: Incident, other: Incident) -> bool:
    """Whether they hold one step, whatever their numbers."""
    # Trials may have found that what looked like other rounding is a regression, or the reverse.
    is_alike = one.kind == other.kind or (one.is_of_outputs and other.is_of_outputs)
    if not is_alike or (one.testbed, one.line) != (other.testbed, other.line):
        return False
    starts = {(each.case, each.metric_name, each.bad.night): each.bad.sha for each in one.members}
    return any(
        same_commit(starts.get((each.case, each.metric_name, each.bad.night), ""), each.bad.sha)
        for each in other.members
    )


def _got_further(carried: Incident, own: Incident) -> bool:
    """Whether the carried one has the end of a search that the database has not seen end."""
    is_over, was_over = (bool(each.finding and each.finding.is_final) for each in (carried, own))
    return own.is_active and is_over and not was_over


def _with_additions(own: Incident, carried: Incident) -> Incident:
    """The database's own record stands, and gains only what cannot be worked out again."""
    if own.finding is None:
        own = replace(own, finding=carried.finding)
    if own.is_active and carried.closed_on and (carried.state == "accepted" or carried.ending == "dismissed"):
        event: Literal["accepted", "dismissed"] = "accepted" if carried.state == "accepted" else "dismissed"
        own = state.decided(own, event, carried.closed_on, carried.note, carried.signature)
    return own
