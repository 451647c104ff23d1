"""Measure any case at any commit, one trial at a time, building as needed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Case, Result, Status
from tracker.errors import TrackerError
from tracker.jobs import plan as planning
from tracker.measure import locks
from tracker.measure.case import Bench, Patience, file_name
from tracker.measure.launchers.slurm import scratch_folder
from tracker.measure.machine import Machine
from tracker.measure.revisions import commits as subjects
from tracker.store.database import files_folder


class OutOfBudget(Exception):
    pass


class Unmeasurable(Exception):
    """This commit cannot say anything about this case."""


@dataclass
class _Commit:
    subject: subjects.Subject
    plans: list[CasePlan]
    built: subjects.Built


@dataclass
class Lab:
    settings: Settings
    progress: Progress
    here: Machine
    scratch: Path
    deadline: float

    def __post_init__(self) -> None:
        self.home = files_folder(self.settings.db)
        self.logs = self.home / "logs" / str(self.settings.today()) / f"search-{time.time_ns()}"
        self.patience = Patience.of(self.settings, self.progress)
        self.trials = 0
        self._commits: dict[str, _Commit | Unmeasurable] = {}

    @classmethod
    @contextmanager
    def open(cls, settings: Settings, progress: Progress) -> Iterator["Lab"]:
        """Holds the machine, and starts the budget."""
        here = planning.machine_for(settings)
        with (
            locks.held(settings.lock, "measuring on this machine", progress, urgent=True),
            scratch_folder(here.slurm) as scratch,
        ):
            yield cls(settings, progress, here, Path(scratch), time.monotonic() + settings.search_budget_s)

    def plans(self, sha: str) -> Sequence[CasePlan]:
        """The cases that this commit can run here."""
        commit = self._ready(sha)
        return [
            plan
            for plan in commit.plans
            if not (
                plan.long or plan.case in commit.built.why_not or planning.lacking_data(plan, self.settings)
            )
        ]

    def cases(self, sha: str, patterns: Sequence[str]) -> list[str]:
        """By the user's patterns. `CASE/NAME` stands for the case whose result file holds it."""
        try:
            names, every = [plan.case.name for plan in self.plans(sha)], self._ready(sha).plans
        except Unmeasurable as error:
            raise TrackerError(f"At {sha[:7]}: {str(error).rstrip('.')}.") from None
        found = []
        for pattern in patterns:
            if own := [name for name in names if name_matches(name, [pattern, pattern.rpartition("/")[0]])]:
                found += own
            elif any(plan.long and name_matches(plan.case.name, [pattern]) for plan in every):
                raise TrackerError(f"'{pattern}' is a long case, which takes too long to measure in turns.")
            else:
                raise TrackerError(
                    f"'{pattern}' matches no case that {sha[:7]} can run here. {no_such_case(pattern, names)}"
                )
        return list(dict.fromkeys(found))

    def plan_for(self, sha: str, case: Case) -> CasePlan:
        """With no identity, any version of the case will do."""
        named = [plan for plan in self.plans(sha) if f"{case.name}/".startswith(f"{plan.case.name}/")]
        plan = max(named, key=lambda plan: len(plan.case.name), default=None)
        if plan is None or case.identity not in ("", plan.case.identity):
            raise Unmeasurable(self._ready(sha).built.why_not.get(case, reasons.say("other_case")))
        return plan

    def measure(self, sha: str, case: Case, cold: bool = False, profile: Path | None = None) -> list[Result]:
        """One trial: the case's result first, then any others that came with it.

        Unless `cold`, it shares a compile cache with the case's other trials at this commit.
        """
        self._check_budget()
        plan = replace(self.plan_for(sha, case), trials=1)
        self.trials += 1
        logs = self.logs / file_name(f"{self.trials}-{sha[:12]}")
        bench = Bench.on(self.here, self._ready(sha).subject.workspace, logs, self.settings, self.patience)
        cache = None if cold else self.scratch / file_name(sha) / file_name(plan.case.name)
        results, _ = bench.measure(plan, cache, profile=profile)
        result = next((each for each in results if each.case.name == case.name), results[0])
        if result.is_disturbed:  # the GPU stayed busy through the wait and the repeats
            self.progress.note(f"{case.name}: {result.details.get('disturbed', result.reason)}")
            raise OutOfBudget
        if result.status is not Status.OK and not result.status.is_failure:
            raise Unmeasurable(result.reason)
        return [result, *(each for each in results if each is not result)]

    def _check_budget(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfBudget

    def _ready(self, sha: str) -> _Commit:
        known = self._commits.get(sha)
        checkout = known.subject.checkout if isinstance(known, _Commit) else None
        if known is None or (checkout and not checkout.is_built):  # another build may have replaced it
            self._check_budget()
            try:
                known = self._build(sha)
            except Unmeasurable as error:
                known = error
            self._commits[sha] = known
        if isinstance(known, Unmeasurable):
            raise known
        return known

    def _build(self, sha: str) -> _Commit:
        settings, quiet = self.settings, Progress()
        at = settings.model_copy(update={"setup": None} | ({"ref": sha} if settings.repo else {}))
        try:
            subject = subjects.find(at, self.logs / "setup.log", lambda _: False, quiet)
            plans = subjects.plans_of(subject, at, (), quiet)
        except TrackerError as error:
            raise Unmeasurable(reasons.one_line(str(error))) from None
        if subject.revision.sha != sha:
            raise Unmeasurable(reasons.say("not_installed"))
        log = self.logs / f"build-{file_name(sha[:12])}.log"
        built = subjects.make_ready(subject, plans, self.here, at, log, self.progress)
        if built.failure:
            raise Unmeasurable(f"{reasons.say('build_failed')}: {built.failure.reason}")
        return _Commit(subject, plans, built)
