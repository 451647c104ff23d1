"""Turn the settings into the parts that measure: a launcher, a source of revisions and a case runner."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.packages import Packages
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.reasons import Reason
from tracker.domain.results import BuildFailure, Case, Run, Testbed
from tracker.errors import TrackerError
from tracker.measure import locks, needs, software
from tracker.measure.case import CaseRunner
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.launchers.base import Launcher
from tracker.measure.launchers.local import Local
from tracker.measure.launchers.shared_gpu import SharedGpu
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.machine import Machine
from tracker.measure.packages import index
from tracker.measure.packages.environments import Environments
from tracker.measure.revisions.base import LocalRevision, RevisionSource
from tracker.measure.revisions.commits import Commits
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.overlay import Overlay
from tracker.measure.revisions.wheels import TorchWheels
from tracker.measure.revisions.workspace import Recipe, Workspace
from tracker.readers import result_file
from tracker.store import reading, recording
from tracker.store.database import Database
from tracker.version import __version__


@dataclass(frozen=True)
class Built:
    """What building a revision showed."""

    environment: dict[str, str]
    failure: BuildFailure | None
    why_not: dict[Case, Reason]  # for the cases that it cannot run
    packages: Packages


class Context:
    """A command has one. Each part is made when it is first needed, since a launcher may have to queue."""

    def __init__(
        self, settings: Settings, progress: Progress, is_rehearsal: bool = False, is_backfill: bool = False
    ) -> None:
        """With `is_backfill`, every commit is measured with the working tree's suites and their scripts."""
        self.is_backfill = is_backfill
        self.between_cases: Callable[[], None] = lambda: None  # for what cannot wait until a night is over
        self.settings, self.progress, self.is_rehearsal = settings, progress, is_rehearsal
        self.recipe = Recipe(**{field.name: getattr(settings, field.name) for field in fields(Recipe)})
        pip_options = settings.pip_options or index.options_in([settings.setup, settings.build])
        self.environments = Environments(
            settings.cache / "environments", pip_options, settings.build_timeout_s
        )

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
        labels = (settings.project, settings.branch, settings.repo_url)
        if settings.repo is None:
            environments = self.environments if settings.bisect_packages else None
            return TorchWheels(self.recipe, self.progress, environments, self._stored_subjects, *labels)
        repository = Repository.open(settings.repo)
        overlay = self._overlay(repository) if self.is_backfill else None
        return Commits(repository, self.recipe, self.progress, settings.ref, *labels, overlay)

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

    @property
    def testbed(self) -> Testbed:
        return self.machine.testbed(self.settings.testbed)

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
        return found.chosen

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
        failure = local.setup_failure or self.source.build(local, log)
        found = software.Software() if failure else self.probe(local.workspace, plans)
        if found.error:
            failure = BuildFailure(found.error, "")
        environment = {**found.versions, **local.facts, **self.machine.environment()}
        if self.settings.data:
            environment["data"] = ", ".join(
                f"{name}: {path.name}" for name, path in self.settings.data.items()
            )
        why_not = {plan.case: needs.why_not(plan, self.machine, found, local.workspace.env) for plan in plans}
        return Built(
            environment, failure, {case: reason for case, reason in why_not.items() if reason}, found.packages
        )

    def busy_gpu_policy(self) -> BusyGpuPolicy:
        """A new one has the whole of `busy_wait_s` left."""
        settings = self.settings
        return BusyGpuPolicy(
            settings.busy_wait_s, settings.disturbed_repeats, settings.shared_gpu, self.progress
        )

    def case_runner(
        self, workspace: Workspace, logs: Path, busy_gpu: BusyGpuPolicy | None = None
    ) -> CaseRunner:
        policy = busy_gpu or self.busy_gpu_policy()
        return CaseRunner(self.launcher, workspace, logs, result_file.read, self.settings.data, policy)

    def new_run(self, local: LocalRevision, night: date) -> Run:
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
        is_another = (
            self.source.find(main) is not None if self.source.work_tree else bool(self.settings.branch)
        )
        return not is_another

    def _stored_subjects(self) -> dict[str, str]:
        with Database.open(self.settings.db) as database, database.read() as connection:
            return reading.subjects(connection)
