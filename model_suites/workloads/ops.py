"""Single operators, timed alone.

Parameters: op, kernel, precision, and shape: MxNxK for `gemm`, or BATCHxHEADSxLENGTHxWIDTH for `attention`,
whose kernel `flex` also takes a density.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

import perftrial
import training
from inference import reference, sparse_attention
from inference.call_timing import KernelClock, Timer, host_clock

BACK_ENDS = {
    "math": SDPBackend.MATH,
    "flash": SDPBackend.FLASH_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
}
CPU_CACHE = 32 << 20
MOST_SETS = 1024


@dataclass(frozen=True)
class Operator:
    kernel: Callable[..., Tensor]
    exact: Callable[..., Tensor]
    inputs: list[tuple[tuple[int, ...], float]]  # the shape and deviation of each
    flops: float

    def draw(self, dtype: torch.dtype, device: torch.device) -> list[Tensor]:
        return [(scale * torch.randn(shape, device=device)).to(dtype) for shape, scale in self.inputs]


def gemm(trial: perftrial.Trial) -> Operator:
    m, n, k = _shape(trial, "MxNxK")
    kernel: Callable[..., Tensor] = torch.mm
    if (
        training.choice(trial, "kernel", ["cublas", "triton"] if trial.device.type == "cuda" else ["blas"])
        == "triton"
    ):
        from inference import triton_gemm

        kernel = partial(triton_gemm.gemm, tf32=trial.params["precision"] == "TF32")
    # The products are near 1 whatever K is, so that one tolerance fits every shape.
    return Operator(
        kernel, lambda a, b: a.double() @ b.double(), [((m, k), 1), ((k, n), k**-0.5)], 2 * m * n * k
    )


def attention(trial: perftrial.Trial) -> Operator:
    shape = _shape(trial, "BATCHxHEADSxLENGTHxWIDTH")
    name, blocks, density = (
        training.choice(trial, "kernel", [*BACK_ENDS, "flex"]),
        None,
        trial.params.get("density", 1),
    )
    if name == "flex":
        blocks = sparse_attention.pattern(shape[2], density, trial.device)
    elif density != 1:
        raise ValueError(f"kernel '{name}' is dense; only 'flex' takes a density")

    def dense(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        with sdpa_kernel(BACK_ENDS[name]):  # with only one allowed, torch fails rather than choose another
            return functional.scaled_dot_product_attention(query, key, value)

    # Large queries make the softmax peaked. A flat one gives outputs near zero, which any kernel gets right.
    return Operator(
        dense if blocks is None else sparse_attention.over(blocks),
        partial(reference.attention, blocks=blocks),
        [(shape, 3), (shape, 1), (shape, 1)],
        4 * math.prod(shape) * shape[2] * density,
    )


def rotating(operator: Operator, dtype: torch.dtype, device: torch.device) -> Callable[[], Tensor]:
    """A call whose inputs have left the cache by the time that they come round again."""
    cache = torch.cuda.get_device_properties(device).L2_cache_size if device.type == "cuda" else CPU_CACHE
    size = dtype.itemsize * sum(math.prod(shape) for shape, _ in operator.inputs)
    sets = itertools.cycle(
        [operator.draw(dtype, device) for _ in range(min(MOST_SETS, 2 + 2 * cache // size))]
    )
    return lambda: operator.kernel(*next(sets))


def _shape(trial: perftrial.Trial, form: str) -> tuple[int, ...]:
    text = str(trial.params.get("shape"))
    if not re.fullmatch("x".join([r"[1-9]\d*"] * len(form.split("x"))), text):
        raise ValueError(f"parameter 'shape' is {text!r}; write it as {form}")
    return tuple(map(int, text.split("x")))


OPERATORS = {"gemm": gemm, "attention": attention}


@torch.no_grad()
def main() -> None:
    trial = perftrial.start()
    dtype, device = training.AUTOCAST[training.set_precision(trial)] or torch.float32, trial.device
    operator = OPERATORS[training.choice(trial, "op", list(OPERATORS))](trial)
    torch.manual_seed(0)
    call = rotating(operator, dtype, device)
    for ms in Timer(trial, KernelClock() if device.type == "cuda" else host_clock).measure(call):
        trial.report("tflops", operator.flops / ms / 1e9)
    trial.note("check_seed", torch.seed())
    fresh = operator.draw(dtype, device)
    expected = operator.exact(*fresh)  # first, in case the kernel writes to its inputs
    reference.report_errors(trial, operator.kernel(*fresh), expected)
    trial.count(call)


if __name__ == "__main__":
    main()
