"""The GPUs as NVML sees them."""

import contextlib
import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pynvml

MIB = 1 << 20


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    total_mib: float | None  # None where NVML cannot read its memory
    handle: Any = field(compare=False, repr=False)
    number: int | None = None  # CUDA's, in the order of the PCI bus; None where that is not certain

    def used_mib(self) -> float:
        return float(pynvml.nvmlDeviceGetMemoryInfo(self.handle).used / MIB)


class Found(NamedTuple):
    gpus: tuple[Gpu, ...]
    why_none: str = ""
    is_broken: bool = False  # There is a driver, and it gives no GPU.


def visible_gpus() -> tuple[Gpu, ...]:
    return find_gpus().gpus


def find_gpus() -> Found:
    """The GPUs that CUDA_VISIBLE_DEVICES allows. An index there is read as nvidia-smi numbers them."""
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is not None and allowed.strip() in ("", "-1"):
        return Found((), "CUDA_VISIBLE_DEVICES hides them")
    try:
        pynvml.nvmlInit()
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError as error:
        return Found((), f"NVML: {error}", is_broken=error.value != pynvml.NVML_ERROR_LIBRARY_NOT_FOUND)
    by_index, trouble = {}, ""
    for index in range(count):
        try:
            by_index[str(index)] = _described(pynvml.nvmlDeviceGetHandleByIndex(index))
        except pynvml.NVMLError as error:  # It may have fallen off the bus.
            trouble = f"NVML: {error}"
    if not by_index:
        return Found((), trouble or "NVML lists none", is_broken=bool(trouble))
    if not trouble:  # CUDA may or may not count a GPU that NVML cannot open.
        by_index = _numbered(by_index)
    if allowed is None:
        return Found(tuple(by_index.values()))
    chosen = []
    for word in map(str.strip, allowed.split(",")):
        if (gpu := _named(word, by_index)) is None:
            break  # CUDA stops there too.
        chosen.append(gpu)
    if not chosen:
        return Found((), f"CUDA_VISIBLE_DEVICES={allowed} names none of them", is_broken=True)
    return Found(tuple(dict.fromkeys(chosen)))


def selecting(gpus: Sequence[Gpu]) -> dict[str, str]:
    """The variables that give a process just these GPUs, so that the GPUs used are the GPUs watched.

    Programs such as vLLM read only numbers there. Left alone, CUDA would number the fastest GPU first.
    """
    are_numbered = all(gpu.number is not None for gpu in gpus)
    names = (str(gpu.number) if are_numbered else gpu.uuid for gpu in gpus)
    return {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": ",".join(names)}


def _numbered(by_index: Mapping[str, Gpu]) -> dict[str, Gpu]:
    """In a container or a Slurm job, NVML and CUDA both count only the GPUs that were given to it."""
    if any(map(_is_sliced, by_index.values())):  # CUDA then counts slices, and leaves other GPUs out.
        return dict(by_index)
    try:
        on_the_bus = sorted(by_index.values(), key=_place_on_the_bus)
    except pynvml.NVMLError:
        return dict(by_index)
    return {index: replace(gpu, number=on_the_bus.index(gpu)) for index, gpu in by_index.items()}


def _place_on_the_bus(gpu: Gpu) -> tuple[int, int, int]:
    pci = pynvml.nvmlDeviceGetPciInfo(gpu.handle)
    return pci.domain, pci.bus, pci.device


def _is_sliced(gpu: Gpu) -> bool:
    try:
        current, _ = pynvml.nvmlDeviceGetMigMode(gpu.handle)
    except pynvml.NVMLError:  # Most GPUs have no MIG.
        return False
    return bool(current == pynvml.NVML_DEVICE_MIG_ENABLE)


def _named(word: str, by_index: Mapping[str, Gpu]) -> Gpu | None:
    if word.startswith("MIG-"):  # A slice of a GPU is not among the numbered devices.
        with contextlib.suppress(pynvml.NVMLError):
            return _described(pynvml.nvmlDeviceGetHandleByUUID(word))
    by_uuid = (gpu for gpu in by_index.values() if word and gpu.uuid.startswith(word))
    return by_index.get(word) or next(by_uuid, None)


def _described(handle: Any) -> Gpu:
    try:
        total_mib = pynvml.nvmlDeviceGetMemoryInfo(handle).total / MIB
    except pynvml.NVMLError:  # GB10 has no memory of its own, and MIG in a container may not be asked.
        total_mib = None
    return Gpu(pynvml.nvmlDeviceGetUUID(handle), pynvml.nvmlDeviceGetName(handle), total_mib, handle)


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

    def __init__(self, gpus: Sequence[Gpu], idle: Mapping[str, float] | None = None) -> None:
        """`idle` is an earlier watch's, if what has been started since is to count too."""
        self.gpus = gpus
        self.idle = dict(idle or {})
        self.peaks: list[tuple[float, float]] = []  # each new peak of the fullest GPU, with its Unix time
        self.error: str | None = None
        self.poll()

    def poll(self) -> None:
        try:
            for gpu in self.gpus:
                used = gpu.used_mib()
                above_idle = used - self.idle.setdefault(gpu.uuid, used)
                if not self.peaks or above_idle > self.peaks[-1][1]:
                    self.peaks.append((time.time(), above_idle))
        except pynvml.NVMLError as error:
            self.error = str(error)

    def peak_mib(
        self, counting_at: float = math.inf, counted_at: float = 0, left_mib: float = 0
    ) -> float | None:
        """The fullest GPU's peak. It is None if NVML ever failed, since the peak may have passed unseen.

        Peaks between the two times are those of counting. Later ones are lessened by what that left in use.
        """
        if self.error or not self.gpus:
            return None
        before = [peak for at, peak in self.peaks if at < counting_at]
        return max(before + [peak - left_mib for at, peak in self.peaks if at > max(counting_at, counted_at)])

    def details(self) -> dict[str, str]:
        if self.error:
            return {"nvml_error": self.error}
        return {"idle_mib": f"{max(self.idle.values()):.0f}", "nvml_memory": "v1"} if self.idle else {}
