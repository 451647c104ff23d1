"""Measure one case: its data, then its trials, then its points."""

import hashlib
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Sample, Status, Trial
from tracker.measure import datasets, launch, limits
from tracker.measure.gpu import disturbance
from tracker.measure.gpu.devices import Gpu
from tracker.measure.launchers.slurm import Slurm, scratch_folder
from tracker.measure.machine import Machine
from tracker.measure.points import combine, summarise
from tracker.measure.revisions import git
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.trial import run_trial
from tracker.readers import detect
from tracker.readers.collect import Collected
from tracker.readers.directions import Directions
from tracker.readers.rows import NO_CASE, Options, Source

FADE_S = 2  # the last trial's load takes a moment to fade from NVML


@dataclass
class Patience:
    """With a busy GPU. The wait is for a whole run, so that one stray process cannot cost a night."""

    wait_s: float = 0
    repeats: int = 0
    shared_gpu: bool = False
    progress: Progress = field(default_factory=Progress)

    @classmethod
    def of(cls, settings: Settings, progress: Progress) -> "Patience":
        return cls(settings.busy_wait_s, settings.disturbed_repeats, settings.shared_gpu, progress)

    def wait_for(self, gpus: Sequence[Gpu]) -> bool:
        """Whether they are free in the end."""
        if self.shared_gpu or _is_free(gpus, min(FADE_S, self.wait_s)):
            return True
        if self.wait_s:
            self.progress.note(f"The GPU is busy; waiting for up to {self.wait_s:.0f} s.")
        start = time.monotonic()
        is_free = _is_free(gpus, self.wait_s)
        self.wait_s = max(0, self.wait_s - (time.monotonic() - start))
        return is_free


def _is_free(gpus: Sequence[Gpu], within_s: float) -> bool:
    deadline = time.monotonic() + within_s
    while (busy := disturbance.is_busy(gpus)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return not busy


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    gpus: Sequence[Gpu]
    data: Mapping[str, Path]
    logs: Path
    patience: Patience = field(default_factory=Patience)
    slurm: Slurm | None = None

    @classmethod
    def on(
        cls, here: Machine, workspace: Workspace, logs: Path, settings: Settings, patience: Patience
    ) -> "Bench":
        return cls(workspace, here.own_gpus, settings.data, logs, patience, here.slurm)

    def measure(
        self,
        plan: CasePlan,
        compile_cache: Path | None = None,
        stretch: launch.Stretch | None = None,
        profile: Path | None = None,
    ) -> tuple[list[Result], list[Trial]]:
        """The case's result, then one for each benchmark in its result file.

        The first trial that does not end well decides, and no more are run. Without a `compile_cache`
        the trials share a new one.
        """
        try:
            log = self.logs / "data.log"
            data = datasets.folder_for(plan.data, self.data, self.workspace, log) if plan.data else None
        except datasets.DataError as error:
            return [Result(plan.case, Status.FAILED, reasons.say("data_failed", text=error))], []
        beside = plan.suite_file.parent
        folder = self.workspace.checkout or (plan.command and git.work_tree_of(beside)) or beside
        with scratch_folder(self.slurm) as fresh:
            cache, shared = compile_cache or Path(fresh), self.patience.shared_gpu
            setting = launch.Setting(
                self.workspace, folder, self.gpus, cache, data, stretch, profile, shared, self.slurm
            )
            trials, inner = self._trials(plan, setting, starts_cold=compile_cache is None)
        result = summarise(plan.case, (source.metric for source in plan.metrics), trials)
        results = [result]
        if result.status is Status.OK:
            results = [replace(r, reason=r.reason or result.reason) for r in combine([result, *inner])]
        details = {**result.details, **plan.rules.as_details(), "workload": _workload_hash(plan)}
        return [replace(each, details=details) for each in results], trials

    def _trials(
        self, plan: CasePlan, setting: launch.Setting, starts_cold: bool
    ) -> tuple[list[Trial], list[Result]]:
        """Every trial, and what is in the result files of those that count."""
        trials: list[Trial] = []
        clean: list[Trial] = []
        inner: dict[int, list[Result]] = {}

        def read_results(path: Path) -> list[Sample]:
            found = inner[len(trials)] = limits.gated(plan, _read_results(plan, path))
            return [Sample(f"{r.case.name} {p.metric.name}", p.value) for r in found for p in r.points]

        gpus = launch.gpus_of(plan, self.gpus) if plan.gpus else ()
        repeats = 0 if setting.stretch else self.patience.repeats
        while len(clean) < plan.trials and len(trials) < plan.trials + repeats:
            if not self.patience.wait_for(gpus) and len(trials) >= plan.trials:
                break  # a repeat would be disturbed too
            if trials and not clean and starts_cold:  # `prepare` comes from the first trial that counts
                shutil.rmtree(setting.compile_cache, ignore_errors=True)
            log = self.logs / f"{file_name(plan.case.name)}.{len(trials) + 1}.log"
            trials.append(trial := run_trial(plan, setting, log, read_results))
            if "disturbed" not in trial.details:
                clean.append(trial)
                if trial.status is not Status.OK:
                    break
        counted = [n for n, trial in enumerate(trials) if not clean or "disturbed" not in trial.details]
        return trials, [result for n in counted for result in inner.get(n, ())]


def _read_results(plan: CasePlan, path: Path) -> list[Result]:
    """A benchmark that the file names becomes a case of its own, `CASE/NAME`."""
    source = Source(path.name, Options())
    rows = detect.read_file(source, path)
    directions = Directions({name.lower(): better for name, better in plan.directions.items()}, in_suite=True)
    return [
        replace(
            result, case=plan.case if name == NO_CASE else replace(plan.case, name=f"{plan.case.name}/{name}")
        )
        for result in Collected(source, rows, directions).results()
        for name in [result.case.name]
    ]


def file_name(name: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9_+-]", "_", name)[:120]
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _workload_hash(plan: CasePlan) -> str:
    """Covers the script and the neighbours it imports, so a report can say that the benchmark changed."""
    digest = hashlib.sha256(repr((plan.command, dict(plan.env))).encode())
    files = [plan.workload] if plan.workload else []
    for path in files:
        source = path.read_bytes()
        digest.update(source)
        for module in re.findall(rb"^\s*(?:from|import) (\w+)", source, re.MULTILINE):
            neighbour = path.with_name(f"{module.decode()}.py")
            if neighbour.is_file() and neighbour not in files:
                files.append(neighbour)
    return digest.hexdigest()[:12]
