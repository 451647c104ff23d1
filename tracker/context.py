"""Turn the settings into the parts that measure: a launcher, a source of revisions and a case runner."""

import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain import packages
from tracker.domain.packages import Packages
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.reasons import Reason
from tracker.domain.results import (
    HOST,
    SUITE_COMMIT,
    SUITE_EDITS,
    BuildFailure,
    Case,
    Run,
    Testbed,
    case_identity,
)
from tracker.domain.rules import AnalysisSettings
from tracker.errors import TrackerError
from tracker.measure import locks, needs, server, software
from tracker.measure.case import CaseRunner
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.launchers.base import Launcher
from tracker.measure.launchers.local import Local
from tracker.measure.launchers.shared_gpu import SharedGpu
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.machine import Machine
from tracker.measure.packages import sources
from tracker.measure.packages.environments import Environments
from tracker.measure.revisions import copies, suite_files
from tracker.measure.revisions.base import LocalRevision, RevisionSource
from tracker.measure.revisions.commits import Commits
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.measure.revisions.overlay import Overlay
from tracker.measure.revisions.uncommitted import Uncommitted
from tracker.measure.revisions.wheels import TorchWheels
from tracker.measure.revisions.wheels_and_suites import WheelsAndSuites
from tracker.measure.revisions.workspace import Recipe, Workspace
from tracker.readers import result_file
from tracker.store import cursor, reading, recording
from tracker.store.database import Database
from tracker.version import __version__


@dataclass(frozen=True)
class Built:
    """What building a revision showed."""

    environment: dict[str, str]
    failure: BuildFailure | None
    why_not: dict[Case, Reason]  # for the cases that it cannot run
    packages: Packages
    workspace: Workspace  # in which its trials import this revision, and no other copy of the project
    own_packages: frozenset[str]  # They are the revision itself, and so are no dependency.


class Context:
    """A command has one. Each part is made when it is first needed, since a launcher may have to queue."""

    def __init__(
        self,
        settings: Settings,
        progress: Progress,
        is_rehearsal: bool = False,
        is_backfill: bool = False,
        trials: int | None = None,
        between_cases: Callable[[], None] | None = None,
    ) -> None:
        """With `is_backfill`, every commit is measured with the working tree's suites and their scripts.

        `trials` overrides the suites'. `between_cases` does what cannot wait until a night is over.
        """
        self.is_backfill, self.trials = is_backfill, trials
        self.between_cases = between_cases or (lambda: None)
        self.settings, self.progress, self.is_rehearsal = settings, progress, is_rehearsal
        if settings.pip_options:
            where = sources.Sources(settings.pip_options)
        else:
            where = sources.used_by([settings.setup, settings.build], {**os.environ, **settings.env})
        self.environments = Environments(settings.cache / "environments", where, settings.build_timeout_s)

    def with_todays_benchmarks(self) -> "Context":
        """The same machine, on which any commit is measured as a backfill measures it."""
        if self.is_backfill:
            return self
        other = Context(
            self.settings,
            self.progress,
            is_backfill=True,
            trials=self.trials,
            between_cases=self.between_cases,
        )
        other.launcher = self.launcher
        return other

    @cached_property
    def recipe(self) -> Recipe:
        recipe = Recipe(**{field.name: getattr(self.settings, field.name) for field in fields(Recipe)})
        return replace(recipe, python=recipe.python or self._python_of_the_suites())

    @cached_property
    def launcher(self) -> Launcher:
        settings = self.settings
        if self.is_rehearsal:
            return SharedGpu()
        if settings.launcher == "local":
            return Local()
        return Slurm(
            shared=settings.cache / "jobs",
            options=tuple(settings.slurm.options),
            queue_timeout_s=settings.slurm.queue_timeout_s,
            gpus_per_node=settings.slurm.gpus_per_node,
            nodes_are_alike=settings.testbed is not None,
        )

    @cached_property
    def source(self) -> RevisionSource:
        settings = self.settings
        if settings.repo is None and (settings.ref != "HEAD" or settings.build):
            what = "`build`" if settings.build else f"--ref {settings.ref}"
            raise TrackerError(f"{what} needs a repository. Add --repo DIR, or `repo: .` to tracker.yaml.")
        try:
            settings.cache.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TrackerError(
                f"{settings.cache}: cannot be created: {error.strerror}. Set `cache`."
            ) from None
        if settings.repo is None:
            return self._wheels()
        labels = (settings.project, settings.branch, settings.repo_url)
        repository = Repository.open(settings.repo)
        overlay = self._overlay(repository) if self.is_backfill else None
        return Commits(repository, self.recipe, self.progress, settings.ref, *labels, overlay)

    @cached_property
    def suites_repository(self) -> Repository | None:
        return None if self.settings.repo else suite_files.searched(self.settings.suites)

    @cached_property
    def rules(self) -> AnalysisSettings:
        """The floors and aliases, as every other command has them."""
        if self.settings.has_file:
            return self.settings.for_analysis()
        with Database.open(self.settings.db) as database, database.read() as connection:
            return cursor.settings(connection)

    @cached_property
    def machine(self) -> Machine:
        """One that had GPUs on an earlier night has lost them, and is not a machine without any."""
        machine = self.launcher.machine
        if machine.gpus or machine.should_have_gpus:
            return machine
        try:
            with Database.open(self.settings.db, migrate=False) as database, database.read() as connection:
                had_gpus = reading.had_gpus(connection, machine.testbed(self.settings.testbed).name)
        except TrackerError:
            return machine  # A command that needs the database says what is wrong with it.
        return replace(machine, should_have_gpus=had_gpus)

    @cached_property
    def testbed(self) -> Testbed:
        """A host that is made for one job has a new name each night. It goes on from the last of its kind."""
        own = self.machine.testbed(self.settings.testbed)
        if self.settings.testbed or self.is_rehearsal:
            return own
        try:
            with Database.open(self.settings.db) as database, database.read() as connection:
                known = reading.nights_by_testbed(connection)
        except TrackerError:
            return own  # A command that needs the database says what is wrong with it.
        if any(each.name == own.name for each in known):
            return own
        # A host that has come back is a machine of its own. So is one that has run beside this one today.
        passing = {
            each: last
            for each, (nights, last, has_had_others) in known.items()
            if each.fingerprint == own.fingerprint
            and (has_had_others or (nights == 1 and last < self.settings.today()))
        }
        return max(passing, key=passing.__getitem__, default=own)

    @contextmanager
    def holding_machine(self, urgent: bool = True) -> Iterator[None]:
        """An `urgent` wait asks a training to pause."""
        source = self.source
        with locks.held(self.settings.lock, "measuring on this machine", self.progress, urgent):
            try:
                yield
            finally:
                source.release()
                self.environments.clear()

    def plans(self, local: LocalRevision, only: Sequence[str] = (), quiet: bool = False) -> list[CasePlan]:
        """The cases of the suites, as this revision has them."""
        progress = Progress() if quiet else self.progress
        root, checkout = self.source.work_tree, local.workspace.checkout
        found = selection.load_plans(self.settings.suites, only, root, checkout, progress)
        selection.check_data(self.settings.data, found)
        every = (replace(plan, trials=self.trials or plan.trials) for plan in found.every)
        warmed = {
            each.case.name: each for each in server.with_warm_up(list(map(self._with_its_stats, every)))
        }
        return [warmed[plan.case.name] for plan in found.chosen]

    def lacking(self, plan: CasePlan) -> Reason | None:
        """Why no revision could run the case here, if so."""
        return needs.lacking_hardware(plan, self.machine) or needs.lacking_data(plan, self.settings.data)

    def probe(self, workspace: Workspace, plans: Sequence[CasePlan]) -> software.Software:
        return software.probe(
            workspace.python,
            workspace.env,
            plans,
            import_torch=bool(self.machine.own_gpus),
            checkout=workspace.checkout,
        )

    def build(self, local: LocalRevision, plans: Sequence[CasePlan], log: Path) -> Built:
        """Build the revision, and see which of the cases it can run."""
        plans = list({each.case: each for plan in plans for each in (*plan.warmed_by, plan)}.values())
        failure = local.setup_failure or self.source.build(local, log)
        found = software.Software() if failure else self.probe(local.workspace, plans)
        if found.error:
            failure = BuildFailure(found.error, "")
        environment = {**found.versions, **local.facts, **self.machine.environment()}
        if not self.settings.testbed and self.testbed != self.machine.testbed(None):
            environment[HOST] = self.machine.name
        if self._suite_edits:
            environment[SUITE_EDITS] = self._suite_edits
        if self.settings.data:
            environment["data"] = ", ".join(
                f"{name}: {path.name}" for name, path in self.settings.data.items()
            )
        workspace, root, own = local.workspace, self.source.work_tree, {}
        why_not = {
            plan.case: reason
            for plan in plans
            if (reason := needs.why_not(plan, self.machine, found, workspace.env) or self.lacking(plan))
        }
        if root and workspace.checkout and not failure:
            own = copies.installs_of_the_project(found, root, workspace.checkout, bool(self.recipe.build))
            workspace = copies.redirected(workspace, found, own, root)
        dependencies = packages.without(found.packages, own)
        return Built(
            environment, failure, why_not, dependencies, workspace, self.source.own_packages.union(own)
        )

    def busy_gpu_policy(self) -> BusyGpuPolicy:
        """A new one has the whole of `busy_wait_s` left."""
        settings = self.settings
        return BusyGpuPolicy(
            settings.busy_wait_s, settings.disturbed_repeats, settings.shared_gpu, self.progress
        )

    def case_runner(
        self,
        workspace: Workspace,
        logs: Path,
        busy_gpu: BusyGpuPolicy | None = None,
        unable: Container[Case] = (),
    ) -> CaseRunner:
        policy, data = busy_gpu or self.busy_gpu_policy(), self.settings.data
        return CaseRunner(
            self.launcher,
            workspace,
            logs,
            result_file.read,
            data,
            policy,
            unable,
            cache(self._stored_case_names),
        )

    def new_run(self, local: LocalRevision, night: date) -> Run:
        if branch := self._other_branch_of_the_suites(local):
            local = replace(local, branch=branch, tracked=False)
        return Run(
            night=night,
            revision=local.revision,
            testbed=self.testbed,
            project=local.project,
            branch=local.branch,
            tracked=self._is_of_the_main_line(local),
            tracker_version=__version__,
            measured_at=recording.now(),
            is_tip=local.is_tip,
            is_backfill=self.is_backfill,
        )

    @cached_property
    def _suite_edits(self) -> str:
        """A suite inside `repo` is read from each commit, so only those outside it can have edits."""
        root = self.source.work_tree if self.settings.repo else None
        folders = suite_files.folders_of(self.settings.suites)
        outside = [folder for folder in folders if not (root and folder.is_relative_to(root))]
        repository = self.suites_repository
        untracked = Uncommitted(repository, self.settings.cache, False).untracked() if repository else []
        # The tracker's own files come and go beside the database.
        others = [name for name in untracked if not Path(name).name.startswith(Path(self.settings.db).stem)]
        return suite_files.digest_of_edits(outside, repository, others)

    def _wheels(self) -> RevisionSource:
        settings, repository = self.settings, self.suites_repository
        wheels = TorchWheels(
            self.recipe,
            self.progress,
            self.environments if settings.bisect_packages else None,
            self._stored_subjects,
            settings.project,
            settings.branch,
            settings.repo_url,
        )
        if repository is None:
            return wheels
        commits, tonight = (
            Commits(
                repository,
                replace(self.recipe, shared_build=False),
                self.progress,
                branch="HEAD",
                overlay=Uncommitted(repository, settings.cache, with_edits),
                fetches_submodules=False,
            )
            for with_edits in (False, True)
        )
        return WheelsAndSuites(self.recipe, wheels, commits, tonight)

    def _python_of_the_suites(self) -> str | None:
        """If every case's command starts one Python by its full path, that is the Python under test."""
        root = work_tree_of(self.settings.repo) if self.settings.repo else None
        if root is None or self.settings.setup or self.settings.build:
            return None
        try:
            plans = selection.load_plans(self.settings.suites, (), root, root, Progress()).every
        except TrackerError:
            return None  # It is raised again if the revision's own suites have the same fault.
        program, *others = {plan.command[0] if plan.command else "" for plan in plans} or {""}
        return program if not others and re.fullmatch(r"/[^{}]*/python[\d.]*", program) else None

    def _overlay(self, repository: Repository) -> Overlay:
        root = repository.root
        plans = selection.load_plans(self.settings.suites, (), root, root, Progress()).every
        files = [path.relative_to(root) for path in repository.files() if path.is_file()]
        return Overlay.of(plans, root, files, self.settings.benchmark_files)

    def _is_of_the_main_line(self, local: LocalRevision) -> bool:
        """The first branch that a database tracks is its main one, also once that has been renamed."""
        with Database.open(self.settings.db) as database, database.read() as connection:
            _, main = reading.latest_names(connection)
        if not main or local.branch == main or not local.tracked:
            return local.tracked or local.branch == main
        if not self.settings.repo or self.source.find(main) is None:
            return bool(self.settings.repo) or not self.settings.branch
        # A runner's clone keeps the old name as a stale branch, which lies behind the new default one.
        repository = Repository.open(self.settings.repo)
        is_default = local.branch == repository.default_branch()
        return is_default and all(repository.is_on(tip, local.branch) for tip in repository.tips(main))

    def _other_branch_of_the_suites(self, local: LocalRevision) -> str | None:
        """With no `repo`, a working tree may have left the branch that has been measured so far."""
        repository, commit = self.suites_repository, local.facts.get(SUITE_COMMIT)
        if repository is None or commit is None:
            return None
        with Database.open(self.settings.db) as database, database.read() as connection:
            last = reading.latest_environment(connection).get(SUITE_COMMIT)
        main = repository.default_branch()
        has_left = last is not None and repository.is_on(last, main) and not repository.is_on(commit, main)
        return repository.branch_of("HEAD", commit, main) if has_left else None

    def _with_its_stats(self, plan: CasePlan) -> CasePlan:
        """A case whose `stat` differs from the first that was recorded is in another form."""
        own = {source.metric.name: source.stat for source in (*plan.metrics, *plan.file_metrics.values())}
        first = self._first_stats.get(plan.case, {})
        case = plan.case
        if changed := {name: stat for name, stat in own.items() if first.get(name, stat) != stat}:
            case = replace(case, identity=case_identity(changed, case.identity))
        return replace(plan, case=case, rules=replace(plan.rules, stats=own))

    @cached_property
    def _first_stats(self) -> dict[Case, dict[str, str]]:
        if self.is_rehearsal:
            return {}
        with Database.open(self.settings.db) as database, database.read() as connection:
            return reading.first_stats(connection)

    def _stored_subjects(self) -> dict[str, str]:
        with Database.open(self.settings.db) as database, database.read() as connection:
            return reading.subjects(connection)

    def _stored_case_names(self) -> set[str]:
        with Database.open(self.settings.db) as database, database.read() as connection:
            return reading.case_names(connection)
