"""This machine, or its cluster, as it runs cases."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.domain.plans import CasePlan
from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Result
from tracker.measure import needs, software
from tracker.measure.case import CaseRunner
from tracker.measure.gpu.waiting import BusyGpuPolicy
from tracker.measure.host import Host
from tracker.measure.launchers.base import Launcher
from tracker.measure.machine import Machine
from tracker.measure.revisions.workspace import Workspace


@dataclass(frozen=True)
class Rig:
    launcher: Launcher
    machine: Machine
    data: Mapping[str, Path]  # the data sets' folders
    busy_gpu_policy: Callable[[], BusyGpuPolicy]  # A new one has the whole of its wait left.
    read_results: Callable[[CasePlan, Path], list[Result]]
    stored_names: Callable[[], Container[str]]
    between_cases: Callable[[], None]  # does what cannot wait until a night is over
    host: Host

    def lacking(self, plan: CasePlan) -> Reason | None:
        """Why no revision could run the case here, if so."""
        return needs.lacking_hardware(plan, self.machine) or needs.lacking_data(plan, self.data)

    def why_not(self, plan: CasePlan, found: software.Software, workspace: Workspace) -> Reason | None:
        """Why this workspace cannot run the case here, if so."""
        return needs.why_not(plan, self.machine, found, workspace.env) or self.lacking(plan)

    def probe(
        self, workspace: Workspace, plans: Sequence[CasePlan], tries_gpus: bool = True
    ) -> software.Software:
        return software.probe(
            workspace.python,
            workspace.env,
            plans,
            import_torch=tries_gpus and bool(self.machine.own_gpus),
            checkout=workspace.checkout,
        )

    def case_runner(
        self,
        workspace: Workspace,
        logs: Path,
        unable: Container[Case] = (),
        busy_gpu: BusyGpuPolicy | None = None,
    ) -> CaseRunner:
        policy = busy_gpu or self.busy_gpu_policy()
        return CaseRunner(
            self.launcher,
            workspace,
            logs,
            self.read_results,
            self.data,
            policy,
            unable,
            self.stored_names,
            self.host,
        )
