"""The wiring: turn the settings into the parts that measure. Jobs hand those on, and never the settings."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import HOST, SUITE_COMMIT, SUITE_EDITS, Run, Testbed
from tracker.domain.series import Place
from tracker.errors import TrackerError
from tracker.history import History, storage
from tracker.history.continuity import Past
from tracker.investigate.builder import Builder
from tracker.investigate.references import References
from tracker.investigate.runner import CommitRunner, SearchSettings
from tracker.jobs import python_under_test
from tracker.measure import ci_job, locks
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.host import Host
from tracker.measure.launchers.base import Launcher
from tracker.measure.launchers.local import Local
from tracker.measure.launchers.shared_gpu import SharedGpu
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.machine import Machine
from tracker.measure.packages import sources
from tracker.measure.packages.environments import Environments
from tracker.measure.revisions import suite_files
from tracker.measure.revisions.base import LocalRevision, RevisionSource
from tracker.measure.revisions.commits import Commits
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.overlay import Overlay
from tracker.measure.revisions.uncommitted import Uncommitted
from tracker.measure.revisions.wheels import TorchWheels
from tracker.measure.revisions.wheels_and_suites import WheelsAndSuites
from tracker.measure.revisions.workspace import Recipe
from tracker.measure.rig import Rig
from tracker.readers import result_file
from tracker.store import cursor, paths, reading, recording
from tracker.store.database import Connection
from tracker.version import __version__

T = TypeVar("T")


@dataclass
class Parts:
    """Each part is made once, when it is first needed, since a launcher may have to queue."""

    settings: Settings
    progress: Progress
    trials: int | None = None  # It overrides the suites'.
    between_cases: Callable[[], None] = lambda: None
    is_rehearsal: bool = False
    is_shard: bool = False

    @contextmanager
    def holding_machine(self, urgent: bool = True) -> Iterator[None]:
        """A job does all its measuring inside this. An `urgent` wait asks a training to pause."""
        if self.settings.sync and ci_job.is_for_a_fork_and_may_push():
            raise TrackerError(
                "A fork has started this job, which under `sync` may push. So nothing is run. "
                "Review the commit, and push it to a branch of this repository."
            )
        source = self.source  # A fault in the settings shows before the wait.
        with locks.held(self.settings.lock, "measuring on this machine", self.progress, urgent):
            if self.python.note:
                self.progress.note(self.python.note)
            if own_torch := self.python.own_torch:
                own_torch.make(self.recipe.workspace(None).env, self.settings.build_timeout_s, self.progress)
            try:
                yield
            finally:
                source.release()
                self.environments.clear()

    @cached_property
    def rig(self) -> Rig:
        settings, launcher = self.settings, self._launcher()
        waiting = (settings.busy_wait_s, settings.disturbed_repeats, settings.shared_gpu, self.progress)
        return Rig(
            launcher=launcher,
            machine=self._machine(launcher),
            data=settings.data,
            busy_gpu_policy=partial(BusyGpuPolicy, *waiting),
            read_results=result_file.read,
            stored_names=cache(partial(self._stored, reading.case_names)),
            between_cases=self.between_cases,
            host=Host.of(launcher.machine),
        )

    @cached_property
    def python(self) -> python_under_test.Choice:
        return python_under_test.choose(self.settings)

    @cached_property
    def recipe(self) -> Recipe:
        recipe = Recipe(**{field.name: getattr(self.settings, field.name) for field in fields(Recipe)})
        return replace(recipe, python=self.python.python)

    @cached_property
    def environments(self) -> Environments:
        settings = self.settings
        if settings.pip_options:
            where = sources.Sources(settings.pip_options)
        else:
            where = sources.used_by([settings.setup, settings.build], {**os.environ, **settings.env})
        if settings.torch_index and self.python.own_torch:
            where = replace(where, first=[settings.torch_index, *where.first])
        return Environments(settings.cache / "environments", where, settings.build_timeout_s)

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
        return self._commits(self.repository) if self.repository else self._wheels()

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.open(self.settings.repo) if self.settings.repo else None

    @cached_property
    def builder(self) -> Builder:
        """It gives each revision the suites and scripts that it has itself."""
        return Builder(
            source=self.source,
            rig=self.rig,
            progress=self.progress,
            past=self.past,
            suites=self.settings.suites,
            trials=self.trials,
            has_build=bool(self.recipe.build),
            facts=cache(self._facts),
        )

    @cached_property
    def backfill_builder(self) -> Builder:
        """It lays the working tree's suites and their scripts over each commit. It needs a `repo`."""
        repository = self.repository
        assert repository is not None
        builder, root = self.builder, repository.root
        plans = selection.load_plans(self.settings.suites, (), root, root, Progress()).every
        files = [path.relative_to(root) for path in repository.files() if path.is_file()]
        overlay = Overlay.of(plans, root, files, self.settings.benchmark_files)
        return replace(builder, source=self._commits(repository, overlay))

    @contextmanager
    def runner(self, builder: Builder, budget_s: float | None = None) -> Iterator[CommitRunner]:
        """By default it has the whole of `search_budget_s`."""
        settings, suites = self.settings, self._suites_repository
        search = SearchSettings(
            budget_s=budget_s or settings.search_budget_s,
            rules=settings.for_analysis() if settings.has_file else self._stored(cursor.settings),
            benchmark_files=settings.benchmark_files,
            bisect_packages=settings.bisect_packages,
            suites_url=suites.web_address() if suites else None,
            home=paths.files_folder(settings.db),
            logs=self.logs(settings.today()) / f"search-{time.time_ns()}",
            traces=paths.traces_folder(settings.db),
        )
        with builder.in_use(), self.rig.launcher.scratch_folder() as scratch:
            yield CommitRunner(builder, self.environments, search, Path(scratch))

    def references(self, history: History, night: date, claimed: str = "") -> References:
        """`claimed` is the commit whose checkout `builder` holds, and must go on holding."""
        repository, host = self.repository, self.rig.host

        def runner_for(reference: Place) -> AbstractContextManager[CommitRunner]:
            assert repository is not None
            if reference.sha == claimed:
                return self.runner(self.builder, math.inf)
            if reference in history.backfilled():
                return self.runner(self.backfill_builder, math.inf)
            return self.runner(replace(self.builder, source=self._commits(repository)), math.inf)

        can_measure = repository is not None and bool(host.name)
        table = history.table(night, night)
        return References(table, self.testbed, night, host, runner_for if can_measure else None)

    def logs(self, night: date) -> Path:
        return paths.logs_folder(self.settings.db, night)

    @cached_property
    def past(self) -> Past:
        if self.is_rehearsal:
            return Past()
        return self._stored(lambda connection: Past.read(connection, self.settings.branch))

    @cached_property
    def testbed(self) -> Testbed:
        own = self.rig.machine.testbed(self.settings.testbed)
        if self.settings.testbed:
            return own
        if self.is_shard and storage.is_shared(self.settings):
            return self.past.testbed_of_shard(own)
        # With `sync`, another host on the same day is the same job run again.
        return self.past.testbed_of(own, date.max if self.settings.sync else self.settings.today())

    def new_run(self, local: LocalRevision, night: date) -> Run:
        suites, commit = self._suites_repository, local.facts.get(SUITE_COMMIT)
        if suites and commit and (branch := self.past.other_branch_of(suites, commit)):
            local = replace(local, branch=branch, tracked=False)
        return Run(
            night=night,
            revision=local.revision,
            testbed=self.testbed,
            project=local.project,
            branch=local.branch,
            tracked=self.past.is_of_main_line(local, self.repository, bool(self.settings.branch)),
            tracker_version=__version__,
            measured_at=recording.now(),
            is_tip=local.is_tip,
        )

    def _launcher(self) -> Launcher:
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

    def _machine(self, launcher: Launcher) -> Machine:
        """One that had GPUs on an earlier night has lost them, and is not a machine without any."""
        machine = launcher.machine
        if machine.gpus or machine.should_have_gpus:
            return machine
        try:  # `plan` and `doctor` come here too, and they upgrade no database.
            with storage.for_reading(self.settings, migrate=False) as database, database.read() as connection:
                had_gpus = reading.had_gpus(connection, machine.testbed(self.settings.testbed).name)
        except TrackerError:
            return machine  # A command that needs the database says what is wrong with it.
        return replace(machine, should_have_gpus=had_gpus)

    def _commits(self, repository: Repository, overlay: Overlay | None = None) -> RevisionSource:
        settings = self.settings
        labels = (settings.project, settings.branch, settings.repo_url)
        untracked = Uncommitted(repository, settings.cache, with_edits=False, with_builds=False)
        commits = Commits(repository, self.recipe, self.progress, settings.ref, *labels, overlay)
        return replace(commits, untracked=untracked) if settings.untracked else commits

    def _wheels(self) -> RevisionSource:
        settings, repository = self.settings, self._suites_repository
        wheels = TorchWheels(
            self.recipe,
            self.progress,
            self.environments if settings.bisect_packages else None,
            partial(self._stored, reading.subjects),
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

    @cached_property
    def _suites_repository(self) -> Repository | None:
        return None if self.settings.repo else suite_files.searched(self.settings.suites)

    def _facts(self) -> dict[str, str]:
        """What a run records of its surroundings, whatever its revision."""
        machine, data = self.rig.machine, self.settings.data
        facts = machine.environment()
        if self.testbed != machine.testbed(self.settings.testbed):
            facts[HOST] = machine.name
        if edits := self._suite_edits():
            facts[SUITE_EDITS] = edits
        if data:
            facts["data"] = ", ".join(f"{name}: {path.name}" for name, path in data.items())
        return facts

    def _suite_edits(self) -> str:
        """A suite inside `repo` is read from each commit, so only those outside it can have edits."""
        root = self.repository.root if self.repository else None
        folders = suite_files.folders_of(self.settings.suites)
        outside = [folder for folder in folders if not (root and folder.is_relative_to(root))]
        repository = self._suites_repository
        untracked = Uncommitted(repository, self.settings.cache, False).untracked() if repository else []
        # The tracker's own files come and go beside the database.
        others = [name for name in untracked if not Path(name).name.startswith(Path(self.settings.db).stem)]
        return suite_files.digest_of_edits(outside, repository, others)

    def _stored(self, query: Callable[[Connection], T]) -> T:
        with storage.for_reading(self.settings) as database, database.read() as connection:
            return query(connection)
