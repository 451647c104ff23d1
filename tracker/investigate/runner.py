"""Measure any case in any variant of a commit, one trial at a time, building as needed."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.analysis import floors
from tracker.analysis.step_times import StepTimes
from tracker.domain import packages, reasons, stats
from tracker.domain.findings import Obstacle, Variant
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.metrics import Metric
from tracker.domain.packages import PackageChange, Packages
from tracker.domain.plans import CasePlan
from tracker.domain.results import UNMEASURED, Case, Result, Status
from tracker.domain.rules import AnalysisSettings
from tracker.domain.work import COUNTS
from tracker.errors import TrackerError
from tracker.investigate.builder import Builder, Built
from tracker.investigate.compile_caches import CompileCaches
from tracker.measure.packages.environments import Environments
from tracker.measure.revisions.base import LocalRevision, Unavailable
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.server import ServerSlot
from tracker.text.sanitise import file_name


class PutOff(Exception):
    """No more can be measured now. A later run goes on from the trials that were made."""

    obstacle: Obstacle


class OutOfBudget(PutOff):
    obstacle = "budget"


class GpuBusy(PutOff):
    """The GPU stayed busy through the wait and the repeats."""

    obstacle = "busy"


@dataclass(frozen=True)
class SearchSettings:
    budget_s: float
    rules: AnalysisSettings  # the floors
    benchmark_files: Sequence[str]  # patterns
    bisect_packages: bool
    suites_url: str | None  # the web address of the suites' own repository, if they have one
    home: Path  # the database's folder, to which the paths of traces are relative
    logs: Path
    traces: Path


@dataclass(frozen=True)
class _Ready:
    local: LocalRevision
    plans: list[CasePlan]
    built: Built


class CommitRunner:
    """Its budget starts when it is made."""

    def __init__(
        self, builder: Builder, environments: Environments, settings: SearchSettings, scratch: Path
    ) -> None:
        self.builder, self.environments, self.settings = builder, environments, settings
        self.source, self.progress = builder.source, builder.progress
        self.deadline = time.monotonic() + settings.budget_s
        self.busy_gpu = builder.rig.busy_gpu_policy()
        self.trials = 0
        self._known: dict[Variant, _Ready | Unavailable] = {}
        self._counted: set[tuple[Variant, str]] = set()  # with the names of the cases
        self._caches = CompileCaches(scratch)
        self._step_times: defaultdict[str, StepTimes] = defaultdict(StepTimes)  # by the same

    def plans(self, sha: str) -> list[CasePlan]:
        """The cases that this commit can run here."""
        commit = self._ready(Variant(sha))
        return [plan for plan in commit.plans if not plan.long and plan.case not in commit.built.why_not]

    def unable(self, sha: str) -> list[str]:
        """The cases that this commit has, and cannot run here."""
        return [case.name for case in self._ready(Variant(sha)).built.why_not]

    def cases(self, sha: str, patterns: Sequence[str]) -> list[str]:
        """The suites' cases that the user's patterns ask for.

        A benchmark in a result file has no name until its case has run, so the pattern `CASE/NAME` asks
        for CASE.
        """
        try:
            names, every = [plan.case.name for plan in self.plans(sha)], self._ready(Variant(sha)).plans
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
        why_not = {each.name: reason for each, reason in self._ready(Variant(sha)).built.why_not.items()}
        raise Unavailable(why_not.get(case.planned_name, reasons.say("other_case")))

    def measure(
        self,
        variant: Variant,
        case: Case,
        metric: Metric | None = None,
        tolerance: float = 0,
        profile: Path | None = None,
        slot: ServerSlot | None = None,
        adapt: Callable[[CasePlan], CasePlan] = lambda plan: plan,
    ) -> list[Result]:
        """Get one more figure, as a night would. The case's result comes first, then any that came with it.

        One launch stands for a night's if that takes a median of independent ones. If only one `metric` is
        wanted, the trial takes the short cuts that cannot move that by more than the share `tolerance`.
        `adapt` makes it another experiment, such as a shorter one.
        """
        self.check_budget()
        plan, rig = self.plan_for(variant.sha, case), self.builder.rig
        steps, lent = self._step_times[plan.case.name], self._compile_cache(variant, plan, metric)
        if _is_of_one_launch(plan):
            may_stop = (
                metric and plan.is_timed_after_compiling and steps.may_stop_early(metric.name, tolerance)
            )
            plan = replace(plan, trials=1, tolerance=tolerance if may_stop else 0)
        if (
            plan.has_patterns
            and (variant, case.name) in self._counted
            and plan.limits.keys().isdisjoint(COUNTS)
        ):
            plan = replace(plan, counts=False)  # Counting such a case again would take another launch.
        built = self._ready(variant).built
        rig.between_cases()
        self.trials += 1
        logs = self.settings.logs / file_name(f"{self.trials}-{variant.sha[:12]}")
        runner = rig.case_runner(built.workspace, logs, built.why_not, self.busy_gpu)
        adapted = adapt(plan)
        with lent as cache:
            results, trials = runner.measure(adapted, cache, profile=profile, slot=slot)
        if results[0].status is Status.OK and not results[0].is_disturbed and not profile and adapted is plan:
            steps.add(variant, trials[-1], is_whole=not plan.tolerance)
        result = next((each for each in results if each.case.name == case.name), results[0])
        if result.counts:
            self._counted.add((variant, case.name))
        if result.is_disturbed:
            self.progress.note(f"{case.name}: {result.disturbance or result.reason}")
            raise GpuBusy
        if result.status in UNMEASURED or result.reason.key in reasons.REFUSALS:
            raise Unavailable(result.reason)
        return [result, *(each for each in results if each is not result)]

    def measure_in_full(self, variant: Variant, case: Case) -> list[Result]:
        """With all its trials and an empty compile cache, so that every figure is a night's."""
        plan, built = replace(self.plan_for(variant.sha, case), counts=False), self._ready(variant).built
        self.builder.rig.between_cases()
        logs = self.settings.logs / file_name(f"reference-{variant.sha[:12]}")
        return self.builder.rig.case_runner(built.workspace, logs, built.why_not, self.busy_gpu).measure(
            plan
        )[0]

    def was_counted(self, case: Case) -> bool:
        """Whether a trial has shown that the case takes steps in torch."""
        return any(name == case.name for _, name in self._counted)

    def workspace(self, sha: str) -> Workspace:
        return self._ready(Variant(sha)).built.workspace

    def packages(self, sha: str) -> Packages:
        """The dependencies that the commit had when it was last built. It is empty if it does not build."""
        built = self._last_build(sha)
        return packages.without(built.packages, built.own_packages) if built else {}

    def own_packages(self, sha: str) -> frozenset[str]:
        built = self._last_build(sha)
        return built.own_packages if built else frozenset()

    def packages_digest(self, variant: Variant) -> str:
        """It stands for the host too, since trials are only alike on one. It is empty if nothing builds."""
        found = packages.swapped(self.packages(variant.sha), dict(variant.swaps or ()))
        return (
            packages.digest({**found, "": self.builder.rig.host.name})
            if self._last_build(variant.sha)
            else ""
        )

    def package_changes(self, old: str, new: str) -> tuple[PackageChange, ...]:
        return packages.changes(self.packages(old), self.packages(new))

    def match_packages(self, old: str, new: str) -> None:
        """Give two commits the same packages, as far as the commits themselves do not ask for others.

        A cached build keeps the packages of the day on which it was made. Set beside a newer build, it would
        put the blame for a dependency's release on whichever commit came next. So the two are built from
        nothing, in turns, for as long as they differ. If one comes out as it did before, although the other
        was built in between, no release has come out meanwhile, and the rest is the commits' own doing.
        """
        for turn, sha in enumerate((old, new, old, new)):
            if not self.package_changes(old, new):
                return
            earlier = self.packages(sha)
            if not self._discard(sha):
                return
            self.progress.note(f"The two commits have different packages, so {sha[:7]} is built afresh.")
            if self.packages(sha) == earlier and turn:
                return

    def check_budget(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfBudget

    def _compile_cache(
        self, variant: Variant, plan: CasePlan, metric: Metric | None
    ) -> AbstractContextManager[Path | None]:
        """It gives None, for an empty one, wherever compiling would show in the night's figure.

        Compiling takes time and memory. But steps are timed after it, and a median of three leaves it out.
        """
        name, built = plan.case.name, self._ready(variant).built
        is_of_warm_steps = plan.is_timed_after_compiling and (
            metric is None or self._step_times[name].is_of_warm_steps(metric.name)
        )
        is_of_speed = metric is None or floors.family(metric) == "speed"
        if not (_is_of_one_launch(plan) and is_of_speed and (is_of_warm_steps or plan.trials >= 3)):
            return nullcontext()
        # A kernel's hash leaves out torch's headers, so those must be a package's, and not the project's.
        may_share = metric is not None and is_of_warm_steps and "torch" in self.packages(variant.sha)
        toolchain = self.packages_digest(variant), built.environment.get("torch"), repr(plan.env)
        return self._caches.lent(variant, name, toolchain, may_share)

    def _discard(self, sha: str) -> bool:
        """Have the commit built from nothing when it is next needed. It is False if that would be no use."""
        self.check_budget()
        known = self._known[Variant(sha)]
        if not isinstance(known, _Ready) or not self.source.discard(known.local):
            return False
        self._known = {variant: each for variant, each in self._known.items() if variant.sha != sha}
        self._caches.forget(sha)
        return True

    def _last_build(self, sha: str) -> Built | None:
        commit = Variant(sha)
        if commit not in self._known:
            with suppress(Unavailable):
                self._ready(commit)
        known = self._known[commit]
        return known.built if isinstance(known, _Ready) else None

    def _ready(self, variant: Variant) -> _Ready:
        known = self._known.get(variant)
        if known is None or (isinstance(known, _Ready) and not self.source.is_built(known.local)):
            self.check_budget()
            try:
                known = (
                    self._build(variant.sha, known) if variant.swaps is None else self._swap_packages(variant)
                )
            except Unavailable as error:
                known = error
            self._known[variant] = known
        if isinstance(known, Unavailable):
            raise known
        return known

    def _swap_packages(self, variant: Variant) -> _Ready:
        commit = self._ready(replace(variant, swaps=None))
        workspace = self.environments.make(commit.built.workspace, dict(variant.swaps or ()))
        return replace(commit, built=replace(commit.built, workspace=workspace))

    def _build(self, sha: str, earlier: _Ready | None) -> _Ready:
        log = self.settings.logs / f"build-{file_name(sha[:12])}.log"
        try:
            local = self.source.fetch(sha)
            has_same_software = local.is_draft and not self.builder.has_build
            if earlier and has_same_software and self.source.build(local, log) is None:
                return earlier  # Asking its Python again would take as long as importing torch.
            plans = self.builder.plans(local, quiet=True)
        except TrackerError as error:
            raise Unavailable(reasons.quote(str(error))) from None
        built = self.builder.build(local, plans, log, tries_gpus=not self._can_use_gpus(local))
        if built.failure:
            raise Unavailable(reasons.quote(f"{reasons.say('build_failed')}: {built.failure.reason}"))
        return _Ready(local, plans, built)

    def _can_use_gpus(self, local: LocalRevision) -> bool:
        """Whether this revision's torch is one that has shown so already. Asking takes seconds."""
        return not self.builder.has_build and any(
            each.built.uses_gpus and each.local.workspace.python == local.workspace.python
            for each in self._known.values()
            if isinstance(each, _Ready)
        )


def _is_of_one_launch(plan: CasePlan) -> bool:
    return not plan.server and all(source.stat in stats.OF_EACH_TRIAL for source in plan.metrics)
