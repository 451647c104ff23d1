"""Measure any case at any commit, one trial at a time, building as needed."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.context import Built, Context
from tracker.domain import packages, reasons, stats
from tracker.domain.findings import Obstacle
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.packages import Packages, Swaps
from tracker.domain.plans import CasePlan
from tracker.domain.results import UNMEASURED, Case, Result
from tracker.errors import TrackerError
from tracker.measure.revisions.base import LocalRevision, Unavailable
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.server import ServerSlot
from tracker.store.paths import logs_folder
from tracker.text.sanitise import file_name


class PutOff(Exception):
    """No more can be measured now. A later run goes on from the trials that were made."""

    obstacle: Obstacle


class OutOfBudget(PutOff):
    obstacle = "budget"


class GpuBusy(PutOff):
    """The GPU stayed busy through the wait and the repeats."""

    obstacle = "busy"


@dataclass
class _Commit:
    local: LocalRevision
    plans: list[CasePlan]
    built: Built


class CommitRunner:
    def __init__(self, context: Context, scratch: Path) -> None:
        self.context, self.scratch = context, scratch
        self.settings, self.progress = context.settings, context.progress
        self.deadline = time.monotonic() + self.settings.search_budget_s
        self.logs = logs_folder(self.settings.db, self.settings.today()) / f"search-{time.time_ns()}"
        self.busy_gpu = context.busy_gpu_policy()
        self.trials = 0
        self._commits: dict[str, _Commit | Unavailable] = {}
        self._variants: dict[str, tuple[str, Swaps]] = {}

    @classmethod
    @contextmanager
    def open(cls, context: Context) -> Iterator["CommitRunner"]:
        """It holds the machine, and starts the budget."""
        with context.holding_machine(), context.launcher.scratch_folder() as scratch:
            yield cls(context, Path(scratch))

    def plans(self, sha: str) -> list[CasePlan]:
        """The cases that this commit can run here."""
        commit = self._ready(sha)
        return [plan for plan in commit.plans if not plan.long and plan.case not in commit.built.why_not]

    def unable(self, sha: str) -> list[str]:
        """The cases that this commit has, and cannot run here."""
        return [case.name for case in self._ready(sha).built.why_not]

    def cases(self, sha: str, patterns: Sequence[str]) -> list[str]:
        """The suites' cases that the user's patterns ask for.

        A benchmark in a result file has no name until its case has run, so the pattern `CASE/NAME` asks
        for CASE.
        """
        try:
            names, every = [plan.case.name for plan in self.plans(sha)], self._ready(sha).plans
        except Unavailable as error:
            raise TrackerError(f"At {sha[:7]}: {str(error.reason).rstrip('.')}.") from None
        found = []
        for pattern in patterns:
            of_parent, _, _ = pattern.rpartition("/")
            if own := [name for name in names if name_matches(name, [pattern, of_parent])]:
                found += own
            elif any(plan.long and name_matches(plan.case.name, [pattern]) for plan in every):
                raise TrackerError(f"'{pattern}' is a long case, which takes too long to measure in turns.")
            else:
                raise TrackerError(
                    f"'{pattern}' matches no case that {sha[:7]} can run here. {no_such_case(pattern, names)}"
                )
        return list(dict.fromkeys(found))

    def plan_for(self, sha: str, case: Case) -> CasePlan:
        """If the case has no identity, any version of it will do."""
        for plan in self.plans(sha):
            if plan.case.name == case.planned_name and case.identity in ("", plan.case.identity):
                return plan
        why_not = {each.name: reason for each, reason in self._ready(sha).built.why_not.items()}
        raise Unavailable(why_not.get(case.planned_name, reasons.say("other_case")))

    def measure(
        self,
        sha: str,
        case: Case,
        cold: bool = False,
        profile: Path | None = None,
        slot: ServerSlot | None = None,
    ) -> list[Result]:
        """Get one more figure, as a night would. The case's result comes first, then any that came with it.

        One launch stands for a night's if that takes a median of independent ones. It shares a compile
        cache with the case's other trials at this commit, unless `cold`, or unless compiling would show
        in the night's figure. A workload times its steps after compiling, and a median of three leaves
        the first out.
        """
        self.check_budget()
        plan = self.plan_for(sha, case)
        if plan.server or any(source.stat not in stats.OF_EACH_TRIAL for source in plan.metrics):
            cold = True
        else:
            cold, plan = cold or (not plan.workload and plan.trials < 3), replace(plan, trials=1)
        self.context.between_cases()
        self.trials += 1
        logs, built = self.logs / file_name(f"{self.trials}-{sha[:12]}"), self._ready(sha).built
        runner = self.context.case_runner(built.workspace, logs, self.busy_gpu, built.why_not)
        cache = None if cold else self.scratch / file_name(sha) / file_name(plan.case.name)
        results, _ = runner.measure(plan, cache, profile=profile, slot=slot)
        result = next((each for each in results if each.case.name == case.name), results[0])
        if result.is_disturbed:
            self.progress.note(f"{case.name}: {result.disturbance or result.reason}")
            raise GpuBusy
        if result.status in UNMEASURED or result.reason.key in reasons.REFUSALS:
            raise Unavailable(result.reason)
        return [result, *(each for each in results if each is not result)]

    def workspace(self, sha: str) -> Workspace:
        return self._ready(sha).built.workspace

    def packages(self, sha: str) -> Packages:
        """The dependencies that the commit had when it was last built. It is empty if it does not build."""
        built = self._last_build(sha)
        return packages.without(built.packages, built.own_packages) if built else {}

    def own_packages(self, sha: str) -> frozenset[str]:
        built = self._last_build(sha)
        return built.own_packages if built else frozenset()

    def rebuild(self, sha: str) -> bool:
        """Have the commit built from nothing when it is next needed. It is False if that would be no use."""
        self.check_budget()
        known = self._commits[sha]
        if not isinstance(known, _Commit) or not self.context.source.discard(known.local):
            return False
        del self._commits[sha]
        shutil.rmtree(self.scratch / file_name(sha), ignore_errors=True)
        return True

    def variant(self, sha: str, swaps: Swaps) -> str:
        """A name that stands for the commit with other packages, wherever a SHA can."""
        name = packages.digest({"": sha, **packages.swapped(self.packages(sha), swaps)})
        self._variants[name] = sha, swaps
        return name

    def check_budget(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfBudget

    def _last_build(self, sha: str) -> Built | None:
        if sha not in self._commits:
            with suppress(Unavailable):
                self._ready(sha)
        known = self._commits[sha]
        return known.built if isinstance(known, _Commit) else None

    def _ready(self, sha: str) -> _Commit:
        known = self._commits.get(sha)
        if known is None or (isinstance(known, _Commit) and not self.context.source.is_built(known.local)):
            self.check_budget()
            try:
                known = self._vary(*self._variants[sha]) if sha in self._variants else self._build(sha)
            except Unavailable as error:
                known = error
            self._commits[sha] = known
        if isinstance(known, Unavailable):
            raise known
        return known

    def _vary(self, sha: str, swaps: Swaps) -> _Commit:
        commit = self._ready(sha)
        workspace = self.context.environments.make(commit.built.workspace, swaps)
        swapped = packages.swapped(commit.built.packages, swaps)
        return replace(commit, built=replace(commit.built, packages=swapped, workspace=workspace))

    def _build(self, sha: str) -> _Commit:
        try:
            local = self.context.source.fetch(sha)
            plans = self.context.plans(local, quiet=True)
        except TrackerError as error:
            raise Unavailable(reasons.quote(str(error))) from None
        built = self.context.build(local, plans, self.logs / f"build-{file_name(sha[:12])}.log")
        if built.failure:
            raise Unavailable(reasons.quote(f"{reasons.say('build_failed')}: {built.failure.reason}"))
        return _Commit(local, plans, built)
