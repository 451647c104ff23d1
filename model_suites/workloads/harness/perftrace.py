"""Record what a few steps do, for the tracker to count and to explain.

It only records. The tracker reads the traces, so that the process under test stays short. `perfattach` keeps
its contexts open while a script takes steps, and `perftrial` takes the steps itself. Users have copies of
`perftrial`, so what a released one calls here must stay.
"""

from __future__ import annotations

import json
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import torch

STEP, LINE, MODULE = "perftrial.step", "perftrial.line ", "perftrial.module "  # the ranges in a trace
UNCOMPILED = "uncompiled."  # begins the names of the files that were recorded without the compiler
# In one step. A long loop in Python would otherwise fill the memory with ranges.
MOST_RANGES, MOST_OF_ONE_LINE = 100_000, 2_000
SWITCHES = (
    "CUDA_LAUNCH_BLOCKING",
    "PYTORCH_ALLOC_CONF",
    "PYTORCH_CUDA_ALLOC_CONF",  # the older name, which torch still reads
    "PYTORCH_NO_CUDA_MEMORY_CACHING",
)

Line = tuple[str, int, str]  # a file, a line's number and its function

_CALL_TO_CUDA = re.compile(r"cu(da)?[A-Z]")
_MODULE_CALL = torch.nn.Module._call_impl.__code__
_enter_range = torch._C._autograd._record_function_with_args_enter
_exit_range: Callable[[Any], None] = torch._C._autograd._record_function_with_args_exit
# With None, the compiler leaves the functions that are called alone. It returns what was set before.
set_compiler: Callable[[Any], Any] = torch._C._dynamo.eval_frame.set_eval_frame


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


def can_leave_out_the_compiler() -> bool:
    """Compiled code has no lines. From torch 2.6 on, a few steps can be taken without it to see them."""
    utils = sys.modules.get("torch._dynamo.utils")
    return bool(utils and utils.counters["stats"]["unique_graphs"]) and hasattr(torch.compiler, "set_stance")


def hide_from_the_compiler(*functions: Callable[..., Any]) -> None:
    """Where compiled code falls back to Python, the compiler takes up every function that is called."""
    if compiler := sys.modules.get("torch._dynamo.eval_frame"):
        for function in functions:
            compiler.skip_code(function.__code__)


def write_times(folder: Path, device: torch.device, run: Callable[[], list[float]], steps: int) -> None:
    with operator_times(folder, device, steps) as figures:
        seconds, waited = run()
        figures.update(step_ms=1000 * seconds / steps, input_ms=1000 * waited * seconds / steps)


@contextmanager
def operator_times(folder: Path, device: torch.device, steps: int) -> Iterator[dict[str, float]]:
    """Write a trace, and each operator's own milliseconds in a step. Add `step_ms` and `input_ms`."""
    kinds = torch.profiler.ProfilerActivity
    activities = [kinds.CPU, kinds.CUDA] if device.type == "cuda" else [kinds.CPU]
    figures: dict[str, float] = {}
    with torch.profiler.profile(activities=activities) as profile:
        yield figures
    profile.export_chrome_trace(str(folder / "trace.json.gz"))
    on_device, host = own_times(profile.events())
    times = {
        key: {name: us / 1000 / steps for name, us in each.items() if us}
        for key, each in (("device_ms", on_device), ("host_ms", host))
    }
    (folder / "operators.json").write_text(json.dumps({**figures, **times}))


def own_times(events: Iterable[Any]) -> tuple[Counter[str], Counter[str]]:
    """Microseconds on the device, and on the host.

    An operator's name says more than its kernel's. But no operator launches the kernels that a CUDA graph
    replays, or those that a script has written in Triton. They go by their own names.
    """
    host, launched, kernels = Counter[str](), Counter[str](), Counter[str]()
    for event in events:
        if event.device_type.name == "CPU":
            # The name of a compiled graph holds a hash of its code, and two commits would never share one.
            name = "compiled graph" if event.key.startswith("## Call CompiledFxGraph") else event.key
            host[name] += event.self_cpu_time_total
            for kernel in () if _CALL_TO_CUDA.match(name) else event.kernels:
                launched[name] += kernel.duration
                kernels[kernel.name] -= kernel.duration
        elif not getattr(event, "is_user_annotation", "#" in event.key):  # It is new in torch 2.5.
            kernels[event.key] += event.time_range.elapsed_us()
    for name, left_us in kernels.items():
        if left_us > 0.01:  # Less is left by rounding.
            launched[name.removeprefix("void ")[:120]] += left_us
    return launched, host


def write_lines(folder: Path, device: torch.device, run: Callable[[], object], prefix: str = "") -> None:
    with traced_lines(folder, device, prefix):
        run()


@contextmanager
def traced_lines(folder: Path, device: torch.device, prefix: str = "") -> Iterator[Lines]:
    """Write a trace with a range for each line of Python, and what the trace itself cannot hold."""
    lines, own_tracer = Lines(), sys.gettrace()
    held = [[address, size, lines.numbered(stack)] for address, size, stack in _held_blocks(device)]
    compiled = [[kind, why, lines.numbered(stack)] for kind, why, stack in _compiler_events()]
    with traced(folder / f"{prefix}lines.json", device, with_memory=True):
        sys.settrace(lines.on_call)
        try:
            yield lines
        finally:
            sys.settrace(own_tracer)
    context = {
        "lines": [
            [str(Path(file).absolute()), number, function, linecache.getline(file, number).strip()]
            for file, number, function in lines.numbers
        ],
        "modules": list(lines.module_numbers),
        "held": held,
        "compiler": compiled,
        "settings": _settings() | {"activation checkpointing": lines.has_checkpointed},
    }
    (folder / f"{prefix}context.json").write_text(json.dumps(context))


class Lines:
    """The profiler knows only where a function begins, so this opens a range for every line that runs.

    It opens one for every call of a module too.
    """

    def __init__(self) -> None:
        self.numbers: dict[Line, int] = {}
        self.module_numbers: dict[tuple[str, str], int] = {}  # by a module's name and its class
        self.has_checkpointed = False
        self._module_names: dict[int, str] = {}  # by `id`, since a module need not be hashable
        self._ranges: dict[FrameType, object] = {}  # the open one of each frame, the outermost first
        self._runs, self._left = Counter[int](), MOST_RANGES
        self._interesting: dict[str, bool] = {}
        self._torch_folder = str(Path(torch.__file__).parent) + os.sep
        caches = filter(None, map(os.environ.get, ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")))
        self._skipped = ("<", self._torch_folder, str(Path(__file__).parent) + os.sep, *caches)
        self._standard_library = sysconfig.get_path("stdlib")
        self._begins_a_step = marked(print).__code__
        hide_from_the_compiler(Lines.on_call, Lines._on_line, Lines._on_module, Lines._open, Lines._close)

    def numbered(self, stack: list[Line]) -> list[int]:
        kept = (line for line in stack if self._is_of_interest(line[0]))
        return [self.numbers.setdefault(line, len(self.numbers)) for line in kept]

    @contextmanager
    def following_running_code(self) -> Iterator[None]:
        """For one step of a loop that began before the tracing did."""
        self._runs, self._left = Counter[int](), MOST_RANGES
        running = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        followed = [frame for frame in reversed(running) if self._is_of_interest(frame.f_code.co_filename)]
        for frame in followed:
            frame.f_trace = self._on_line(frame, "line", None)
        try:
            yield
        finally:
            for frame in reversed(list(self._ranges)):
                frame.f_trace = None
                self._close(frame)

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        compiler = set_compiler(None)
        try:
            return self._tracer_of(frame, frame.f_code)
        finally:
            set_compiler(compiler)

    def _tracer_of(self, frame: FrameType, code: CodeType) -> Any:
        if code is self._begins_a_step:
            self._runs, self._left = Counter[int](), MOST_RANGES
        elif code is _MODULE_CALL and self._left > 0:
            self._open(frame, f"{MODULE}{self._module_number(frame.f_locals['self'])}")
            return self._on_module
        elif code.co_name == "checkpoint" and code.co_filename.startswith(self._torch_folder):
            self.has_checkpointed = True
        return self._on_line if self._left > 0 and self._is_of_interest(code.co_filename) else None

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "return":
            self._close(frame)
        elif event == "line" and self._left > 0:
            code = frame.f_code
            function = getattr(code, "co_qualname", code.co_name)
            line = code.co_filename, frame.f_lineno or code.co_firstlineno, function
            number = self.numbers.setdefault(line, len(self.numbers))
            if (runs := self._runs.get(number, 0)) < MOST_OF_ONE_LINE:
                self._runs[number] = runs + 1
                self._close(frame)
                self._open(frame, f"{LINE}{number}")
        return self._on_line

    def _on_module(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "return":
            self._close(frame)
        return self._on_module

    def _open(self, frame: FrameType, name: str) -> None:
        self._left -= 1
        self._ranges[frame] = _enter_range(name)

    def _close(self, frame: FrameType) -> None:
        if frame in self._ranges:
            _exit_range(self._ranges.pop(frame))

    def _module_number(self, module: torch.nn.Module) -> int:
        """A module that has no name yet is an outermost one, and names all that it holds."""
        if id(module) not in self._module_names:
            for name, each in module.named_modules():
                self._module_names.setdefault(id(each), name)
        known_as = self._module_names[id(module)], type(module).__name__
        return self.module_numbers.setdefault(known_as, len(self.module_numbers))

    def _is_of_interest(self, file: str) -> bool:
        if file not in self._interesting:
            is_standard = file.startswith(self._standard_library) and "-packages" not in file
            self._interesting[file] = not is_standard and not file.startswith(self._skipped)
        return self._interesting[file]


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
        if getattr(each, "cache_size", 0) and each.co_filename:
            line = each.co_filename, each.co_firstlineno, each.co_name
            yield "recompilations", getattr(each, "recompile_reason", None) or "", [line]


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
