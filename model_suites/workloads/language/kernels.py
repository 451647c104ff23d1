"""Triton kernels for one token of one sequence. A model's widths must be powers of two.

The tiles are fixed: tuning them at each start would make one night differ from the next.
"""

from __future__ import annotations

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from language.llama import NORM_EPSILON, Cache

WEIGHTS = 4096  # that one program reads, in whole rows
PLACES = 128  # of the cache, for one program


def times(
    x: Tensor, weight: Tensor, norm: Tensor | None = None, plus: Tensor | None = None, is_gated: bool = False
) -> Tensor:
    """The weight times one vector, with the work around it in the same kernel.

    `norm` is the weight of an RMS norm that comes first, and `plus` is added last. If `is_gated`, the first
    half of the product gates the second half, as in SwiGLU.
    """
    halves, width = 2 if is_gated else 1, weight.shape[1]
    outputs, rows = len(weight) // halves, max(1, WEIGHTS // (halves * width))
    result = x.new_empty(*x.shape[:-1], outputs)
    _times[(outputs // rows,)](
        x,
        weight,
        norm,
        plus,
        result,
        outputs,
        width,
        rows,
        is_gated,
        NORM_EPSILON,
        num_warps=2,
        **_early_start(),
    )
    return result


def rotate_and_store(projected: Tensor, turn: Tensor, position: Tensor, cache: Cache) -> Tensor:
    """Put a token's keys and values into the cache, and return its queries in the shape (heads, head)."""
    _, kv_heads, length, head = cache.keys.shape
    heads = projected.numel() // head - 2 * kv_heads
    query = projected.new_empty(heads, head)
    _rotate_and_store[(heads,)](
        projected, turn, position, query, *cache, heads, kv_heads, length, head, num_warps=1, **_early_start()
    )
    return query


def attend(query: Tensor, cache: Cache, mask: Tensor) -> Tensor:
    """Attention, in the shape of `query`. The cache is cut into parts, so that all of the GPU has work."""
    (heads, head), (_, kv_heads, length, _) = query.shape, cache.keys.shape
    parts = triton.next_power_of_2(triton.cdiv(length, PLACES))
    means = query.new_empty(heads, parts, head, dtype=torch.float32)
    log_weights = query.new_empty(heads, parts, dtype=torch.float32)
    _attend_to_part[(heads, parts)](
        query,
        *cache,
        mask,
        means,
        log_weights,
        heads // kv_heads,
        length,
        head,
        parts,
        PLACES,
        **_early_start(),
    )
    seen = torch.empty_like(query)
    _join_parts[(heads,)](means, log_weights, seen, head, parts, num_warps=1, **_early_start())
    return seen


def _early_start() -> dict[str, Any]:
    """From Hopper on, a kernel may start before the last one ends. NVIDIA calls it a dependent launch."""
    is_possible = torch.cuda.get_device_capability() >= (9, 0)
    return {"launch_pdl": is_possible, "starts_early": is_possible}


@triton.jit  # type: ignore[untyped-decorator]
def _wait_for_inputs(starts_early: tl.constexpr) -> None:
    """Before this call, a kernel may read only weights, and may write nothing."""
    if starts_early:
        tl.extra.cuda.gdc_launch_dependents()
        tl.extra.cuda.gdc_wait()


@triton.jit  # type: ignore[untyped-decorator]
def _times(
    x: tl.tensor,
    weight: tl.tensor,
    norm: tl.tensor | None,
    plus: tl.tensor | None,
    result: tl.tensor,
    outputs: tl.constexpr,
    width: tl.constexpr,
    rows: tl.constexpr,
    is_gated: tl.constexpr,
    epsilon: tl.constexpr,
    starts_early: tl.constexpr,
) -> None:
    row = tl.program_id(0) * rows + tl.arange(0, rows)
    column = tl.arange(0, width)[None, :]
    # Each weight is read once, so it should not push anything else out of the GPU's cache.
    place = weight + row[:, None] * width + column
    weights = tl.load(place, eviction_policy="evict_first")
    if is_gated:
        second_weights = tl.load(place + outputs * width, eviction_policy="evict_first")
    _wait_for_inputs(starts_early)
    vector, scale = tl.load(x + column).to(tl.float32), 1.0
    if norm is not None:
        scale = tl.rsqrt(tl.sum(vector * vector) / width + epsilon)  # One factor can follow the product.
        vector *= tl.load(norm + column)
    total = tl.sum(vector * weights, 1) * scale
    if is_gated:
        total *= tl.sigmoid(total) * tl.sum(vector * second_weights, 1) * scale
    if plus is not None:
        total += tl.load(plus + row)
    tl.store(result + row, total)


@triton.jit  # type: ignore[untyped-decorator]
def _rotate_and_store(
    projected: tl.tensor,
    turn: tl.tensor,
    position: tl.tensor,
    query: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    heads: tl.constexpr,
    kv_heads: tl.constexpr,
    length: tl.constexpr,
    head: tl.constexpr,
    starts_early: tl.constexpr,
) -> None:
    """The heads that share their keys and values all store the same numbers."""
    _wait_for_inputs(starts_early)
    number, within = tl.program_id(0), tl.arange(0, head)
    shared, partner = number // (heads // kv_heads), (within + head // 2) % head
    cos, sin = tl.load(turn + within), tl.load(turn + head + within)
    own_query, own_key = projected + number * head, projected + (heads + shared) * head
    rotated_query = tl.load(own_query + within) * cos + tl.load(own_query + partner) * sin
    rotated_key = tl.load(own_key + within) * cos + tl.load(own_key + partner) * sin
    value = tl.load(own_key + kv_heads * head + within)
    cell = (shared * length + tl.load(position)) * head + within
    tl.store(query + number * head + within, rotated_query)
    tl.store(keys + cell, rotated_key)
    tl.store(values + cell, value)


@triton.jit  # type: ignore[untyped-decorator]
def _attend_to_part(
    query: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    mask: tl.tensor,
    means: tl.tensor,
    log_weights: tl.tensor,
    group: tl.constexpr,
    length: tl.constexpr,
    head: tl.constexpr,
    parts: tl.constexpr,
    places: tl.constexpr,
    starts_early: tl.constexpr,
) -> None:
    """Store one head's weighted mean of one part's values, and the logarithm of the sum of the weights."""
    _wait_for_inputs(starts_early)
    number, part, within = tl.program_id(0), tl.program_id(1), tl.arange(0, head)
    place = part * places + tl.arange(0, places)
    cell = (number // group * length + place[:, None]) * head + within[None, :]
    key = tl.load(keys + cell, place[:, None] < length, 0.0)
    value = tl.load(values + cell, place[:, None] < length, 0.0)
    scores = tl.sum(tl.load(query + number * head + within[None, :]).to(tl.float32) * key, 1) * head**-0.5
    # A part with nothing visible would give NaN if its scores were infinite.
    scores = tl.where(tl.load(mask + place, place < length, False), scores, -1e30)
    largest = tl.max(scores)
    weights = tl.exp(scores - largest)
    total = tl.sum(weights)
    tl.store(means + (number * parts + part) * head + within, tl.sum(weights[:, None] * value, 0) / total)
    tl.store(log_weights + number * parts + part, largest + tl.log(total))


@triton.jit  # type: ignore[untyped-decorator]
def _join_parts(
    means: tl.tensor,
    log_weights: tl.tensor,
    seen: tl.tensor,
    head: tl.constexpr,
    parts: tl.constexpr,
    starts_early: tl.constexpr,
) -> None:
    _wait_for_inputs(starts_early)
    number, within = tl.program_id(0), tl.arange(0, head)
    part = number * parts + tl.arange(0, parts)
    mean = tl.load(means + part[:, None] * head + within[None, :])
    logs = tl.load(log_weights + part)
    weights = tl.exp(logs - tl.max(logs))
    tl.store(seen + number * head + within, tl.sum(weights[:, None] * mean, 0) / tl.sum(weights))
