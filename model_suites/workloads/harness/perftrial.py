"""Warm up, time and report a PyTorch step. This file needs only torch and may be copied anywhere.

    import perftrial

    trial = perftrial.start()
    model = Net().to(trial.device)
    trial.measure(step, batch_size=64)      # step() trains once and returns the loss

Under the tracker the figures go to a file for each rank. Run by hand, they are printed.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import json
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn

import torch
import torch.distributed as dist

PROTOCOL = 1
MIB = 1 << 20
FIRST_STEPS = 3  # They may compile, and are not timed.
MIN_SAMPLES = 5
COUNTED_STEPS = 2
PROFILED_STEPS = 20
SETTLED = 0.02  # warm-up ends once three blocks in a row agree this well


@dataclass(frozen=True)
class Timing:
    warmup_s: float = 5.0  # the longest wait for step time to settle, after the first steps
    measure_s: float = 8.0  # the longest time to measure for
    sample_s: float = 0.25  # one sample is a block of steps about this long
    precision: float = 0.005  # stop early once the median is known this well


class Schedule:
    """Says how many steps the next block has, when warm-up is over, and when enough has been timed."""

    def __init__(self, timing: Timing, is_brief: bool = False, tolerance: float = 0) -> None:
        """A brief one ends with the first block after warm-up. A search needs only a `tolerance`."""
        self.timing, self.is_brief, self.tolerance = timing, is_brief, tolerance
        self.steps, self.is_warm = 1, False
        self.times: list[float] = []  # a step's seconds in each block after warm-up
        self._warm_times: list[float] = []
        self._warm_s = 0.0

    def add(self, step_s: float) -> None:
        if self.is_warm:
            self.times.append(step_s)
            return
        warm = self._warm_times
        warm.append(step_s)
        self._warm_s += step_s * self.steps
        self.steps = max(1, min(100 * self.steps, round(self.timing.sample_s / step_s)))
        settled = len(warm) > 3 and max(warm[-3:]) <= (1 + SETTLED) * min(warm[-3:])
        self.is_warm = settled or (len(warm) > 1 and self._warm_s >= self.timing.warmup_s)

    def is_enough(self) -> bool:
        times = self.times
        if self.is_brief or len(times) < MIN_SAMPLES:
            return self.is_brief and bool(times)
        error = median_error(times)
        known = error < self.tolerance or (len(times) >= 2 * MIN_SAMPLES and error <= self.timing.precision)
        return known or sum(times) * self.steps >= self.timing.measure_s


@dataclass(frozen=True)
class Usage:
    """Of one kind of memory, in MiB."""

    now: float
    peak: float


class Records:
    """One rank's file of the workload protocol. With no path, nothing is written."""

    def __init__(self, path: Path | None, device: torch.device) -> None:
        self.path, self.device = path, device
        self._around_counting: tuple[dict[str, Usage], dict[str, Usage]] | None = None

    def write(self, **record: object) -> None:
        if self.path is not None:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"v": PROTOCOL, "at": time.time(), **record}) + "\n")

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        """What the block costs in memory is left out of the peaks, and an error in it is only noted."""
        before, device_mib = self._usage(), self._device_mib()
        self.write(type="counting")
        try:
            yield
        except Exception as error:  # The figures are in, and a finite supply of batches may have run out.
            self.write(type="note", name="not_counted", value=f"{type(error).__name__}: {error}")
        self._around_counting = before, self._usage()
        self.write(type="counted", gpu_mib=max(0, self._device_mib() - device_mib))

    def peaks(self) -> dict[str, float]:
        """A peak that came after counting is lessened by the memory that counting left in use."""
        peaks = {metric: usage.peak for metric, usage in self._usage().items()}
        if self._around_counting:
            for metric, peak in peaks.items():
                before, after = (usage[metric] for usage in self._around_counting)
                later = peak - max(0, after.now - before.now) if peak > after.peak else 0
                peaks[metric] = max(before.peak, later)
        return peaks

    def _usage(self) -> dict[str, Usage]:
        found = {}
        if self.device.type == "cuda":
            reserved = torch.cuda.memory_reserved(self.device), torch.cuda.max_memory_reserved(self.device)
            found["torch_memory"] = Usage(*(size / MIB for size in reserved))
        status = Path("/proc/self/status")
        kib = dict(re.findall(r"(VmRSS|VmHWM):\s*(\d+)", status.read_text() if status.exists() else ""))
        if len(kib) == 2:
            found["rss"] = Usage(int(kib["VmRSS"]) / 1024, int(kib["VmHWM"]) / 1024)
        return found

    def _device_mib(self) -> float:
        free, total = torch.cuda.mem_get_info(self.device) if self.device.type == "cuda" else (0, 0)
        return (total - free) / MIB


class NonFiniteLoss(ArithmeticError):
    def __init__(self, loss: float, step: int) -> None:
        super().__init__(f"the loss is {loss} at step {step}")


class Trial:
    """One launch of a case, as one rank sees it."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.params: dict[str, Any] = spec.get("params", {})
        self.data = Path(spec["data"]) if spec.get("data") else None
        self.port: int | None = spec.get("port")  # of the suite's server, on 127.0.0.1
        self.timing = Timing(**spec.get("timing", {}))
        self._tolerance: float = spec.get("tolerance", 0)
        self.rank = int(os.environ.get("RANK", 0))
        self.world_size = int(os.environ.get("WORLD_SIZE", 1))
        on_gpu = spec["device"] == "cuda" if spec.get("device") else torch.cuda.is_available()
        local_rank = int(os.environ.get("LOCAL_RANK", 0))
        self.device = torch.device("cuda", local_rank) if on_gpu else torch.device("cpu")
        self._launched_at: float = spec.get("launched_at", time.time())
        self._output = Path(spec["output"]) / f"rank{self.rank}.jsonl" if spec.get("output") else None
        # Of a long case: a folder that outlives this launch, and a file that appears when it should pause.
        self.checkpoint = Path(spec["checkpoint"]) if spec.get("checkpoint") else None
        self._stop = Path(spec["stop"]) if spec.get("stop") else None
        self._profile_to = Path(spec["profile"]) if spec.get("profile") else None
        self._should_count = bool(spec.get("counts") or self._profile_to)
        self._records = Records(self._output, self.device)
        self._write = self._records.write
        self._steps = 0
        self.loss_steps: int = spec.get("loss_steps") or 0  # The losses of so many steps are recorded.
        self._losses = 0  # that have been

    def measure(
        self,
        step: Callable[..., Any],
        batch_size: int | None = None,
        batches: Iterator[Any] | None = None,
        first_steps: int = FIRST_STEPS,
        count: bool = True,
    ) -> float:
        """Report `latency`, `prepare` and, given one rank's `batch_size`, `throughput`.

        With `batches`, each is passed to `step` and `input_wait` is reported too. If `step` returns a
        loss, one that is not finite fails the trial, and the suite may track them as the metric `loss`.
        `first_steps` may compile; they are not timed.
        Without `count` the step's work is not counted here, so that the script can time more first.
        Returns a step's median time in seconds.
        """
        self._write(type="begin")

        def block(steps: int, warmup: bool) -> float:
            seconds, waited = self.time_steps(step, steps, batches)
            self.report("latency", 1000 * seconds / steps, warmup)
            if batch_size:
                self.report("throughput", batch_size * self.world_size * steps / seconds, warmup)
            if batches is not None:
                self.report("input_wait", 100 * waited, warmup)
            return seconds / steps

        self.time_steps(step, self.most_of_ranks(first_steps), batches)
        schedule = Schedule(self.timing, self._profile_to is not None, self._tolerance)
        while not schedule.is_warm:
            schedule.add(block(schedule.steps, warmup=True))
        self.report("prepare", self.seconds_since_launch())
        while not schedule.is_enough():
            schedule.add(block(schedule.steps, warmup=False))
        self._write(type="end")
        if self.loss_steps and self.any_rank(0 < self._losses < self.loss_steps):
            self.time_steps(step, self.most_of_ranks(self.loss_steps - self._steps), batches)
        if count:
            self.count(step, batches)
        step_s = statistics.median(schedule.times)
        if self._output is None and self.rank == 0:
            rate = f", {batch_size * self.world_size / step_s:.1f}/s" if batch_size else ""
            print(f"{1000 * step_s:.4f} ms a step{rate}")
        return step_s

    def count(self, step: Callable[..., Any], batches: Iterator[Any] | None = None) -> None:
        """Run two more steps under the profiler, so that the tracker can count their work.

        Call it once, on every rank, after all that is timed: a process that has been profiled may stay
        slower. It does nothing when run by hand. What it costs in memory is left out of the peaks.
        """
        if not self._should_count or self._output is None:
            return
        self._should_count = False
        with self._records.counting():
            self._record(step, batches, self._output.with_name("counted.json"))

    def report(self, metric: str, value: float, warmup: bool = False) -> None:
        """Record one sample of any metric. Only rank 0's count."""
        if self.rank == 0:
            self._write(type="sample", metric=metric, value=float(value), warmup=warmup)

    def note(self, name: str, value: object) -> None:
        """Record a fact that explains the figures, such as which library did the work."""
        self._write(type="note", name=name, value=str(value))

    def digest(self, output: torch.Tensor | bytes | str) -> None:
        """Record a digest of what the workload computed, so that a change in it is reported.

        Any bit counts, so give it something repeatable, such as token ids. It may be called several times.
        """
        if isinstance(output, torch.Tensor):
            raw = output.detach().cpu().contiguous().flatten().view(torch.uint8)
            output = f"{output.dtype} {tuple(output.shape)}".encode() + bytes(raw.tolist())
        data = output.encode() if isinstance(output, str) else output
        self._write(type="digest", value=hashlib.sha256(data).hexdigest())

    def skip(self, reason: str) -> NoReturn:
        """End the trial as skipped, rather than run something other than what the case names."""
        self._write(type="error", status="skipped", reason=reason)
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(0)

    def seconds_since_launch(self) -> float:
        return time.time() - self._launched_at

    def should_pause(self) -> bool:
        """Whether the tracker wants the machine back. Every rank must ask at the same step."""
        return self.any_rank(self._stop is not None and self._stop.exists())

    def pause(self) -> NoReturn:
        """End this launch of a long case, once its state is saved in `checkpoint`."""
        self._write(type="error", status="missing", reason="paused")
        sys.exit(0)

    def any_rank(self, answer: bool) -> bool:
        return bool(self._largest([float(answer)])[0])

    def most_of_ranks(self, count: int) -> int:
        """The largest of the ranks' counts. Ranks that took different numbers of steps would hang."""
        return int(self._largest([float(count)])[0])

    def time_steps(self, step: Callable[..., Any], steps: int, batches: Iterator[Any] | None) -> list[float]:
        """Seconds for `steps` steps and the share spent waiting for input, on the slowest rank."""
        waits, losses, to_record = [], [], max(0, self.loss_steps - self._steps)
        stream = torch.cuda.current_stream(self.device) if self.device.type == "cuda" else None
        self._synchronize(whole_device=batches is None)
        start = time.perf_counter()
        for _ in range(steps):
            if batches is None:
                loss = step()
            else:
                before = mark(stream)
                batch = next(batches)
                waits.append((before, mark(stream)))
                loss = step(batch)
            # Reading a loss here would stall the device, and keeping any larger output would hold memory.
            if isinstance(loss, float):
                losses.append(torch.tensor(loss))
            elif isinstance(loss, torch.Tensor) and loss.dim() == 0:
                # A CUDA graph writes each step's loss to the same tensor.
                losses.append(loss.detach().clone() if len(losses) < to_record else loss.detach())
        self._synchronize(whole_device=batches is None)
        seconds = time.perf_counter() - start
        values = torch.stack(losses).tolist() if losses else []
        for number, value in enumerate(values):
            if not math.isfinite(value):
                raise NonFiniteLoss(value, self._steps + number + 1)
        if recorded := values[:to_record]:
            self._write(type="losses", values=recorded)
            self._losses += len(recorded)
        self._steps += steps
        waited = sum(seconds_between(*wait) for wait in waits)
        return self._largest([seconds, waited / seconds])

    def _largest(self, figures: list[float]) -> list[float]:
        """Every rank gets the same figures, so that all ranks take the same number of steps."""
        if self.world_size == 1:
            return figures
        largest = torch.tensor(figures, dtype=torch.float64, device=self.device)
        dist.all_reduce(largest, dist.ReduceOp.MAX)
        return largest.tolist()

    def _record(self, step: Callable[..., Any], batches: Iterator[Any] | None, path: Path) -> None:
        """Every rank takes the same steps, and rank 0 records them."""
        import perftrace  # The tracker puts it on the path.

        def counted_steps() -> list[float]:
            return self.time_steps(perftrace.marked(step), COUNTED_STEPS, batches)

        if self._profile_to is None:
            with contextlib.nullcontext() if self.rank else perftrace.traced(path, self.device):
                counted_steps()
            for name, value in {} if self.rank else perftrace.compiler_counts().items():
                self._write(type="count", name=name, value=value)
            return
        seconds, _ = self.time_steps(step, 1, batches)
        steps = max(3, min(round(self.timing.sample_s / seconds), PROFILED_STEPS))
        timed_steps = functools.partial(self.time_steps, step, steps, batches)
        if self.rank:
            timed_steps()
            counted_steps()
        else:
            self._profile_to.mkdir(parents=True, exist_ok=True)
            perftrace.write_times(self._profile_to, self.device, timed_steps, steps)
            perftrace.write_lines(self._profile_to, self.device, counted_steps)
        if self.world_size == 1 and perftrace.can_leave_out_the_compiler():
            with torch.compiler.set_stance("force_eager"):
                self.time_steps(step, 1, batches)
                perftrace.write_lines(self._profile_to, self.device, counted_steps, perftrace.UNCOMPILED)

    def _synchronize(self, whole_device: bool) -> None:
        """An input pipeline's own stream is working on later steps, and must not be waited for."""
        if self.device.type == "cuda" and whole_device:
            torch.cuda.synchronize(self.device)
        elif self.device.type == "cuda":
            torch.cuda.current_stream(self.device).synchronize()

    def _report_error(self, kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        text = str(error).strip()
        words = ("out of memory", "can't allocate memory", "_alloc_failed")
        oom = isinstance(error, MemoryError) or any(word in text.lower() for word in words)
        reason = text if isinstance(error, NonFiniteLoss) else f"{kind.__name__}: {text}".rstrip(": ")
        self._write(type="error", status="oom" if oom else "failed", reason=reason.splitlines()[0])

    def _finish(self) -> None:
        for metric, peak in self._records.peaks().items():
            self._write(type="peak", metric=metric, value=peak)
        # After an error the other ranks may be stuck in a collective, and this would wait for them.
        if dist.is_available() and dist.is_initialized() and not hasattr(sys, "last_value"):
            dist.destroy_process_group()


def mark(stream: torch.cuda.Stream | None, spare: Any = None) -> Any:
    """A moment on the stream's own timeline, or else the host's. The host may wait while the GPU is busy.

    `spare` is an earlier mark of a stream that is no longer needed. Using it again is quicker.
    """
    if stream is None:
        return time.perf_counter()
    event = spare or torch.cuda.Event(enable_timing=True)
    event.record(stream)
    return event


def seconds_between(start: Any, end: Any) -> float:
    """The device must have passed both marks."""
    return float(end - start if isinstance(start, float) else start.elapsed_time(end) / 1000)


def remember_where_tensors_are_made() -> None:
    """A profile then says which lines made those that are alive at the GPU's peak."""
    torch.cuda.memory._record_memory_history("state", context="state", stacks="python")


def median_error(values: list[float]) -> float:
    """Half the width of the median's distribution-free 95% interval, as a share of the median."""
    ordered = sorted(values)
    outside = max(0, math.floor((len(ordered) - 1.96 * math.sqrt(len(ordered))) / 2))
    return (ordered[-1 - outside] - ordered[outside]) / 2 / statistics.median(ordered)


def start() -> Trial:
    """Read the case's parameters, choose the device and, under torchrun, join the other ranks."""
    path = os.environ.get("TRACKER_TRIAL")
    trial = Trial(json.loads(Path(path).read_text(encoding="utf-8")) if path else {})
    show = sys.excepthook

    def on_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        trial._report_error(kind, error, trace)
        show(kind, error, trace)

    sys.excepthook = on_error
    if trial.device.type == "cuda":
        torch.cuda.set_device(trial.device)
        if trial._profile_to:
            remember_where_tensors_are_made()
    if "RANK" in os.environ and not dist.is_initialized():
        dist.init_process_group("nccl" if trial.device.type == "cuda" else "gloo")
    atexit.register(trial._finish)
    return trial
