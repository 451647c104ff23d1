"""What is seen of a running trial from outside: its memory, its power, and what disturbs it."""

from collections.abc import Sequence

from tracker.domain import units
from tracker.domain.plans import CasePlan
from tracker.measure import protocol
from tracker.measure.cpu import CpuWatch
from tracker.measure.gpu.devices import Gpu, GpuWatch
from tracker.measure.gpu.disturbance import Conditions
from tracker.measure.gpu.energy import EnergyWatch
from tracker.measure.server import Server

GPU_IN_USE_MIB = 32  # any CUDA context takes more


class TrialWatch:
    """It is made just before the launch. The case's server counts as a part of the trial."""

    def __init__(self, plan: CasePlan, gpus: Sequence[Gpu], server: Server | None, is_local: bool) -> None:
        self.plan, self.server, self.cpu = plan, server, CpuWatch(is_local)
        asked_for = gpus if plan.gpus else ()
        if server:
            self.gpu_memory = GpuWatch(gpus, server.idle_mib)
            self.conditions = Conditions(asked_for, None, server.strangers)
        else:
            self.gpu_memory, self.conditions = GpuWatch(gpus), Conditions(asked_for, plan.processes)
        self.energy = EnergyWatch(gpus if plan.metric("step_energy") else ())
        self.server_rss_mib = server.rss_mib() if server else 0

    def poll(self) -> None:
        self.gpu_memory.poll()
        self.conditions.poll()
        self.energy.poll()
        self.cpu.poll()
        if self.server:
            self.server_rss_mib = max(self.server_rss_mib, self.server.rss_mib())

    def memory(self, output: protocol.Output, rss_mib: float | None) -> tuple[str, float | None]:
        """Its kind and its peak. Agents on other nodes report the GPU's, and perftrial reports the RSS."""
        plan, watch = self.plan, self.gpu_memory
        peak = output.peaks.get("gpu", watch.peak_mib(output.counting_at, output.counted_at, output.left_mib))
        if plan.topology:
            on_gpu = plan.topology.on_gpu
        else:
            was_lost = bool(watch.error and watch.idle)  # NVML could read the memory, and then failed.
            on_gpu = "gpu" in plan.needs.machine or was_lost or (peak or 0) >= GPU_IN_USE_MIB
        if on_gpu:
            return "gpu", peak
        return "rss", self.server_rss_mib if self.server else output.peaks.get("rss", rss_mib)

    def step_joules(self, output: protocol.Output) -> float | None:
        """The power of all the GPUs during the timed steps, times a step's mean latency."""
        plan, latency = self.plan, self.plan.metric("latency")
        watts = self.energy.watts(*output.timed_stretch())
        if len(output.watts) == (plan.topology.nodes if plan.topology else 1):
            watts = sum(output.watts)
        step_time = output.readings.mean("latency")
        unit = latency.unit if latency else "ms"
        if not watts or not step_time or units.kind(unit) != "time":
            return None
        return watts * units.convert(step_time, unit, "s")
