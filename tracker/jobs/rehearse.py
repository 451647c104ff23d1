"""`tracker rehearse`: run the cases that need several GPUs on one. No result is stored."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.config import parameters
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Status
from tracker.errors import TrackerError
from tracker.investigate import rehearsal
from tracker.investigate.rehearsal import Rehearsed
from tracker.jobs.parts import Parts
from tracker.text.sanitise import file_name


def rehearse(
    settings: Settings, only: Sequence[str], changes: Sequence[str], profile: bool, progress: Progress
) -> Iterator[Rehearsed]:
    parts = Parts(settings, progress, is_rehearsal=True)
    logs = parts.logs(settings.today()) / f"rehearsal-{time.time_ns()}"
    if not parts.rig.machine.gpus:
        raise TrackerError(
            "A rehearsal needs one GPU, and this machine has none. `tracker doctor` may say why."
        )
    with parts.holding_machine(), parts.rig.launcher.scratch_folder() as scratch:
        local = parts.source.set_up(logs / "setup.log", lambda _: False, ())
        plans = [plan for plan in parts.builder.plans(local, only) if plan.gpus > 1]
        if not plans:
            raise TrackerError(
                "None of these cases needs several GPUs. `tracker nightly` runs them as they are."
            )
        plans = parameters.changed(plans, changes, progress)
        built = parts.builder.build(local, plans, logs / "build.log")
        runner = parts.rig.case_runner(built.workspace, logs, built.why_not)
        for plan in plans:
            if built.failure:
                yield Rehearsed("build", Result(plan.case, Status.FAILED, built.failure.reason), [])
            elif reason := built.why_not.get(plan.case):
                yield Rehearsed("trial", Result(plan.case, Status.SKIPPED, reason), [])
            else:
                progress.note(f"Rehearsing {plan.case.name} ...")
                yield from rehearsal.rehearse(runner, plan, Path(scratch, file_name(plan.case.name)), profile)
