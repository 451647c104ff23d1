"""Record what people decide. Each change is part of the caller's transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from tracker.analysis.incidents import events, state
from tracker.domain.decisions import Decision, RuleKind, Selector, Signature, covering
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.incidents import Incident
from tracker.domain.results import Run
from tracker.domain.rules import AnalysisSettings
from tracker.errors import TrackerError, suggest
from tracker.history import History, numbered
from tracker.store import cursor, decisions, incidents, outbox, reading
from tracker.store.database import Connection
from tracker.store.names import Names
from tracker.store.recording import now
from tracker.text import sanitise

Closing = Literal["accept", "dismiss"]


@dataclass(frozen=True)
class Triage:
    """It raises TrackerError before it writes anything, so one refusal spoils no other change."""

    connection: Connection
    rules: AnalysisSettings
    latest: dict[str, date]  # each line's latest night
    signature: Signature

    @classmethod
    @contextmanager
    def open(cls, history: History, by: str) -> Iterator["Triage"]:
        branches, rules = history.every_branch(), history.rules
        for branch in branches:
            branch.catch_up()
        latest = {branch.line: max(branch.nights(), default=date.min) for branch in branches}
        with history.database.write() as connection:
            yield cls(connection, rules, latest, Signature(sanitise.one_line(by), now()))

    def close(self, how: Closing, number: int, note: str) -> Incident:
        incident = numbered(self.connection, number, self.rules.aliases)
        if not incident.is_active:
            raise TrackerError(
                f"Incident {number} is already {incident.state}, so there is nothing to {how}."
            )
        event: Literal["accepted", "dismissed"] = "accepted" if how == "accept" else "dismissed"
        night = self.latest[incident.line]
        return self._store(incident, state.decided(incident, event, night, _checked(note), self.signature))

    def reopen(self, how: Closing, number: int) -> Incident:
        incident = numbered(self.connection, number, self.rules.aliases)
        is_accepted = incident.state == "accepted" and (incident.kind != "rounding" or incident.signature)
        if not (is_accepted if how == "accept" else incident.ending == "dismissed"):
            raise TrackerError(f"Nobody has {how}ed incident {number}, so there is nothing to undo.")
        cursor.judge_anew(self.connection)
        return self._store(incident, state.undone(incident, self.latest[incident.line]))

    def decide(self, kind: RuleKind, selector: Selector, note: str) -> tuple[Decision, int]:
        """Returns it with the number of results that it excludes, or of cases that it retires."""
        decision = Decision(
            kind, selector, _checked(note), self.signature, max(self.latest.values(), default=date.min)
        )
        if selector == Selector():
            raise TrackerError("That would be every result. Name a date, a commit, a testbed or some cases.")
        cases = self._check(selector)
        runs = self._runs_of(decision)
        count = sum(len(run.results) for run in runs) if kind == "exclude" else len(cases)
        if not count:
            raise TrackerError("No result matches all of that. `tracker history '*'` shows what is stored.")
        return self._put(decision, runs), count

    def undo(self, kind: RuleKind, number: int) -> Decision:
        known = {each.id: each for each in decisions.every(self.connection) if each.kind == kind}
        if number not in known or known[number].undone:
            raise TrackerError(
                f"There is nothing numbered {number} to undo. `tracker {kind} --list` gives the numbers."
            )
        return self._put(replace(known[number], undone=self.signature), self._runs_of(known[number]))

    def _store(self, old: Incident, new: Incident) -> Incident:
        incidents.append(self.connection, events.between(old, new, self.latest[old.line]), self.rules.aliases)
        return new

    def _check(self, selector: Selector) -> set[str]:
        """Returns the names of the cases that it chooses."""
        cases = Names(self.connection, self.rules.aliases).cases.values()
        names = {case.name for case in cases}
        for pattern in selector.cases:
            if not any(name_matches(name, [pattern]) for name in names):
                raise TrackerError(f"'{pattern}' matches no case. {no_such_case(pattern, names)}")
        testbeds = {run.testbed.name for run in reading.run_headers(self.connection, line=None).values()}
        if selector.testbed and selector.testbed not in testbeds:
            raise TrackerError(
                f"There is no testbed '{selector.testbed}'. {suggest(selector.testbed, testbeds)}"
            )
        return {case.name for case in cases if selector.has_case(case)}

    def _runs_of(self, decision: Decision) -> list[Run]:
        """The runs that it touches, each with only the results that it covers."""
        nights = [
            run.night
            for run in reading.run_headers(self.connection, line=None).values()
            if decision.covers(run)
        ]
        if not nights:
            return []
        runs = reading.runs(self.connection, min(nights), max(nights), None, aliases=self.rules.aliases)
        own = (
            replace(r, results=tuple(e for e in r.results if covering([decision], r, e.case))) for r in runs
        )
        return [run for run in own if run.results]

    def _put(self, decision: Decision, runs: list[Run]) -> Decision:
        for night, line in {(run.night, run.line) for run in runs} | {(decision.night, "")}:
            outbox.mark_stale(self.connection, night, line)
        return decisions.put(self.connection, decision)


def _checked(note: str) -> str:
    if not note.strip():
        raise TrackerError("The note is empty. Say why, for those who read it later.")
    return sanitise.one_line(note)
