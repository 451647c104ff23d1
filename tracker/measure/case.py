"""Measure one case: its data, then its trials, then its points."""

import shutil
from collections.abc import Callable, Container, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.outputs import DIGEST
from tracker.domain.plans import CasePlan
from tracker.domain.results import Case, Result, Sample, Status, Trial
from tracker.measure import datasets, launch, limits, points
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.host import Host
from tracker.measure.imports import ImportWatch
from tracker.measure.launchers.base import Launcher
from tracker.measure.process.secrets import Secrets
from tracker.measure.revisions import git
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.server import ServerSlot
from tracker.measure.trial import run_trial
from tracker.measure.workload_hash import workload_hash
from tracker.text.sanitise import file_name

Launched = tuple[Trial, list[Result]]  # a trial, and the benchmarks in its result file


@dataclass(frozen=True)
class _Turn:
    """One trial that is due."""

    plan: CasePlan
    context: launch.TrialContext
    slot: ServerSlot
    warm_up: list[CasePlan]  # what its server serves before it in a whole night
    log: Path
    starts_cold: bool  # Its case began with an empty compile cache.


@dataclass(frozen=True)
class CaseRunner:
    """Runs the cases of one revision."""

    launcher: Launcher
    workspace: Workspace
    logs: Path
    read_results: Callable[[CasePlan, Path], list[Result]]  # the benchmarks in a case's result file
    data: Mapping[str, Path] = field(default_factory=dict)
    busy_gpu: BusyGpuPolicy = field(default_factory=BusyGpuPolicy)
    unable: Container[Case] = ()  # the cases that this revision cannot run here
    stored_names: Callable[[], Container[str]] = frozenset  # of the cases that have results
    host: Host = field(default_factory=Host)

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
            data = self._data_of(plan)
        except datasets.DataError as error:
            return [plan.unmeasured(Status.FAILED, reasons.say("data_failed", text=error))], []
        if not (self._working_folder(plan) / plan.folder).is_dir():
            return [plan.unmeasured(Status.FAILED, reasons.say("no_folder", text=plan.folder))], []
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
            launched = self._trials(plan, context, slot or own_slot, starts_cold=compile_cache is None)
        counted = [each for each in launched if not each[0].disturbance] or launched
        results = _results(plan, counted)
        if plan.server and plan.trials > 1 and results[0].status is Status.OK:
            results = points.with_first_trial(results, _results(plan, counted[:1]))
        return self.host.signed(results), [trial for trial, _ in launched]

    def _data_of(self, plan: CasePlan) -> Path | None:
        log = self.logs / "data.log"
        return datasets.folder_for(plan.data, self.data, self.workspace, log) if plan.data else None

    def _working_folder(self, plan: CasePlan) -> Path:
        checkout, suite_folder = self.workspace.checkout, plan.suite_file.parent
        if checkout and not self.workspace.holds_only_suites:
            return checkout
        return (git.work_tree_of(suite_folder) if plan.command else None) or suite_folder

    def _trials(
        self, plan: CasePlan, context: launch.TrialContext, slot: ServerSlot, starts_cold: bool
    ) -> list[Launched]:
        launched: list[Launched] = []
        undisturbed = 0
        gpus = launch.gpus_of(plan, self.launcher.machine.own_gpus) if plan.gpus else ()
        repeats = 0 if context.resumable else self.busy_gpu.repeats
        while undisturbed < plan.trials and len(launched) < plan.trials + repeats:
            earlier = [each for each in plan.warmed_by if each.case not in self.unable]
            warm_up = [each for each in earlier for _ in range(each.trials)] + [plan] * undisturbed
            slot.turn_to(plan, warm_up)
            is_free = slot.server is not None or self.busy_gpu.wait_for(gpus)
            if not is_free and len(launched) >= plan.trials:
                break  # A repeat would be disturbed too.
            if launched and not undisturbed and starts_cold:  # `prepare` is of the first trial that counts.
                shutil.rmtree(context.compile_cache, ignore_errors=True)
            log = self.logs / f"{file_name(plan.case.name)}.{len(launched) + 1}.log"
            trial, found = self._watched_trial(_Turn(plan, context, slot, warm_up, log, starts_cold))
            launched.append((trial, found))
            if trial.disturbance or trial.status is not Status.OK:
                slot.close()  # The server may be stuck, or still at work on this trial's requests.
            if not trial.disturbance:
                undisturbed += 1
                if trial.status is not Status.OK:
                    slot.failed.add(plan.case)
                    break
        return launched

    def _watched_trial(self, turn: _Turn) -> Launched:
        """Someone else may have opened a forbidden module, so a trial is refused only the second time."""
        for _ in range(2):
            with closing(ImportWatch(self.workspace)) as watch:
                failed_start = self._warm_server(turn)
                trial, found = (failed_start, []) if failed_start else self._trial(turn)
                if (module := watch.opened()) is None:
                    return trial, found
            turn.slot.close()
        return Trial(Status.FAILED, reasons.say("stray_import", text=module), log=str(turn.log)), []

    def _warm_server(self, turn: _Turn) -> Trial | None:
        """Have the server serve all that comes before this trial in a whole night. Returns a failed start."""
        slot, server_log = turn.slot, turn.log.with_suffix(".server.log")
        while turn.plan.server:
            if failed_start := slot.start(turn.plan, turn.context, server_log, turn.starts_cold):
                return failed_start
            if (earlier := slot.next_of(turn.warm_up)) is None:
                break
            try:
                context = replace(turn.context, data=self._data_of(earlier), profile=None)
                log = turn.log.with_suffix(".warm-up.log")
                status = self._trial(replace(turn, plan=earlier, context=context, log=log))[0].status
            except datasets.DataError:
                status = Status.FAILED
            if status is not Status.OK:
                slot.close()
                slot.failed.add(earlier.case)
        return None

    def _trial(self, turn: _Turn) -> Launched:
        plan, slot = turn.plan, turn.slot
        found: list[Result] = []

        def read_results(path: Path, secrets: Secrets) -> list[Sample]:
            results = limits.gated(plan, self.read_results(plan, path))
            found[:] = [self._masked(plan, each, secrets) for each in results]
            return [Sample(f"{r.case.name} {p.metric.name}", p.value) for r in found for p in r.points]

        slot.served.append(plan.case)
        return run_trial(plan, turn.context, turn.log, read_results, slot.server), found

    def _masked(self, plan: CasePlan, result: Result, secrets: Secrets) -> Result:
        """A tool may name a benchmark by its command line. A series that exists keeps its name."""
        case, reason = result.case, result.reason
        if (name := secrets.mask_name(case.name)) != case.name and case.name not in self.stored_names():
            params = {
                key: secrets.mask(value) if isinstance(value, str) else value
                for key, value in case.params.items()
            }
            case = replace(case, name=name, params={**params, **plan.case.params})
        if (masked := secrets.mask(str(reason))) != str(reason):
            reason = reasons.quote(masked)
        return replace(result, case=case, reason=reason)


def _results(plan: CasePlan, launched: list[Launched]) -> list[Result]:
    own = points.summarise(plan.case, plan.metrics, [trial for trial, _ in launched])
    results = [own]
    if own.status is Status.OK:
        combined = points.combine([own, *(result for _, found in launched for result in found)])
        results = [replace(each, reason=each.reason or own.reason) for each in combined]
    results[0] = replace(results[0], counts=own.counts, curves=own.curves)
    details = {**own.details, **plan.details, "workload": workload_hash(plan)}
    results = [replace(each, disturbance=own.disturbance, rules=plan.rules) for each in results]
    shared = {key: value for key, value in details.items() if key != DIGEST}
    return [replace(each, details=shared if each.case.parent else details) for each in results]
