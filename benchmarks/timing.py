"""Time several pieces of work in turns, and print their ratio."""

import time
from collections.abc import Callable
from statistics import median

import torch

Work = Callable[[], object]


def seconds(*works: Work, steps: int, turns: int = 5, first: int = 6) -> list[float]:
    """The median time of a step, for each."""

    def timed(work: Work, count: int) -> float:
        _wait_for_device()
        start = time.perf_counter()
        for _ in range(count):
            work()
        _wait_for_device()
        return (time.perf_counter() - start) / count

    for work in works:
        timed(work, first)
    rounds = [[timed(work, steps) for work in works] for _ in range(turns)]
    return [median(each) for each in zip(*rounds, strict=True)]


def show(what: str, batch: int, ours_s: float, other: str, other_s: float) -> None:
    rates = f"{batch / ours_s:,.0f}/s ({1000 * ours_s:.3f} ms); {other} {batch / other_s:,.0f}/s"
    print(f"{what}: {rates} ({1000 * other_s:.3f} ms); ratio {other_s / ours_s:.3f}", flush=True)


def _wait_for_device() -> None:
    if torch.cuda.is_available():
        torch.cuda.current_stream().synchronize()
