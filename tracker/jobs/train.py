"""The cases that take hours: start them on their day, pause them, and resume them on the same commit."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.globs import name_matches
from tracker.domain.plans import DAYS, CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Run, Status, Trial
from tracker.errors import TrackerError
from tracker.jobs import plan as planning
from tracker.measure import launch, locks, machine
from tracker.measure.case import Bench, Patience, file_name
from tracker.measure.revisions import commits as subjects
from tracker.measure.revisions.git import Repository
from tracker.store import checkpoints, reading
from tracker.store.checkpoints import Checkpoint, Training
from tracker.store.database import Database, files_folder, name_of
from tracker.store.recording import Recording


def train(
    settings: Settings, only: Sequence[str], again: bool, any_day: bool, progress: Progress
) -> Run | None:
    """Returns the run that took the last result, if any case ended."""
    with Database.open(settings.db):
        pass  # a bad database is refused now, not after hours
    here, deadline = planning.machine_for(settings), time.monotonic() + settings.train_budget_s
    with locks.held(settings.lock, "measuring on this machine", progress):
        trainer = _Trainer(settings, here, deadline, progress)
        subject = trainer.subject_for(only, again)
        plans = [plan for plan in subjects.plans_of(subject, settings, only, progress) if plan.long]
        if not plans:
            raise TrackerError("No case here has `long: true`. `tracker nightly` runs the others.")
        chosen = trainer.resumed(subject, plans, only) or trainer.started(subject, plans, again, any_day)
        return trainer.run(subject, chosen) if chosen else None


def is_due(plan: CasePlan, last_start: date | None, today: date) -> bool:
    """On its day; or later, if that day went by while the job did not run or the last training did."""
    first = last_start + timedelta(1) if last_start else today
    return any(plan.runs_on(today - timedelta(n)) for n in range(min(7, (today - first).days + 1)))


@dataclass
class _Trainer:
    settings: Settings
    here: machine.Machine
    deadline: float
    progress: Progress

    def __post_init__(self) -> None:
        home, self.today = files_folder(self.settings.db), self.settings.today()
        self.testbed = self.here.testbed(self.settings.testbed)
        database = name_of(self.settings.db)
        self.root = home / "checkpoints" / file_name(database) / file_name(self.testbed.name)
        self.logs = home / "logs" / str(self.today) / f"train-{time.time_ns()}"

    def subject_for(self, only: Sequence[str], again: bool) -> subjects.Subject:
        """The commit of the oldest unfinished training, or else the one that the settings name."""
        settings = self.settings
        for checkpoint, training in self._unfinished(only):
            if again:
                checkpoint.finish(training)
            elif settings.repo and not Repository.open(settings.repo).find(training.sha):
                self._drop(checkpoint, training, "that commit is no longer in the repository")
        sha = next((training.sha for _, training in self._unfinished(only)), None)
        if sha and settings.repo:
            settings = settings.model_copy(update={"ref": sha})
        with Database.open(settings.db) as database, database.read() as connection:
            once_tracked = reading.tracked_commits(connection)
        return subjects.find(
            settings, self.logs / "setup.log", lambda each: each.sha == sha, self.progress, once_tracked
        )

    def resumed(
        self, subject: subjects.Subject, plans: list[CasePlan], only: Sequence[str]
    ) -> list[CasePlan]:
        known, found = {(plan.case.name, plan.case.identity): plan for plan in plans}, []
        for checkpoint, training in self._unfinished(only):
            plan = known.get((training.case, training.identity))
            if training.sha != subject.revision.sha:
                if not subject.checkout:
                    self._drop(checkpoint, training, "torch has changed; give training a `python` of its own")
            elif plan:
                found.append(plan)
            else:
                self._drop(checkpoint, training, "its suite has changed")
        return [plan for plan in plans if plan in found]

    def started(
        self, subject: subjects.Subject, plans: list[CasePlan], again: bool, any_day: bool
    ) -> list[CasePlan]:
        """All that are due are tied to the commit at once, so that they can be compared with each other."""
        chosen = []
        for plan in plans:
            name, last = plan.case.name, self._checkpoint(plan).read()
            reason = machine.lacking_hardware(plan, self.here) or planning.lacking_data(plan, self.settings)
            last_start = date.fromisoformat(last.started_on) if last and not again else None
            if reason:
                self.progress.note(f"{name} is skipped: {reason}.")
            elif is_due(replace(plan, days=()) if again or any_day else plan, last_start, self.today):
                named = (plan.suite_file.name, plan.suite_file.stem)
                suites, sha = (
                    [each for each in self.settings.suites if Path(each).name in named],
                    subject.revision.sha,
                )
                self._checkpoint(plan).start(Training(name, plan.case.identity, suites, sha, str(self.today)))
                chosen.append(plan)
            else:
                days = "each " + (" and ".join(DAYS[day].title() for day in plan.days) or "day")
                self.progress.note(f"{name} is not due; it starts once {days}. --again starts it now.")
        return chosen

    def run(self, subject: subjects.Subject, plans: list[CasePlan]) -> Run | None:
        settings, progress, run = self.settings, self.progress, None
        built = subjects.make_ready(subject, plans, self.here, settings, self.logs / "build.log", progress)
        bench = Bench.on(self.here, subject.workspace, self.logs, settings, Patience.of(settings, progress))
        progress.note(f"Training {subject.project} {subject.revision.sha[:7]} on {self.testbed.name}.")
        progress.planned(len(plans))
        for plan in plans:
            checkpoint = self._checkpoint(plan)
            training = checkpoint.read()
            assert training is not None
            progress.started(plan.case.name)
            trials: list[Trial] = []
            if built.failure:
                results = [Result(plan.case, Status.FAILED, reasons.say("build_failed"))]
            elif reason := built.why_not.get(plan.case) or planning.lacking_data(plan, settings):
                results = [Result(plan.case, Status.SKIPPED, reason)]
            else:
                results, trials = self._stretch(bench, plan, checkpoint, training)
            if results[0].status is Status.MISSING:
                why = (
                    "its budget is spent"
                    if time.monotonic() > self.deadline
                    else "another run wants the machine"
                )
                progress.note(f"{plan.case.name} is paused, since {why}. The same command goes on with it.")
                break
            run = self._record(subject, built, results, trials)
            checkpoint.finish(training)
            progress.finished(results[0], trials)
        return run

    def _stretch(
        self, bench: Bench, plan: CasePlan, checkpoint: Checkpoint, training: Training
    ) -> tuple[list[Result], list[Trial]]:
        plan = replace(plan, trials=1, timeout_s=max(1, round(plan.timeout_s - training.spent_s)))
        if self._should_pause():
            return [Result(plan.case, Status.MISSING)], []
        stretch = launch.Stretch(checkpoint.work, self._should_pause)
        results, trials = bench.measure(plan, checkpoint.compile_cache, stretch)
        disturbed = results[0].details.get("disturbed", training.disturbed)
        spent_s = training.spent_s + sum(trial.duration_s for trial in trials)
        checkpoint.write(replace(training, spent_s=spent_s, disturbed=disturbed))
        return [replace(r, reason=disturbed) if r.status is Status.OK else r for r in results], trials

    def _should_pause(self) -> bool:
        return time.monotonic() > self.deadline or locks.is_wanted(self.settings.lock)

    def _record(
        self, subject: subjects.Subject, built: subjects.Built, results: list[Result], trials: list[Trial]
    ) -> Run:
        """With the latest night's results: a night of its own would have every other case missing."""
        with Database.open(self.settings.db, create=True) as database:
            today = self.settings.today()
            with database.read() as connection:
                recent = [night for night in reading.nights(connection) if 0 <= (today - night).days <= 1]
            run = subjects.run_of(subject, max(recent, default=today), self.testbed)
            planned = replace(run, results=(Result(results[0].case, Status.SKIPPED, results[0].reason),))
            recording = Recording.begin(database, planned)
            if not recording.left:
                recording = Recording.begin(database, planned, again=True)
            recording.describe(built.environment, built.failure)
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
