"""A tiled matrix product in Triton, for contiguous matrices of any shape."""

from __future__ import annotations

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

BAND = 8  # rows of tiles that are walked column by column, so that they share what the cache holds


def gemm(a: Tensor, b: Tensor, tf32: bool = False) -> Tensor:
    """The tiles are fixed: tuning them at each start would make one night differ from the next."""
    (m, k), n = a.shape, b.shape[1]
    is_wide = a.dtype.itemsize == 2 and m * n >= 1 << 22 and _shared_bytes(a) >= 144 << 10
    rows, columns, depth, warps = (128, 256, 64, 8) if is_wide else (64, 128, 32, 4)
    if tf32:  # tensor cores take 32-bit tiles of `b` only transposed, which is slow, so those are kept small
        rows, columns = columns, rows
    c = torch.empty(m, n, dtype=a.dtype, device=a.device)
    tiles = triton.cdiv(m, rows) * triton.cdiv(n, columns)
    _product[(tiles,)](
        a,
        b,
        c,
        m,
        n,
        k,
        rows,
        columns,
        depth,
        BAND,
        "tf32" if tf32 else "ieee",
        num_warps=warps,
        num_stages=3,
    )
    return c


def _shared_bytes(a: Tensor) -> int:
    gpu: Any = torch.cuda.get_device_properties(a.device)
    return int(gpu.shared_memory_per_block_optin)


@triton.jit  # type: ignore[untyped-decorator]
def _product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    depth: tl.constexpr,
    band: tl.constexpr,
    precision: tl.constexpr,
) -> None:
    in_band = band * tl.cdiv(n, columns)
    top, place = tl.program_id(0) // in_band * band, tl.program_id(0) % in_band
    height = tl.minimum(band, tl.cdiv(m, rows) - top)
    i = ((top + place % height) * rows + tl.arange(0, rows))[:, None]
    j = (place // height * columns + tl.arange(0, columns))[None, :]
    total = tl.zeros((rows, columns), tl.float32)
    for start in range(0, k, depth):
        inner = start + tl.arange(0, depth)
        left = tl.load(a + i * k + inner[None, :], (i < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + j, (inner[:, None] < k) & (j < n), 0.0)
        total = tl.dot(left, right, total, input_precision=precision)
    tl.store(c + i * n + j, total.to(c.dtype.element_ty), (i < m) & (j < n))
