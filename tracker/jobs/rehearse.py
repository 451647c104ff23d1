"""`tracker rehearse`: run the cases that need several GPUs on one. No result is stored."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.config import parameters
from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Status
from tracker.errors import TrackerError
from tracker.investigate import rehearsal
from tracker.investigate.rehearsal import Rehearsed
from tracker.store.paths import logs_folder
from tracker.text.sanitise import file_name


def rehearse(
    settings: Settings, only: Sequence[str], changes: Sequence[str], profile: bool, progress: Progress
) -> Iterator[Rehearsed]:
    context = Context(settings, progress, is_rehearsal=True)
    logs = logs_folder(settings.db, settings.today()) / f"rehearsal-{time.time_ns()}"
    if not context.machine.gpus:
        raise TrackerError(
            "A rehearsal needs one GPU, and this machine has none. `tracker doctor` may say why."
        )
    with context.holding_machine(), context.launcher.scratch_folder() as scratch:
        local = context.source.set_up(logs / "setup.log", lambda _: False, ())
        plans = [plan for plan in context.plans(local, only) if plan.gpus > 1]
        if not plans:
            raise TrackerError(
                "None of these cases needs several GPUs. `tracker nightly` runs them as they are."
            )
        plans = parameters.changed(plans, changes, progress)
        built = context.build(local, plans, logs / "build.log")
        runner = context.case_runner(built.workspace, logs, unable=built.why_not)
        for plan in plans:
            if built.failure:
                yield Rehearsed("build", Result(plan.case, Status.FAILED, built.failure.reason), [])
            elif reason := built.why_not.get(plan.case) or context.lacking(plan):
                yield Rehearsed("trial", Result(plan.case, Status.SKIPPED, reason), [])
            else:
                progress.note(f"Rehearsing {plan.case.name} ...")
                yield from rehearsal.rehearse(runner, plan, Path(scratch, file_name(plan.case.name)), profile)
