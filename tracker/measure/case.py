"""Measure one case: its data, then its trials, then its points."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.outputs import DIGEST
from tracker.domain.plans import CasePlan
from tracker.domain.results import Result, Sample, Status, Trial
from tracker.measure import datasets, launch, limits
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.launchers.base import Launcher
from tracker.measure.points import combine, summarise
from tracker.measure.revisions import git
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.server import ServerSlot
from tracker.measure.trial import run_trial
from tracker.measure.workload_hash import workload_hash
from tracker.text.sanitise import file_name


@dataclass(frozen=True)
class CaseRunner:
    """Runs the cases of one revision."""

    launcher: Launcher
    workspace: Workspace
    logs: Path
    read_results: Callable[[CasePlan, Path], list[Result]]  # the benchmarks in a case's result file
    data: Mapping[str, Path] = field(default_factory=dict)
    busy_gpu: BusyGpuPolicy = field(default_factory=BusyGpuPolicy)

    def measure(
        self,
        plan: CasePlan,
        compile_cache: Path | None = None,
        resumable: launch.Resumable | None = None,
        profile: Path | None = None,
        slot: ServerSlot | None = None,
    ) -> tuple[list[Result], list[Trial]]:
        """The case's result comes first, then one for each benchmark in its result file.

        The first trial that does not end well decides, and no more are run. Without a `compile_cache`
        the trials share a new one. The case's server is left up in `slot`, or else ends with the case.
        """
        try:
            log = self.logs / "data.log"
            data = datasets.folder_for(plan.data, self.data, self.workspace, log) if plan.data else None
        except datasets.DataError as error:
            return [plan.unmeasured(Status.FAILED, reasons.say("data_failed", text=error))], []
        with self.launcher.scratch_folder() as fresh, closing(ServerSlot()) as own_slot:
            context = launch.TrialContext(
                workspace=self.workspace,
                folder=self._working_folder(plan),
                launcher=self.launcher,
                compile_cache=compile_cache or Path(fresh),
                data=data,
                resumable=resumable,
                profile=profile,
                shared_gpu=self.busy_gpu.shared_gpu,
            )
            trials, from_files = self._trials(
                plan, context, slot or own_slot, starts_cold=compile_cache is None
            )
        own = summarise(plan.case, plan.metrics, trials)
        results = [own]
        if own.status is Status.OK:
            results = [
                replace(each, reason=each.reason or own.reason) for each in combine([own, *from_files])
            ]
        results[0] = replace(results[0], counts=own.counts)
        details = {**own.details, **plan.details, "workload": workload_hash(plan)}
        results = [replace(each, disturbance=own.disturbance, rules=plan.rules) for each in results]
        shared = {key: value for key, value in details.items() if key != DIGEST}
        return [replace(each, details=shared if each.case.parent else details) for each in results], trials

    def _working_folder(self, plan: CasePlan) -> Path:
        if self.workspace.checkout:
            return self.workspace.checkout
        suite_folder = plan.suite_file.parent
        return (git.work_tree_of(suite_folder) if plan.command else None) or suite_folder

    def _trials(
        self, plan: CasePlan, context: launch.TrialContext, slot: ServerSlot, starts_cold: bool
    ) -> tuple[list[Trial], list[Result]]:
        """Returns every trial, and what is in the result files of the trials that count."""
        trials: list[Trial] = []
        undisturbed: list[Trial] = []
        from_files: dict[int, list[Result]] = {}  # by the trial's index

        def read_results(path: Path) -> list[Sample]:
            found = from_files[len(trials)] = limits.gated(plan, self.read_results(plan, path))
            return [Sample(f"{r.case.name} {p.metric.name}", p.value) for r in found for p in r.points]

        gpus = launch.gpus_of(plan, self.launcher.machine.own_gpus) if plan.gpus else ()
        repeats = 0 if context.resumable else self.busy_gpu.repeats
        while len(undisturbed) < plan.trials and len(trials) < plan.trials + repeats:
            slot.turn_to(plan)
            is_free = slot.server is not None or self.busy_gpu.wait_for(gpus)
            if not is_free and len(trials) >= plan.trials:
                break  # A repeat would be disturbed too.
            if (
                trials and not undisturbed and starts_cold
            ):  # `prepare` comes from the first trial that counts.
                shutil.rmtree(context.compile_cache, ignore_errors=True)
            log = self.logs / f"{file_name(plan.case.name)}.{len(trials) + 1}.log"
            failed_start = slot.start(plan, context, log.with_suffix(".server.log"), starts_cold)
            trial = failed_start or run_trial(plan, context, log, read_results, slot.server)
            trials.append(trial)
            if trial.disturbance or trial.status is not Status.OK:
                slot.close()  # The server may be stuck, or still at work on this trial's requests.
            if not trial.disturbance:
                undisturbed.append(trial)
                if trial.status is not Status.OK:
                    break
        counted = [index for index, trial in enumerate(trials) if not undisturbed or not trial.disturbance]
        return trials, [result for index in counted for result in from_files.get(index, ())]
