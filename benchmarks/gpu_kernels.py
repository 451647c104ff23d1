"""Our kernel times beside triton.testing.do_bench, in one process: python benchmarks/gpu_kernels.py

do_bench empties the cache by filling it with zeros, which the timed kernel must then write back to memory.
Its second figure empties the cache by reading, which leaves nothing to write.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import mean, median
from unittest import mock

import torch
from triton.runtime import driver
from triton.testing import do_bench

from tracker import bundled
from tracker.config.cases import find_suite, load_suite

sys.path += [str(bundled.HARNESS), str(bundled.HARNESS.parent)]

import ops
import perftrial
import training
from inference.call_timing import Call, KernelClock

TURN_MS = 200


def with_do_bench(call: Call) -> float:
    return float(do_bench(call, warmup=10, rep=TURN_MS, return_mode="median"))


def with_a_clean_cache(call: Call) -> float:
    with mock.patch.object(type(driver.active), "clear_cache", lambda _, cache: cache.max()):
        return with_do_bench(call)


def compare(rotating: Call, fixed: Call) -> list[float]:
    """A GPU at its power cap slows down as it warms, so the three take turns, forwards and backwards."""
    clock = KernelClock()
    count = max(5, round(TURN_MS / (0.2 + median(clock(rotating, 5)))))
    ways: list[Callable[[], float]] = [
        lambda: median(clock(rotating, count)),
        partial(with_do_bench, fixed),
        partial(with_a_clean_cache, fixed),
    ]
    clock(rotating, 2 * count)
    there, back = [way() for way in ways], [way() for way in reversed(ways)]
    return [mean(pair) for pair in zip(there, reversed(back), strict=True)]


@torch.no_grad()
def main() -> None:
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    for plan in load_suite(find_suite("ops")):
        params = dict(plan.case.params)
        if plan.gpus and params["kernel"] in ("cublas", "flash"):
            trial = perftrial.Trial({"device": "cuda", "params": params})
            dtype = training.AUTOCAST[training.set_precision(trial)] or torch.float32
            operator = ops.OPERATORS[str(params["op"])](trial)
            ours, theirs, clean = compare(
                ops.rotating(operator, dtype, trial.device),
                partial(operator.kernel, *operator.draw(dtype, trial.device)),
            )
            print(
                f"{plan.case.name}: {ours:.4f} ms; do_bench {theirs:.4f}, {ours / theirs - 1:+.1%};"
                f" with a clean cache {clean:.4f}, {ours / clean - 1:+.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
