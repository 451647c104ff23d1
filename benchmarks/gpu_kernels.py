"""Our kernel times beside triton.testing.do_bench, in one process: python benchmarks/gpu_kernels.py"""

import sys
from functools import partial
from statistics import median

import torch
from triton.testing import do_bench

from tracker import bundled
from tracker.config.cases import find_suite, load_suite

sys.path += [str(bundled.HARNESS), str(bundled.HARNESS.parent)]

import ops
import perftrial
import training
from call_timing import Timer, kernel_clock


@torch.no_grad()
def main() -> None:
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    for plan in load_suite(find_suite("ops")):
        params = dict(plan.case.params)
        if plan.gpus and params["kernel"] in ("cublas", "flash"):
            trial = perftrial.Trial({"device": "cuda", "params": params, "timing": plan.timing})
            dtype = training.AUTOCAST[training.set_precision(trial)] or torch.float32
            operator = ops.OPERATORS[str(params["op"])](trial)
            ours = median(Timer(trial, kernel_clock).measure(ops.rotating(operator, dtype, trial.device)))
            # For as long as ours runs, since a GPU at its power cap slows down within a second.
            call = partial(operator.kernel, *operator.draw(dtype, trial.device))
            theirs = do_bench(call, warmup=200, rep=500, return_mode="median")
            print(
                f"{plan.case.name}: {ours:.4f} ms; do_bench {theirs:.4f}; {ours / theirs - 1:+.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
