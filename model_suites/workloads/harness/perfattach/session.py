"""What happens at the end of each of a script's steps: timing, then recording, and then the script's end.

The ranks agree through files in one folder, because a collective of ours could cross one of the script's.
tracker/measure/attaching.py gives the orders, and reads these files too.
"""

from __future__ import annotations

import atexit
import contextlib
import multiprocessing.util
import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NoReturn

import torch
import torch.distributed as dist

import perftrace
from perfattach.losses import Losses
from perfattach.timer import Block, Timer
from perfattach.wrapping import Hook, do_nothing
from perftrial import COUNTED_STEPS, FIRST_STEPS, Records, Schedule, Timing, remember_where_tensors_are_made

PROFILED_STEPS = 4
NOTICE_STEPS = 2  # The other ranks learn of the last step at least so long before it.
OTHER_RANKS_WITHIN_S = 10
TIDIED_WITHIN_S = 5
ENDED_WITHIN_S = 60

Steps = Generator[None, None, None]  # It yields to let the script take a step.


@dataclass(frozen=True)
class Orders:
    folder: Path
    trial: dict[str, Any]  # as the workload protocol describes it
    metrics: list[str]  # those to report
    steps: int | None
    step: str | None
    batch_size: int | None
    may_end: bool  # Otherwise the script is only timed, and runs to its own end.
    may_count: bool
    only_records: bool  # The launch is for counts or a profile, and its figures are not used.


class Session:
    """Of one process. It stays idle in those that take no steps, such as a launcher or a loader's worker."""

    def __init__(self, orders: Orders, losses: Losses) -> None:
        self.orders, self.folder, self.losses = orders, orders.folder, losses
        self.profile_to = Path(orders.trial["profile"]) if orders.trial.get("profile") else None
        self.steps = 0  # that have ended
        self.is_provisional = False  # The steps are calls of a module, and an optimiser may yet come.
        self.is_capturing = self.has_captured_a_step = False  # of a CUDA graph
        self.what = ""  # a step is
        self.rank, self.ranks, self.device = 0, 1, torch.device("cpu")  # until the first step shows them
        self.records = Records(None, self.device)
        self._has_claimed, self._not_before = False, 0.0
        self._life: Steps | None = None
        self._timer: Timer | None = None
        self._process, self._thread = os.getpid(), threading.get_ident()
        os.register_at_fork(after_in_child=self._after_fork)
        if self.profile_to and torch.version.cuda:
            torch.cuda._lazy_call(remember_where_tensors_are_made)

    def begin(self, what: str, steps: int = 0, provisional_for_s: float | None = None) -> None:
        """From now on a step is a call of `what`, and the steps are counted anew."""
        self.forget()
        if torch.utils.data.get_worker_info() is not None:
            return
        self.what, self.steps, self.is_provisional = what, steps, provisional_for_s is not None
        self._not_before = time.monotonic() + (provisional_for_s or 0)
        self._process, self._thread = os.getpid(), threading.get_ident()
        self._life = self._follow()
        # A child of `multiprocessing` may leave without its `atexit`.
        atexit.register(self._script_ended)
        multiprocessing.util.Finalize(None, self._script_ended, exitpriority=100)

    def forget(self) -> None:
        life, self._life, self._timer = self._life, None, None
        self.steps, self.is_provisional = 0, False
        if life:
            life.close()

    def step(self) -> Hook:
        yield
        self.step_ended()

    def step_ended(self) -> None:
        if self.is_capturing:
            self.has_captured_a_step = True  # Nothing has run, and nothing may be asked of the device.
            self.losses.step_was_captured()
            return
        self.steps += 1
        self.losses.step_ended()
        if self._life is None:
            return
        try:
            next(self._life)
        except StopIteration:
            self._life = self._timer = None
        except Exception as error:  # It is ours, and must not reach the script.
            self._life = self._timer = None
            (self.folder / "error").write_text(f"{type(error).__name__}: {error}")
            if self.orders.may_end:
                (self.folder / "over").touch()

    def fetching(self, batches: object) -> Hook:
        """A thread that fetches ahead makes no step wait."""
        is_timed = threading.get_ident() == self._thread and not self.is_capturing
        return self._timer.fetching(batches) if self._timer and is_timed else do_nothing()

    def _follow(self) -> Steps:
        is_joined = dist.is_available() and dist.is_initialized()
        self.rank = dist.get_rank() if is_joined else int(os.environ.get("RANK") or 0)
        self.ranks = dist.get_world_size() if is_joined else 1
        self.device = _device_in_use()
        self.records = Records(Path(self.orders.trial["output"], f"rank{self.rank}.jsonl"), self.device)
        if self._is_measured_otherwise():
            return
        (self.folder / "stepped").touch()
        if self.rank:
            yield from self._until_the_last_step()
        else:
            yield from self._time_and_record()
        if not self._is_measured_otherwise():
            self._report_the_rest()
            self.end_the_script()

    def _until_the_last_step(self) -> Steps:
        announced = self.folder / "last_step"
        while not announced.exists():
            yield
        last = int(announced.read_text())
        while self.steps < last:
            yield

    def _time_and_record(self) -> Steps:
        timing = Timing(**self.orders.trial.get("timing", {}))
        schedule = Schedule(timing, self.orders.only_records, self.orders.trial.get("tolerance", 0))
        timer = self._timer = Timer(self.device, schedule, self.steps)
        while (plan := self._plan(timer)) is None:
            yield
            timer.step_ended()
        last_timed, recorded = plan
        _write_at_once(self.folder / "last_step", str(last_timed + recorded))
        while self.steps < last_timed:
            yield
            timer.step_ended()
        if self._is_measured_otherwise():
            return
        self._timer = None
        blocks = self._report(timer)
        if recorded:
            yield from self._record(blocks)
        while self.steps < last_timed + recorded:
            yield

    def _plan(self, timer: Timer) -> tuple[int, int] | None:
        """The last step that is timed, and how many are recorded after it. It is None until that is known."""
        orders = self.orders
        is_for_counts = orders.only_records and not self.profile_to
        if not orders.may_end or not (orders.steps or is_for_counts or timer.is_enough):
            return None
        if time.monotonic() < self._not_before:
            return None
        recorded = COUNTED_STEPS if orders.may_count else 0
        if self.profile_to:
            recorded = (
                PROFILED_STEPS + COUNTED_STEPS + self._can_leave_out_the_compiler() * (1 + COUNTED_STEPS)
            )
        earliest = self.steps + (0 if self.ranks == 1 or orders.steps else NOTICE_STEPS)
        if is_for_counts:
            wanted = min(FIRST_STEPS, (orders.steps or sys.maxsize) - recorded)
        elif orders.only_records:
            wanted = max(2, (orders.steps or 0) - recorded)
        else:
            if orders.steps and orders.steps - recorded < 2 * FIRST_STEPS:
                recorded = 0  # So few are all needed for timing. Another launch counts.
            for_the_loss = self.losses.steps_to_come()
            wanted = (orders.steps or self.steps + for_the_loss) - recorded
        return max(earliest, wanted), recorded

    def _report(self, timer: Timer) -> list[Block]:
        """Returns the blocks after warm-up."""
        warming, timed = timer.blocks()
        self._claim()
        if timed:
            warm_at = warming[-1].ended_at if warming else timer.steps[0].ended_at
            self._report_sample("prepare", warm_at - self.orders.trial["launched_at"])
            for block in warming:
                self._report_block(block, warmup=True)
            for block in timed:
                self._report_block(block, warmup=False)
            self.records.write(type="end", at=timed[-1].ended_at)
            self.records.write(type="note", name="step", value=self.what)
        return timed

    def _report_block(self, block: Block, warmup: bool) -> None:
        figures = {"latency": 1000 * block.seconds}
        if samples := self.orders.batch_size or block.samples * self.ranks:
            figures["throughput"] = samples / block.seconds
        if block.waited_s is not None:
            figures["input_wait"] = 100 * block.waited_s / block.seconds
        for metric, value in figures.items():
            self._report_sample(metric, value, warmup=warmup, at=block.ended_at)

    def _report_sample(self, metric: str, value: float, **more: object) -> None:
        if metric in self.orders.metrics:
            self.records.write(type="sample", metric=metric, value=value, **more)

    def _report_the_rest(self) -> None:
        if self.rank:
            self._claim()
        if "loss" in self.orders.metrics:
            self.records.write(type="losses", values=self.losses.read())
        for metric, peak in self.records.peaks().items():
            if metric == "rss" or metric in self.orders.metrics:
                self.records.write(type="peak", metric=metric, value=peak)

    def _record(self, blocks: list[Block]) -> Steps:
        is_cut_short = False
        with self.records.counting():
            if torch._C._autograd._profiler_enabled():
                raise RuntimeError("the script's own profiler is running")
            try:
                yield from self._profile(self.profile_to, blocks) if self.profile_to else self._count()
            except GeneratorExit:
                is_cut_short = True
        if is_cut_short:
            raise GeneratorExit

    def _count(self) -> Steps:
        self._wait_for_the_device()
        with perftrace.traced(Path(self.orders.trial["output"], "counted.json"), self.device):
            yield from self._marked_steps(nullcontext)
        for name, value in perftrace.compiler_counts().items():
            self.records.write(type="count", name=name, value=value)

    def _profile(self, folder: Path, blocks: list[Block]) -> Steps:
        folder.mkdir(parents=True, exist_ok=True)
        input_ms = 1000 * median([block.waited_s or 0 for block in blocks] or [0])
        self._wait_for_the_device()
        with perftrace.operator_times(folder, self.device, PROFILED_STEPS) as figures:
            start = time.perf_counter()
            for _ in range(PROFILED_STEPS):
                yield
            self._wait_for_the_device()
            figures.update(step_ms=1000 * (time.perf_counter() - start) / PROFILED_STEPS, input_ms=input_ms)
        with perftrace.traced_lines(folder, self.device) as lines:
            yield from self._marked_steps(lines.following_running_code)
        if self._can_leave_out_the_compiler():
            with torch.compiler.set_stance("force_eager"):
                yield
                with perftrace.traced_lines(folder, self.device, perftrace.UNCOMPILED) as lines:
                    yield from self._marked_steps(lines.following_running_code)

    def _marked_steps(self, inside: Callable[[], AbstractContextManager[None]]) -> Steps:
        for _ in range(COUNTED_STEPS):
            with torch.profiler.record_function(perftrace.STEP), inside():
                yield
        self._wait_for_the_device()

    def _can_leave_out_the_compiler(self) -> bool:
        return self.ranks == 1 and perftrace.can_leave_out_the_compiler()

    def _wait_for_the_device(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)

    def _is_measured_otherwise(self) -> bool:
        """The script reports its own figures, or an earlier program of the command has trained."""
        if "perftrial" in sys.modules:
            return True
        if self.records.path is None or not self.records.path.exists() or self._has_claimed:
            return False
        return self.is_provisional or not (self.folder / f"provisional{self.rank}").exists()

    def _claim(self) -> None:
        """Training takes the place of an earlier program that only called a model, as to prepare data."""
        provisional = self.folder / f"provisional{self.rank}"
        if self.records.path:
            self.records.path.write_text("")
        if self.is_provisional:
            provisional.touch()
        else:
            provisional.unlink(missing_ok=True)
        self._has_claimed = True

    def _script_ended(self) -> None:
        """It came to its own end first. A record that it cut short is left to another launch."""
        if self._life is None or os.getpid() != self._process:
            return
        if hasattr(sys, "last_value"):  # It has crashed. If that was while counting, the tracker must see so.
            self.records.path = None
            return
        timer, steps, is_provisional = self._timer, self.steps, self.is_provisional
        self.forget()
        self.is_provisional = is_provisional
        if self._is_measured_otherwise():
            return
        if self.rank == 0:
            (self.folder / "steps_taken").write_text(str(steps))
            if timer and steps >= FIRST_STEPS:
                self._report(timer)
        self._report_the_rest()
        (self.folder / f"ended{self.rank}").touch()

    def end_the_script(self) -> NoReturn:
        """The tracker ends the whole command once it sees the file `over`.

        An exception would run the script's `finally` blocks, which may save a model. An exit would let a
        shell script go on to its next command. So only the exit functions run, which remove temporary files.
        """
        self._life = None
        over = self.folder / "over"
        (self.folder / f"ended{self.rank}").touch()
        try:
            if self.rank:
                _wait_for([self.folder / "ended0"], float("inf"))
            _wait_for([self.folder / f"ended{rank}" for rank in range(self.ranks)], OTHER_RANKS_WITHIN_S)
            threading.Timer(TIDIED_WITHIN_S, over.touch).start()
            atexit._run_exitfuncs()
            sys.stdout.flush()
            (self.folder / f"tidied{self.rank}").touch()
            _wait_for([self.folder / f"tidied{rank}" for rank in range(self.ranks)], TIDIED_WITHIN_S)
        finally:
            over.touch()
            with contextlib.suppress(BaseException):
                time.sleep(ENDED_WITHIN_S)
            os._exit(0)

    def _after_fork(self) -> None:
        """The steps are the parent's. Closing their generator here would write the parent's trace."""
        self._parents_life, self._life, self._timer, self.steps = self._life, None, None, 0


def _device_in_use() -> torch.device:
    """Asking for any other GPU's stream would make a context on it, which takes memory."""
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    size, number = max(((torch.cuda.memory_reserved(each), each) for each in gpus), default=(0, 0))
    return torch.device("cuda", number) if size else torch.device("cpu")


def _write_at_once(path: Path, text: str) -> None:
    unfinished = path.with_suffix(f".{os.getpid()}")
    unfinished.write_text(text)
    unfinished.replace(path)


def _wait_for(files: list[Path], within_s: float) -> None:
    deadline = time.monotonic() + within_s
    while not all(map(Path.exists, files)) and time.monotonic() < deadline:
        time.sleep(0.02)
