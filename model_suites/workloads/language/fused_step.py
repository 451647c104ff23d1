"""One decoding step of one sequence on a GPU, in as few kernels as can stay readable.

Such a step does little but read each weight once, so every further kernel shows in its time.
"""

from __future__ import annotations

from typing import cast

import torch
from torch import Tensor

from language import kernels, llama

WORDS_AT_ONCE = 256


def logits(model: llama.Llama, token: Tensor, position: Tensor, caches: list[llama.Cache]) -> Tensor:
    """What `model.states` and `model.logits` give for this token, in the shape (1, vocab)."""
    x, turn, mask = _start(model, token, position, caches[0])
    for block, cache in zip(model.blocks, caches, strict=True):
        x = _block(cast(llama.Block, block), x, position, turn, mask, cache)
    return kernels.times(x[0], model.words.weight, norm=model.norm.weight)


@torch.compile(dynamic=False, fullgraph=True)
def likeliest(logits: Tensor) -> Tensor:
    """An argmax in two rounds. In one round, one processor of the GPU would read the whole vocabulary."""
    largest, places = logits.view(1, -1, WORDS_AT_ONCE).max(dim=-1)
    part = largest.argmax(dim=-1, keepdim=True)
    return part * WORDS_AT_ONCE + places.gather(-1, part)


@torch.compile(dynamic=False, fullgraph=True)
def _start(model: llama.Llama, token: Tensor, position: Tensor, cache: llama.Cache) -> list[Tensor]:
    return [model.words(token), llama.rotation(position, model.shape.head), llama.visible(cache, position)]


def _block(
    block: llama.Block, x: Tensor, position: Tensor, turn: Tensor, mask: Tensor, cache: llama.Cache
) -> Tensor:
    projected = kernels.times(x, block.qkv.weight, norm=block.attention_norm.weight)
    query = kernels.rotate_and_store(projected, turn, position, cache)
    seen = kernels.attend(query, cache, mask)
    x = kernels.times(seen.view_as(x), block.mix.weight, plus=x)
    hidden = kernels.times(x, block.gate_and_up.weight, norm=block.feed_norm.weight, is_gated=True)
    return kernels.times(hidden, block.down.weight, plus=x)
