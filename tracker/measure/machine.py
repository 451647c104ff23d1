"""The hardware on which trials run."""

import os
import platform
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tracker.domain.results import Testbed
from tracker.measure.gpu.devices import Gpu, driver_version, find_gpus


@dataclass(frozen=True)
class Machine:
    gpus: tuple[Gpu, ...]
    cpu: str
    cores: int
    driver: str | None
    kernel: str = field(default_factory=platform.release)
    name: str = field(default_factory=platform.node)
    why_no_gpu: str = ""
    should_have_gpus: bool = False  # Its driver is broken, or it had GPUs on an earlier night.
    is_remote: bool = False  # It is one node of a cluster, and a case may ask for several.

    @property
    def own_gpus(self) -> tuple[Gpu, ...]:
        """The GPUs that this process can watch."""
        return () if self.is_remote else self.gpus

    def testbed(self, name: str | None) -> Testbed:
        gpus = [f"{count}× {model}" for model, count in sorted(Counter(g.name for g in self.gpus).items())]
        return Testbed(testbed_name(name, self.name), ", ".join([*gpus, self.cpu]))

    def environment(self) -> dict[str, str]:
        facts = {"cores": str(self.cores), "kernel": self.kernel}
        if self.gpus:
            facts["driver"] = self.driver or "unknown"
        if sizes := [gpu.total_mib for gpu in self.gpus if gpu.total_mib]:
            facts["gpu_mib"] = f"{min(sizes):.0f}"
        return facts


def testbed_name(chosen: str | None, host: str) -> str:
    return chosen or host or "localhost"


def this_machine() -> Machine:
    found = find_gpus()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    driver = driver_version() if found.gpus else None
    return Machine(
        found.gpus, _cpu_model(), cores, driver, why_no_gpu=found.why_none, should_have_gpus=found.is_broken
    )


def _cpu_model() -> str:
    info = Path("/proc/cpuinfo")
    match = re.search(r"^model name\s*:(.+)$", info.read_text(), re.MULTILINE) if info.exists() else None
    return " ".join(match[1].split()) if match else platform.machine()
