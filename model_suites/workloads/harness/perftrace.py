"""Record what a few steps do, for the tracker to count and to explain. `perftrial` calls this.

It only records. The tracker reads the traces, so that the process under test stays short.
"""

from __future__ import annotations

import json
import linecache
import os
import sys
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import torch

STEP, LINE = "perftrial.step", "perftrial.line "  # the names of the ranges in a trace
MOST_LINES = 50_000  # A long loop in Python would otherwise fill the memory with ranges.
SWITCHES = (
    "CUDA_LAUNCH_BLOCKING",
    "PYTORCH_ALLOC_CONF",
    "PYTORCH_CUDA_ALLOC_CONF",  # the older name, which torch still reads
    "PYTORCH_NO_CUDA_MEMORY_CACHING",
)

Line = tuple[str, int, str]  # a file, a line's number and its function


def marked(step: Callable[..., Any]) -> Callable[..., Any]:
    """The step, inside a range that tells it from fetching its batch."""

    def run(*batch: Any) -> Any:
        with torch.profiler.record_function(STEP):
            return step(*batch)

    return run


@contextmanager
def traced(path: Path, device: torch.device, with_memory: bool = False) -> Iterator[None]:
    """This is the profiler under `torch.profiler`, which would spend seconds importing the compiler."""
    with torch.autograd.profiler.profile(
        use_device="cuda" if device.type == "cuda" else None,
        use_kineto=True,
        record_shapes=True,
        profile_memory=with_memory,
    ) as profile:
        yield
    profile.export_chrome_trace(str(path))


def compiler_counts() -> dict[str, int]:
    """Since the process began, and not in one step."""
    utils = sys.modules.get("torch._dynamo.utils")
    frames = getattr(sys.modules.get("torch._dynamo.convert_frame"), "FRAME_COMPILE_COUNTER", {})
    return {
        "graph_breaks": sum(utils.counters["graph_break"].values()) if utils else 0,
        "recompilations": sum(times - 1 for times in frames.values() if times),
    }


def write_times(folder: Path, device: torch.device, run: Callable[[], list[float]], steps: int) -> None:
    """Write a trace, and each operator's own milliseconds in a step."""
    kinds = torch.profiler.ProfilerActivity
    activities = [kinds.CPU, kinds.CUDA] if device.type == "cuda" else [kinds.CPU]
    with torch.profiler.profile(activities=activities) as profile:
        seconds, waited = run()
    profile.export_chrome_trace(str(folder / "trace.json.gz"))
    host, launched, kernels = Counter[str](), Counter[str](), Counter[str]()
    for event in profile.key_averages():
        if event.device_type.name == "CPU":
            host[event.key] += event.self_cpu_time_total
            if not event.key.startswith("cuda"):
                launched[event.key] += event.self_device_time_total
        elif not event.is_user_annotation:
            kernels[event.key.removeprefix("void ")[:120]] += event.self_device_time_total
    # An operator's name says more than its kernel's, but a CUDA graph replays kernels with no operator.
    on_device = launched if launched.total() > 0.8 * kernels.total() else kernels
    times = {
        key: {name: us / 1000 / steps for name, us in each.items() if us}
        for key, each in (("device_ms", on_device), ("host_ms", host))
    }
    step_ms = 1000 * seconds / steps
    figures = {"step_ms": step_ms, "input_ms": waited * step_ms, **times}
    (folder / "operators.json").write_text(json.dumps(figures))


def write_lines(folder: Path, device: torch.device, run: Callable[[], object]) -> None:
    """Write a trace with a range for each line of Python, and what the trace itself cannot hold."""
    lines = _Lines()
    held = [[address, size, lines.numbered(stack)] for address, size, stack in _held_blocks(device)]
    compiled = [[kind, why, lines.numbered(stack)] for kind, why, stack in _compiler_events()]
    with traced(folder / "lines.json", device, with_memory=True):
        sys.settrace(lines.on_call)
        try:
            run()
        finally:
            sys.settrace(None)
    context = {
        "lines": [[*line, linecache.getline(line[0], line[1]).strip()] for line in lines.numbers],
        "held": held,
        "compiler": compiled,
        "settings": _settings() | {"activation checkpointing": lines.has_checkpointed},
    }
    (folder / "context.json").write_text(json.dumps(context))


class _Lines:
    """The profiler knows only where a function begins, so this opens a range for every line that runs."""

    def __init__(self) -> None:
        self.numbers: dict[Line, int] = {}
        self.left = MOST_LINES
        self.has_checkpointed = False
        self.torch_folder = str(Path(torch.__file__).parent) + os.sep
        caches = filter(None, map(os.environ.get, ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")))
        self.skipped = ("<", self.torch_folder, str(Path(__file__).parent) + os.sep, *caches)
        self.standard_library = sysconfig.get_path("stdlib")

    def is_of_interest(self, file: str) -> bool:
        is_standard = file.startswith(self.standard_library) and "-packages" not in file
        return not is_standard and not file.startswith(self.skipped)

    def numbered(self, stack: list[Line]) -> list[int]:
        kept = (line for line in stack if self.is_of_interest(line[0]))
        return [self.numbers.setdefault(line, len(self.numbers)) for line in kept]

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        ranges: list[torch.Tensor] = []
        if code.co_name == "checkpoint" and code.co_filename.startswith(self.torch_folder):
            self.has_checkpointed = True
        if self.left <= 0 or not self.is_of_interest(code.co_filename):
            return None
        function = getattr(code, "co_qualname", code.co_name)

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if ranges and (event == "return" or (event == "line" and self.left > 0)):
                torch._C._autograd._record_function_with_args_exit(ranges.pop())
            if event == "line" and self.left > 0:
                self.left -= 1
                line = code.co_filename, frame.f_lineno or code.co_firstlineno, function
                number = self.numbers.setdefault(line, len(self.numbers))
                ranges.append(torch._C._autograd._record_function_with_args_enter(f"{LINE}{number}"))
            return on_line

        return on_line


def _held_blocks(device: torch.device) -> Iterator[tuple[int, int, list[Line]]]:
    """The GPU's tensors that are alive now, each with the stack that made it, outermost first."""
    for segment in torch.cuda.memory_snapshot() if device.type == "cuda" else ():
        for block in segment["blocks"]:
            if block["state"] == "active_allocated":
                frames = reversed(block.get("frames", []))
                yield block["address"], block["size"], [(f["filename"], f["line"], f["name"]) for f in frames]


def _compiler_events() -> Iterator[tuple[str, str, list[Line]]]:
    if (utils := sys.modules.get("torch._dynamo.utils")) is None:
        return
    for each in utils.graph_break_reasons:
        yield "graph_breaks", each.reason, [(f.filename, f.lineno, f.name) for f in each.user_stack]
    for each in utils.get_compilation_metrics():
        if each.cache_size and each.co_filename:
            line = each.co_filename, each.co_firstlineno, each.co_name
            yield "recompilations", each.recompile_reason or "", [line]


def _settings() -> dict[str, object]:
    """The switches of the whole process that change a step's speed."""
    backends: Any = torch.backends
    return {
        "deterministic algorithms": torch.are_deterministic_algorithms_enabled(),
        "anomaly detection": torch.is_anomaly_enabled(),
        "torch.get_num_threads()": torch.get_num_threads(),
        "cudnn.enabled": backends.cudnn.enabled,
        "cudnn.benchmark": backends.cudnn.benchmark,
        "cudnn.deterministic": backends.cudnn.deterministic,
        **{name: os.environ.get(name, "unset") for name in SWITCHES},
    }
