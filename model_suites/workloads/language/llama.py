"""A Llama-style decoder: RMS norms, rotary positions, grouped-query attention, SwiGLU and tied embeddings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

ROPE_BASE = 500_000
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    heads: int
    kv_heads: int
    hidden: int
    vocab: int

    @property
    def head(self) -> int:
        """The width of one head."""
        return self.width // self.heads


SHAPES = {
    "1b": Shape(layers=16, width=2048, heads=32, kv_heads=8, hidden=8192, vocab=128_256),
    "tiny": Shape(layers=2, width=128, heads=4, kv_heads=2, hidden=512, vocab=1024),
}


class Cache(NamedTuple):
    """One layer's keys and values. Each has the shape (batch, kv_heads, positions, head)."""

    keys: Tensor
    values: Tensor


def rotation(positions: Tensor, head: int) -> Tensor:
    """The cosines and the signed sines of each position's angles, in the shape (2, positions, 1, head)."""
    speeds = ROPE_BASE ** -(torch.arange(0, head, 2, device=positions.device) / head)
    angles = positions[:, None, None] * torch.cat([-speeds, speeds])
    return torch.stack([angles.cos(), angles.sin()])


def rotate(x: Tensor, turn: Tensor) -> Tensor:
    """Each number in a head's first half turns together with its partner in the second half."""
    cos, sin = turn.to(x.dtype).unbind()
    return x * cos + x.roll(x.shape[-1] // 2, dims=-1) * sin


def store(cache: Cache, positions: Tensor, key: Tensor, value: Tensor) -> None:
    cache.keys[:, :, positions] = key
    cache.values[:, :, positions] = value


def visible(cache: Cache, position: Tensor) -> Tensor:
    """The places in the cache that the token at this position may see."""
    return torch.arange(cache.keys.shape[2], device=position.device) <= position


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> Tensor:
    """Without a mask, each token sees itself and those before it."""
    return functional.scaled_dot_product_attention(
        query, key, value, mask, is_causal=mask is None, enable_gqa=True
    )


class Block(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.attention_norm = nn.RMSNorm(shape.width, NORM_EPSILON)
        self.qkv = nn.Linear(shape.width, (shape.heads + 2 * shape.kv_heads) * shape.head, bias=False)
        self.mix = nn.Linear(shape.width, shape.width, bias=False)
        self.feed_norm = nn.RMSNorm(shape.width, NORM_EPSILON)
        self.gate_and_up = nn.Linear(shape.width, 2 * shape.hidden, bias=False)
        self.down = nn.Linear(shape.hidden, shape.width, bias=False)

    def forward(self, x: Tensor, positions: Tensor, turn: Tensor, cache: Cache | None = None) -> Tensor:
        """`x` is either a whole sequence from its start, or one token that follows those in the cache."""
        shape = self.shape
        heads = self.qkv(self.attention_norm(x)).unflatten(-1, (-1, shape.head))
        query, key, value = heads.split([shape.heads, shape.kv_heads, shape.kv_heads], dim=2)
        query, key, value = (each.transpose(1, 2) for each in (rotate(query, turn), rotate(key, turn), value))
        if cache is not None:
            store(cache, positions, key, value)
        if cache is not None and x.shape[1] == 1:
            seen = attend(query, *cache, visible(cache, positions).view(1, 1, 1, -1))
        else:
            seen = attend(query, key, value)
        x = x + self.mix(seen.transpose(1, 2).flatten(2))
        gate, up = self.gate_and_up(self.feed_norm(x)).chunk(2, dim=-1)
        output: Tensor = x + self.down(functional.silu(gate) * up)
        return output


class Llama(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(shape.vocab, shape.width)
        self.blocks = nn.ModuleList(Block(shape) for _ in range(shape.layers))
        self.norm = nn.RMSNorm(shape.width, NORM_EPSILON)
        for weight in self.parameters():
            if weight.dim() == 2:
                nn.init.normal_(weight, std=weight.shape[1] ** -0.5)

    def forward(self, tokens: Tensor, following: Tensor) -> Tensor:
        """The loss of predicting each token's follower."""
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        return self.loss(self.states(tokens, positions), following)

    def states(self, tokens: Tensor, positions: Tensor, caches: list[Cache] | None = None) -> Tensor:
        x: Tensor = self.words(tokens)
        turn = rotation(positions, self.shape.head)
        for number, block in enumerate(self.blocks):
            x = block(x, positions, turn, caches[number] if caches else None)
        return x

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(self.norm(states), self.words.weight)

    def loss(self, states: Tensor, following: Tensor) -> Tensor:
        return functional.cross_entropy(self.logits(states).flatten(0, 1).float(), following.flatten())

    def compile_parts(self) -> None:
        """The blocks share one compiled function, so a deep model compiles as quickly as a shallow one."""
        for module, method in [*((block, "forward") for block in self.blocks), (self, "loss")]:
            setattr(module, method, torch.compile(getattr(module, method), dynamic=False, fullgraph=True))

    def empty_caches(self, batch: int, length: int) -> list[Cache]:
        size = (batch, self.shape.kv_heads, length, self.shape.head)
        weight = self.words.weight
        return [Cache(weight.new_zeros(size), weight.new_zeros(size)) for _ in self.blocks]

    def training_flops(self, length: int) -> int:
        """For each token: the matrix products of both passes, with the causal half of attention."""
        weights = sum(each.numel() for each in self.parameters() if each.dim() == 2)
        return 6 * weights + 6 * self.shape.layers * self.shape.width * length
