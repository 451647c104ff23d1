"""What people have decided: who, when and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from tracker.domain.globs import name_matches
from tracker.domain.results import Case, Run
from tracker.domain.shas import same_commit

RuleKind = Literal["exclude", "retire"]


@dataclass(frozen=True)
class Signature:
    by: str
    at: datetime  # in UTC, with no zone


@dataclass(frozen=True)
class Selector:
    """Which results are meant. A field that is not set matches any."""

    night: date | None = None
    commit: str = ""
    testbed: str = ""
    cases: tuple[str, ...] = ()  # patterns

    def has_run(self, run: Run) -> bool:
        is_commit = not self.commit or same_commit(self.commit, run.revision.sha)
        return self.night in (None, run.night) and self.testbed in ("", run.testbed.name) and is_commit

    def has_case(self, case: Case) -> bool:
        """The benchmarks in a result file go with the case that wrote it."""
        return not self.cases or any(
            name_matches(name, self.cases) for name in (case.name, case.planned_name)
        )


@dataclass(frozen=True)
class Decision:
    """An exclusion or a retirement. Accepting and dismissing are part of an incident's own record."""

    kind: RuleKind
    selector: Selector
    note: str
    signature: Signature
    night: date  # the latest at the time
    id: int = 0
    undone: Signature | None = None

    def covers(self, run: Run) -> bool:
        """Whether it holds for the chosen cases of this run.

        A retirement holds from its night on. An exclusion spares what the tracker measures after it.
        """
        if self.undone or not self.selector.has_run(run):
            return False
        if self.kind == "retire":
            return run.night >= self.night
        return not (run.tracker_version and run.measured_at and run.measured_at > self.signature.at)


def standing(decisions: Iterable[Decision], kind: RuleKind) -> list[Decision]:
    return [each for each in decisions if each.kind == kind and not each.undone]


def covering(decisions: Iterable[Decision], run: Run, case: Case) -> Decision | None:
    return next((each for each in decisions if each.covers(run) and each.selector.has_case(case)), None)


def is_retired(decisions: Iterable[Decision], night: date, testbed: str, case: Case) -> bool:
    return any(
        each.night <= night and each.selector.testbed in ("", testbed) and each.selector.has_case(case)
        for each in standing(decisions, "retire")
    )
