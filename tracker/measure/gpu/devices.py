"""The GPUs as NVML sees them."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pynvml

MIB = 1 << 20


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    total_mib: float
    handle: Any = field(compare=False, repr=False)

    def used_mib(self) -> float:
        return float(pynvml.nvmlDeviceGetMemoryInfo(self.handle).used / MIB)


def visible_gpus() -> tuple[Gpu, ...]:
    """The GPUs that CUDA_VISIBLE_DEVICES allows. An index there is read as nvidia-smi numbers them."""
    try:
        pynvml.nvmlInit()
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError:
        return ()
    by_index = {}
    for index in range(count):
        with contextlib.suppress(pynvml.NVMLError):  # a GPU that fell off the bus
            handle = pynvml.nvmlDeviceGetHandleByIndex(index)
            uuid, name = pynvml.nvmlDeviceGetUUID(handle), pynvml.nvmlDeviceGetName(handle)
            by_index[str(index)] = Gpu(uuid, name, pynvml.nvmlDeviceGetMemoryInfo(handle).total / MIB, handle)
    if "CUDA_VISIBLE_DEVICES" not in os.environ:
        return tuple(by_index.values())
    chosen = []
    for word in map(str.strip, os.environ["CUDA_VISIBLE_DEVICES"].split(",")):
        by_uuid = (gpu for gpu in by_index.values() if word and gpu.uuid.startswith(word))
        if (gpu := by_index.get(word) or next(by_uuid, None)) is None:
            break  # as CUDA does
        chosen.append(gpu)
    return tuple(dict.fromkeys(chosen))


def driver_version() -> str | None:
    try:
        return str(pynvml.nvmlSystemGetDriverVersion())
    except pynvml.NVMLError:
        return None


class GpuWatch:
    """The peak of memory in use above the idle level.

    This reads whole devices: inside a container NVML's process ids are the host's, and its figure for
    a process may be absent.
    """

    def __init__(self, gpus: Sequence[Gpu]) -> None:
        self.gpus = gpus
        self.idle: dict[str, float] = {}
        self.peak: dict[str, float] = {}
        self.error: str | None = None
        self.poll()

    def poll(self) -> None:
        try:
            for gpu in self.gpus:
                used = gpu.used_mib()
                self.idle.setdefault(gpu.uuid, used)
                self.peak[gpu.uuid] = max(used, self.peak.get(gpu.uuid, 0))
        except pynvml.NVMLError as error:
            self.error = str(error)

    def peak_mib(self) -> float | None:
        """The fullest GPU's peak. It is None if NVML ever failed, since the peak may have passed unseen."""
        if self.error or not self.gpus:
            return None
        return max(self.peak[uuid] - idle for uuid, idle in self.idle.items())

    def details(self) -> dict[str, str]:
        if self.error:
            return {"nvml_error": self.error}
        return {"idle_mib": f"{max(self.idle.values()):.0f}", "nvml_memory": "v1"} if self.idle else {}
