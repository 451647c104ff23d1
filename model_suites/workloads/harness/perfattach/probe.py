"""Two experiments on a training, for a search: nudge its weights, or record what each step computes.

tracker/measure/probes.py reads the records, and tracker/analysis/divergence.py compares those of two commits.
"""

from __future__ import annotations

import atexit
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from perfattach.losses import Losses, local_part

# A share of each weight: 64 of FP32's last places. In BF16 it tips a few roundings, and those tip others.
NUDGE = 2**-17
WIDTH = 13  # of a sketch. It is a prime, so that it fits no tensor's rows.
AT_ONCE = WIDTH << 18  # numbers of a tensor, since they are taken in double precision
MOST_KEPT = 1 << 24  # numbers of the one tensor that is kept whole


def nudge(folder: Path) -> None:
    """Move the weights as rounding might, after the first step. The loss then shows what rounding can do."""
    nudged: set[int] = set()

    @torch.no_grad()
    def after_step(optimizer: Optimizer, *_: object) -> None:
        if id(optimizer) in nudged:
            return
        nudged.add(id(optimizer))
        for weights in (torch.atleast_1d(local_part(each)) for each in _parameters(optimizer)):
            # A coarser format cannot move so little, so fewer of its weights move.
            share = max(NUDGE, torch.finfo(weights.dtype).eps)
            every = 2 if share == NUDGE else 64
            weights[::every].mul_(1 + share)
            weights[1::every].mul_(1 - share)
        (folder / "nudged").touch()

    register_optimizer_step_post_hook(after_step)


class Probe(Losses):
    """Records a sketch of each tensor, in the order in which they are made: in step 1, and from `first` on.

    A sketch is a few weighted sums. Those of two tensors differ by about the same share as the tensors do.
    """

    def __init__(self, folder: Path, first: int, last: int, steps: int | None, kept: str) -> None:
        """The script is ended after `steps`. The tensor with the key `kept` is saved whole."""
        super().__init__(steps)
        self.folder, self.first, self.last, self.kept = folder, first, last, kept
        self.end_the_script: Callable[[], None] = lambda: None
        self._records: list[dict[str, Any]] = []
        self._seen = Counter[str]()
        self._names: dict[int, str] = {}  # of modules and parameters, by `id`
        self._callers: list[str] = []  # the modules that are running, the outermost first
        self._is_training = False  # the outermost one, and not evaluating
        self._before: dict[int, Tensor] = {}  # each parameter's sketch, before the optimiser's step
        self._process = os.getpid()

    def watch(self) -> None:
        super().watch()
        # Compiled code calls no module. Before torch 2.6, only this variable keeps the compiler out.
        if hasattr(torch.compiler, "set_stance"):
            torch.compiler.set_stance("force_eager")
        else:
            os.environ["TORCHDYNAMO_DISABLE"] = "1"
        usual_call: Any = Module._call_impl

        def call(module: Module, /, *args: Any, **kwargs: Any) -> Any:
            if not self._is_recording() or self.depth or _wraps_the_model(module):
                return usual_call(module, *args, **kwargs)
            with self._running(module, (args, kwargs)) as record_output:
                output = usual_call(module, *args, **kwargs)
                record_output(output)
                return output

        Module._call_impl = call  # type: ignore[method-assign, assignment]
        register_optimizer_step_pre_hook(self._before_update)
        register_optimizer_step_post_hook(self._after_update)
        atexit.register(self._save)

    def step_ended(self) -> None:
        super().step_ended()
        if self.count == self.most:
            self._save()
            self.end_the_script()

    def join_steps(self) -> None:
        super().join_steps()
        for record in self._records:
            record["step"] = 1

    def _is_recording(self) -> bool:
        is_capturing = torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()
        is_due = self.count == 0 or self.first <= self.count + 1 <= self.last
        return is_due and not is_capturing and os.getpid() == self._process and _is_first_rank()

    @contextmanager
    def _running(self, module: Module, inputs: object) -> Iterator[Callable[[object], None]]:
        if not self._callers:
            self._is_training = torch.is_grad_enabled()
            self._begin_a_pass(module, inputs)
        name = self._names.get(id(module), type(module).__name__)
        if self._callers and self._is_training:
            self._record("input", name, inputs, caller=self._callers[-1])
        is_the_loss = not self._callers and next(module.parameters(), None) is None

        def record_output(output: object) -> None:
            if self._is_training and not is_the_loss:
                self._record("output", name, output)

        self._callers.append(name)
        try:
            yield record_output
        finally:
            self._callers.pop()

    def _begin_a_pass(self, model: Module, inputs: object) -> None:
        if id(model) not in self._names:
            for name, each in (*model.named_modules(), *model.named_parameters()):
                self._names.setdefault(id(each), name.replace("._orig_mod", "").removeprefix("_orig_mod."))
            for each in model.parameters() if self.count == 0 else ():
                self._record("weights", self._names[id(each)], each)
        if self._is_training:
            self._record("batch", "", [each for each in _tensors(inputs) if not each.requires_grad])

    def _before_update(self, optimizer: Optimizer, *_: object) -> None:
        """The gradients go from the last layer to the first, as they are made."""
        for parameter in reversed(_parameters(optimizer)) if self._is_recording() else ():
            name = self._names.get(id(parameter), "")
            self._record("gradient", name, parameter.grad)
            is_kept = f" update {name} " in self.kept
            self._before[id(parameter)] = _numbers(parameter).clone() if is_kept else _sketch(parameter)

    def _after_update(self, optimizer: Optimizer, *_: object) -> None:
        for parameter in _parameters(optimizer):
            if (before := self._before.pop(id(parameter), None)) is not None:
                name = self._names.get(id(parameter), "")
                after = _numbers(parameter) if f" update {name} " in self.kept else _sketch(parameter)
                self._record("update", name, after - before)

    def _record(self, part: str, name: str, value: object, caller: str = "") -> None:
        step = self.count + 1
        key = f"{step} {part} {name} "
        self._seen[key] += 1
        key += str(self._seen[key])
        with suppress(Exception):  # A tensor of an unusual kind, such as a nested one, is left out.
            if tensors := list(_tensors(value)):
                sketch = torch.stack([_sketch(each) for each in tensors]).sum(0).tolist()
                record = {"key": key, "step": step, "part": part, "name": name, "caller": caller}
                self._records.append({**record, "sketch": sketch})
            if key == self.kept:
                numbers = torch.cat([_numbers(each)[:MOST_KEPT].float().cpu() for each in tensors])
                (self.folder / "kept").write_bytes(_finite(numbers[:MOST_KEPT]).numpy().tobytes())

    def _save(self) -> None:
        if self._records and self.count and os.getpid() == self._process:
            content = {"losses": self.read(), "records": self._records}
            (self.folder / "probe.json").write_text(json.dumps(content))
            self._records = []


def _is_first_rank() -> bool:
    is_joined = torch.distributed.is_available() and torch.distributed.is_initialized()
    return not is_joined or torch.distributed.get_rank() == 0


def _wraps_the_model(module: Module) -> bool:
    return isinstance(module, DistributedDataParallel) or "_orig_mod" in module._modules


def _parameters(optimizer: Optimizer) -> list[Tensor]:
    return [each for group in optimizer.param_groups for each in group["params"]]


def _tensors(value: object) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (list, tuple, Mapping)):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors(each)


def _numbers(tensor: Tensor) -> Tensor:
    own = local_part(tensor).detach()
    return (own.to_dense() if own.is_sparse else own).flatten()


def _finite(numbers: Tensor) -> Tensor:
    """A mask has infinite values."""
    return numbers.nan_to_num(0, 1, -1)


def _sketch(tensor: Tensor) -> Tensor:
    """It draws no random number, since that would change the script's own."""
    sums = torch.zeros(WIDTH, dtype=torch.float64, device="cpu")
    for number, part in enumerate(_numbers(tensor).split(AT_ONCE)):
        rows = torch.nn.functional.pad(_finite(part.double()), (0, -len(part) % WIDTH)).view(-1, WIDTH)
        places = torch.arange(len(rows), dtype=torch.float64, device=rows.device)
        sums += (torch.cos(places * places + number) @ rows).cpu()
    return sums
