"""One training step, as the `mode` and `precision` axes define it."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from perftrial import Trial

Step = Callable[[Sequence[Tensor]], Tensor]

AUTOCAST = {"FP32": None, "TF32": None, "FP16": torch.float16, "BF16": torch.bfloat16}
EAGER_STEPS = 3  # compile, tune and create the optimiser's state before a graph is captured
FIRST_STEPS = EAGER_STEPS + 2


def choice(trial: Trial, name: str, valid: Sequence[str]) -> str:
    value = trial.params.get(name)
    if value not in valid:
        raise ValueError(f"parameter '{name}' is {value!r}; choose from {', '.join(valid)}")
    return str(value)


def set_precision(trial: Trial) -> str:
    precision = choice(trial, "precision", list(AUTOCAST))
    on_gpu = trial.device.type == "cuda"
    if precision == "TF32" and not on_gpu:
        trial.skip("TF32 exists only on a GPU")
    if precision in ("TF32", "BF16") and on_gpu and torch.cuda.get_device_capability() < (8, 0):
        trial.skip("this GPU has no BF16 or TF32 units")
    # cuDNN uses TF32 unless told not to, which would make "FP32" three times too fast.
    setting = "tf32" if precision == "TF32" else "ieee"
    backends: Any = torch.backends
    for operator in (backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn):
        operator.fp32_precision = setting
    trial.note("fp32_matmul", backends.cuda.matmul.fp32_precision)
    trial.note("fp32_conv", backends.cudnn.conv.fp32_precision)
    return precision


def sgd(
    model: nn.Module, lr: float | Tensor, momentum: float = 0, weight_decay: float = 0, decay_all: bool = True
) -> torch.optim.SGD:
    """Without `decay_all`, biases and the weights of normalisation do not decay."""
    decayed = [each for each in model.parameters() if decay_all or each.dim() > 1]
    spared = [each for each in model.parameters() if not decay_all and each.dim() <= 1]
    groups = [
        {"params": each, "weight_decay": decay} for each, decay in ((decayed, weight_decay), (spared, 0))
    ]
    optimizer = torch.optim.SGD([group for group in groups if group["params"]], lr, momentum, fused=True)
    # Fused SGD fills these in its first step, and leaves garbage in them if loss scaling skips that step.
    for parameter in model.parameters() if momentum else ():
        optimizer.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
    return optimizer


def autocast(device: torch.device, precision: str) -> torch.autocast:
    dtype = AUTOCAST[precision]
    return torch.autocast(device.type, dtype, enabled=dtype is not None, cache_enabled=False)


def loss_scaler(device: torch.device, precision: str) -> torch.amp.GradScaler:
    return torch.amp.GradScaler(device.type, enabled=precision == "FP16")


def make_step(
    trial: Trial,
    model: nn.Module,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    optimizer: torch.optim.Optimizer,
    precision: str,
    scaler: torch.amp.GradScaler | None = None,
) -> Step:
    """A function that trains on one batch (the model's inputs, then the labels) and returns the loss."""
    graph = choice(trial, "mode", ["ddp", "graph"]) == "graph"
    on_gpu = trial.device.type == "cuda"
    # One GPU has no gradients to exchange, so its whole step, optimiser included, fits in one CUDA
    # graph. Between ranks the compiler captures the model's passes and leaves the exchange outside.
    whole_step = graph and on_gpu and trial.world_size == 1
    forward: Callable[..., Tensor] = model
    if not graph or trial.world_size > 1:
        forward = DistributedDataParallel(model, gradient_as_bucket_view=True)
    if graph:
        # Inductor would turn convolutions to channels-last, which is slower in strict FP32.
        options = {"triton.cudagraphs": on_gpu and not whole_step, "layout_optimization": precision != "FP32"}
        forward = torch.compile(forward, dynamic=False, options=dict(options))
    scaler = scaler or loss_scaler(trial.device, precision)

    def step(batch: Sequence[Tensor]) -> Tensor:
        *inputs, labels = batch
        optimizer.zero_grad()
        with autocast(trial.device, precision):
            loss = loss_of(forward(*inputs), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return loss.detach()

    if not (graph and on_gpu):
        return step
    return _noting_replays(trial, CapturedStep(step, optimizer.zero_grad) if whole_step else step)


def _noting_replays(trial: Trial, step: Step) -> Step:
    """Record whether the last untimed step replays a CUDA graph. The compiler gives them up in silence."""
    calls = 0

    def noting(batch: Sequence[Tensor]) -> Tensor:
        nonlocal calls
        calls += 1
        if calls != FIRST_STEPS:
            return step(batch)
        replay = torch.cuda.CUDAGraph.replay
        with mock.patch.object(torch.cuda.CUDAGraph, "replay", autospec=True, side_effect=replay) as spy:
            loss = step(batch)
        trial.note("cuda_graphs", "none" if trial.any_rank(not spy.called) else "replayed")
        return loss

    return noting


def check_weights_agree(trial: Trial, model: nn.Module) -> None:
    """A step that exchanges no gradients is fast and wrong. Every rank must call this."""
    if trial.world_size == 1:
        return
    # Sums of the bits are exact in any order, and need no copy of a large table.
    own = torch.stack([each.detach().view(torch.int32).sum(dtype=torch.int32) for each in model.parameters()])
    first = own.clone()
    torch.distributed.broadcast(first, src=0)
    if trial.any_rank(not torch.equal(own, first)):
        raise RuntimeError("the ranks' weights differ after training")
    trial.note("rank_weights", "equal")


class CapturedStep:
    """Runs a step eagerly a few times, then replays it as one CUDA graph."""

    def __init__(self, step: Step, drop_gradients: Callable[[], None] = lambda: None) -> None:
        self.step = step
        self.drop_gradients = drop_gradients
        self.calls = 0
        self.stream = torch.cuda.Stream()
        self.graph = torch.cuda.CUDAGraph()
        self.inputs: list[Tensor] = []
        self.loss = torch.empty(0)

    def __call__(self, batch: Sequence[Tensor]) -> Tensor:
        self.calls += 1
        if self.calls == 2:
            self._forget_compiling()
        if self.calls <= EAGER_STEPS:
            # Autograd remembers the stream of a parameter's first use; it must be the capturing one.
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                loss = self.step(batch)
            torch.cuda.current_stream().wait_stream(self.stream)
            return loss
        if not self.inputs:
            self.inputs = [tensor.clone() for tensor in batch]
            # thread_local: the input pipeline goes on using CUDA from its own thread meanwhile.
            with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
                self.loss = self.step(self.inputs)
        for static, tensor in zip(self.inputs, batch, strict=True):
            static.copy_(tensor)
        self.graph.replay()
        return self.loss

    def _forget_compiling(self) -> None:
        """What outlives the first step pins blocks that the compiler's trial runs happened to leave free.

        The peak of memory would then depend on whether the compile cache was warm, by up to a fifth.
        """
        torch.cuda.current_stream().synchronize()
        self.drop_gradients()
        gc.collect()
        # A captured graph keeps the address of its cuBLAS workspace, and torch can only free them all.
        graphs = (each for each in gc.get_objects() if issubclass(type(each), torch.cuda.CUDAGraph))
        if all(graph is self.graph for graph in graphs):
            torch._C._cuda_clearCublasWorkspaces()
        torch.cuda.empty_cache()
