"""Block-sparse attention through FlexAttention, which skips the blocks that it is not given."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask, flex_attention

BLOCK = 128

Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


def pattern(length: int, density: float, device: torch.device) -> Tensor:
    """Each block of queries sees its own block of keys, and seeded others up to exactly this density."""
    count = length // BLOCK
    kept = round(density * count)
    if length % BLOCK or not 1 <= kept <= count or abs(kept - density * count) > 1e-6:
        raise ValueError(
            f"a density of {density} is no whole number of {BLOCK}-token blocks at a length of {length}; "
            f"choose a length that is a multiple of {BLOCK}/density"
        )
    scores = torch.rand(count, count, generator=torch.Generator().manual_seed(0)) + torch.eye(count)
    blocks = torch.zeros(count, count, dtype=torch.bool).scatter_(1, scores.topk(kept).indices, True)
    return blocks.to(device)


def over(blocks: Tensor) -> Attention:
    """Compiled even in an eager model: FlexAttention by itself computes every score."""
    counts = blocks.sum(1, dtype=torch.int32)[None, None]
    indices = blocks.int().argsort(dim=1, descending=True, stable=True).int()[None, None].contiguous()
    # All are whole blocks, which need no mask within them.
    mask = BlockMask.from_kv_blocks(
        torch.zeros_like(counts), torch.zeros_like(indices), counts, indices, BLOCK
    )
    attention: Attention = partial(torch.compile(flex_attention, dynamic=False), block_mask=mask)
    return attention
