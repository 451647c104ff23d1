"""`tracker train`: start the cases that take hours on their day, pause them, and resume them later."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.globs import name_matches
from tracker.domain.plans import DAYS, CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Run, Status, Trial
from tracker.errors import TrackerError
from tracker.history import project, storage
from tracker.investigate.builder import Built
from tracker.jobs.delivery import Delivery
from tracker.jobs.parts import Parts
from tracker.measure import launch, locks
from tracker.measure.case import CaseRunner
from tracker.measure.revisions.base import LocalRevision
from tracker.store import checkpoints, reading, trainings
from tracker.store.checkpoints import Checkpoint, Training
from tracker.store.paths import files_folder, name_of
from tracker.store.recording import Recording
from tracker.store.trainings import Start
from tracker.text.sanitise import file_name


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    again: bool = False
    any_day: bool = False
    post: bool = False


def train(settings: Settings, request: Request, progress: Progress, show: Callable[[str], None]) -> None:
    """`show` gets the report, if any case ended."""
    delivery = Delivery(settings, request.post, progress)
    with storage.for_measuring(settings):
        if run := _train(settings, request.only, request.again, request.any_day, progress):
            delivery.finish(run, show)


def _train(
    settings: Settings, only: Sequence[str], again: bool, any_day: bool, progress: Progress
) -> Run | None:
    """Returns the run that took the last result, if any case ended."""
    with storage.for_reading(settings) as database:  # A bad one is refused now, not after hours.
        project.check(database, settings)
    parts = Parts(settings, progress)
    trainer = _Trainer(parts)
    with parts.holding_machine(urgent=False):
        local = trainer.revision_for(only, again)
        plans = [plan for plan in parts.builder.plans(local, only) if plan.long]
        if not plans:
            raise TrackerError("No case here has `long: true`. `tracker nightly` runs the others.")
        failed = trainer.report_lost(local, plans)
        chosen = trainer.resumed(local, plans, only) or trainer.started(local, plans, again, any_day)
        return (trainer.run(local, chosen) if chosen else None) or failed


def is_due(plan: CasePlan, last_start: date | None, today: date) -> bool:
    """A case is due on its day, and stays due if that day went by without a start."""
    first = last_start + timedelta(1) if last_start else today
    return any(plan.runs_on(today - timedelta(n)) for n in range(min(7, (today - first).days + 1)))


class _Trainer:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.settings, self.progress = parts, parts.settings, parts.progress
        self.testbed, self.today = parts.testbed, self.settings.today()
        self.deadline = time.monotonic() + self.settings.train_budget_s
        home, database = files_folder(self.settings.db), name_of(self.settings.db)
        self.root = home / "checkpoints" / file_name(database) / file_name(self.testbed.name)
        self.logs = parts.logs(self.today) / f"train-{time.time_ns()}"

    @cached_property
    def last_starts(self) -> dict[str, Start]:
        with storage.for_reading(self.settings) as database, database.read() as connection:
            return trainings.last_starts(connection, self.testbed.name)

    def revision_for(self, only: Sequence[str], again: bool) -> LocalRevision:
        """The commit of the oldest unfinished training, or else the one that the settings name."""
        source = self.parts.source
        for checkpoint, training in self._unfinished(only):
            if again:
                checkpoint.finish(training)
            elif self.settings.repo and not source.find(training.sha):
                self._drop(checkpoint, training, "that commit is no longer in the repository")
        sha = next((training.sha for _, training in self._unfinished(only)), None)
        once_tracked = self.parts.past.tracked_commits
        return source.set_up(self.logs / "setup.log", lambda each: each.sha == sha, once_tracked, sha)

    def report_lost(self, local: LocalRevision, plans: list[CasePlan]) -> Run | None:
        """A training that is longer than a job would otherwise start anew for ever, and nobody would know."""
        run = None
        for plan in plans:
            last = self.last_starts.get(plan.case.name)
            if last and not last.is_finished and self._checkpoint(plan).read() is None:
                reason = reasons.say("lost_checkpoint", text=str(last.started_on))
                fix = "Give it a larger `train_budget_s`, or put `db` on a volume that is kept."
                self.progress.note(f"{plan.case.name}: {reason}. {fix}")
                run = self._record(local, None, [Result(plan.case, Status.FAILED, reason)], [])
        return run

    def resumed(self, local: LocalRevision, plans: list[CasePlan], only: Sequence[str]) -> list[CasePlan]:
        known, found = {(plan.case.name, plan.case.identity): plan for plan in plans}, []
        for checkpoint, training in self._unfinished(only):
            plan = known.get((training.case, training.identity))
            if training.sha != local.revision.sha:
                if self.settings.repo is None:
                    self._drop(checkpoint, training, "torch has changed; give training a `python` of its own")
            elif plan:
                found.append(plan)
            else:
                self._drop(checkpoint, training, "its suite has changed")
        return [plan for plan in plans if plan in found]

    def started(
        self, local: LocalRevision, plans: list[CasePlan], again: bool, any_day: bool
    ) -> list[CasePlan]:
        """Every case that is due is tied to the commit at once, so that they can be compared."""
        chosen = []
        for plan in plans:
            name, reason = plan.case.name, self.parts.rig.lacking(plan)
            last_start = None if again else self._last_start(plan)
            if reason:
                self.progress.note(f"{name} is skipped: {reason}.")
            elif is_due(replace(plan, days=()) if again or any_day else plan, last_start, self.today):
                named = (plan.suite_file.name, plan.suite_file.stem)
                suites = [each for each in self.settings.suites if Path(each).name in named]
                sha = local.revision.sha
                self._checkpoint(plan).start(Training(name, plan.case.identity, suites, sha, str(self.today)))
                self._remember(name, Start(self.today, is_finished=False))
                chosen.append(plan)
            else:
                days = "each " + (" and ".join(DAYS[day].title() for day in plan.days) or "day")
                self.progress.note(f"{name} is not due; it starts once {days}. --again starts it now.")
        return chosen

    def run(self, local: LocalRevision, plans: list[CasePlan]) -> Run | None:
        progress, run = self.progress, None
        built = self.parts.builder.build(local, plans, self.logs / "build.log")
        runner = self.parts.rig.case_runner(built.workspace, self.logs, built.why_not)
        progress.note(f"Training {local.project} {local.revision.sha[:7]} on {self.testbed.name}.")
        progress.planned(len(plans))
        for plan in plans:
            checkpoint = self._checkpoint(plan)
            training = checkpoint.read()
            assert training is not None
            progress.started(plan.case.name)
            trials: list[Trial] = []
            if built.failure:
                results = [Result(plan.case, Status.FAILED, reasons.say("build_failed"))]
            elif reason := built.why_not.get(plan.case):
                results = [Result(plan.case, Status.SKIPPED, reason)]
            else:
                results, trials = self._launch(runner, plan, checkpoint, training)
            if results[0].status is Status.MISSING:
                why = (
                    "its budget is spent"
                    if time.monotonic() > self.deadline
                    else "another run wants the machine"
                )
                progress.note(f"{plan.case.name} is paused, since {why}. The same command goes on with it.")
                break
            run = self._record(local, built, results, trials)
            self._remember(plan.case.name, Start(date.fromisoformat(training.started_on), is_finished=True))
            checkpoint.finish(training)
            progress.finished(results[0], trials)
        return run

    def _launch(
        self, runner: CaseRunner, plan: CasePlan, checkpoint: Checkpoint, training: Training
    ) -> tuple[list[Result], list[Trial]]:
        plan = replace(plan, trials=1, timeout_s=max(1, round(plan.timeout_s - training.spent_s)))
        if self._should_pause():
            return [Result(plan.case, Status.MISSING)], []
        resumable = launch.Resumable(checkpoint.work, self._should_pause)
        results, trials = runner.measure(plan, checkpoint.compile_cache, resumable)
        disturbed = results[0].disturbance or training.disturbed
        spent_s = training.spent_s + sum(trial.duration_s for trial in trials)
        checkpoint.write(replace(training, spent_s=spent_s, disturbed=disturbed))
        return [replace(r, reason=disturbed) if r.status is Status.OK else r for r in results], trials

    def _last_start(self, plan: CasePlan) -> date | None:
        """One whose checkpoint was lost is due at once."""
        if on_disk := self._checkpoint(plan).read():
            return date.fromisoformat(on_disk.started_on)
        stored = self.last_starts.get(plan.case.name)
        return stored and (stored.started_on if stored.is_finished else date.min)

    def _remember(self, case: str, start: Start) -> None:
        with storage.for_storing(self.settings, create=True) as database, database.write() as connection:
            trainings.put_start(connection, self.testbed.name, case, start)

    def _should_pause(self) -> bool:
        return time.monotonic() > self.deadline or locks.is_wanted(self.settings.lock)

    def _record(
        self, local: LocalRevision, built: Built | None, results: list[Result], trials: list[Trial]
    ) -> Run:
        """It joins the latest night's results, since a night of its own would lack every other case."""
        with storage.for_storing(self.settings, create=True) as database:
            today = self.settings.today()
            with database.read() as connection:
                recent = [night for night in reading.nights(connection) if 0 <= (today - night).days <= 1]
            run = self.parts.new_run(local, max(recent, default=today))
            planned = replace(run, results=(Result(results[0].case, Status.SKIPPED, results[0].reason),))
            recording = Recording.begin(database, planned)
            if not recording.left:
                recording = Recording.begin(database, planned, again=True)
            if built:
                recording.describe(built.environment, built.failure, built.packages)
            recording.save(*results, trials=trials)
        return run

    def _unfinished(self, only: Sequence[str]) -> list[tuple[Checkpoint, Training]]:
        return [
            (checkpoint, training)
            for checkpoint, training in checkpoints.unfinished(self.root)
            if set(training.suites) & set(self.settings.suites)
            and (not only or name_matches(training.case, only))
        ]

    def _drop(self, checkpoint: Checkpoint, training: Training, why: str) -> None:
        self.progress.note(f"{training.case} cannot go on with {training.sha[:7]}: {why}. It starts anew.")
        checkpoint.finish(replace(training, started_on=str(date.min)))

    def _checkpoint(self, plan: CasePlan) -> Checkpoint:
        return Checkpoint(self.root / file_name(plan.case.name))
