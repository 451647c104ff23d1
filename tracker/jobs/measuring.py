"""Measure one case: its data, then its trials, then its points."""

import hashlib
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker import reasons
from tracker.analysis.points import combine, summarise
from tracker.domain.plans import CasePlan
from tracker.domain.results import Result, Sample, Status, Trial
from tracker.measure import datasets, git, launch
from tracker.measure.gpus import Gpu
from tracker.measure.trial import run_trial
from tracker.measure.workspace import Workspace
from tracker.readers import detect
from tracker.readers.collect import Collected
from tracker.readers.directions import Directions
from tracker.readers.rows import NO_CASE, Options, Source


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    gpus: Sequence[Gpu]
    data: Mapping[str, Path]
    logs: Path

    def measure(self, plan: CasePlan) -> tuple[list[Result], list[Trial]]:
        """The case's result, then one for each benchmark in its result file.

        The first trial that does not end well decides, and no more are run.
        """
        try:
            log = self.logs / "data.log"
            data = datasets.folder_for(plan.data, self.data, self.workspace, log) if plan.data else None
        except datasets.DataError as error:
            return [Result(plan.case, Status.FAILED, reasons.say("data_failed", text=error))], []
        beside = plan.suite_file.parent
        folder = self.workspace.checkout or (plan.command and git.work_tree_of(beside)) or beside
        trials: list[Trial] = []
        inner: list[Result] = []

        def read_results(path: Path) -> list[Sample]:
            found = _read_results(plan, path)
            inner.extend(found)
            return [Sample(f"{r.case.name} {p.metric.name}", p.value) for r in found for p in r.points]

        with tempfile.TemporaryDirectory(prefix="tracker-", ignore_cleanup_errors=True) as compile_cache:
            setting = launch.Setting(self.workspace, folder, self.gpus, Path(compile_cache), data)
            while len(trials) < plan.trials and all(trial.status is Status.OK for trial in trials):
                log = self.logs / f"{file_name(plan.case.name)}.{len(trials) + 1}.log"
                trials.append(run_trial(plan, setting, log, read_results))
        result = summarise(plan.case, (source.metric for source in plan.metrics), trials)
        results = combine([result, *inner]) if result.status is Status.OK else [result]
        details = {**result.details, **plan.rules.as_details(), "workload": _workload_hash(plan)}
        return [replace(each, details=details) for each in results], trials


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
