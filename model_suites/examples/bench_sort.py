"""The benchmarks that pytest_benchmark.yaml runs."""

import random
from collections.abc import Callable

import pytest


@pytest.mark.parametrize("size", [100, 10_000])
def test_sort(benchmark: Callable[..., list[int]], size: int) -> None:
    numbers = random.Random(0).sample(range(size), size)
    assert benchmark(sorted, numbers) == list(range(size))
