"""The model's logits, computed plainly in double precision and with no cache."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from language.llama import NORM_EPSILON, ROPE_BASE, Llama

WORDS_AT_ONCE = 8192  # so that the check adds little to the peak of memory


def logits(model: Llama, tokens: Tensor, last: int) -> Tensor:
    """Of one sequence's `last` tokens. It takes only the model's weights, so that it shares no fault."""
    shape, length, weights = model.shape, len(tokens), model.state_dict()
    places = torch.arange(length, dtype=torch.float64, device=tokens.device)
    pairs = torch.arange(shape.head // 2, dtype=torch.float64, device=tokens.device)
    turn = torch.exp(1j * places[:, None] * ROPE_BASE ** (-2 * pairs / shape.head))

    def normed(x: Tensor, name: str) -> Tensor:
        scale: Tensor = weights[f"{name}.weight"]
        return x * (x.square().mean(-1, keepdim=True) + NORM_EPSILON).rsqrt() * scale

    def times(x: Tensor, name: str) -> Tensor:
        return functional.linear(x, weights[f"{name}.weight"].double())

    def turned(head: Tensor) -> Tensor:
        rotated = torch.complex(*head.chunk(2, dim=-1)) * turn
        return torch.cat([rotated.real, rotated.imag], dim=-1)

    def attended(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        scores: Tensor = turned(query) @ turned(key).T / shape.head**0.5
        return scores.masked_fill(places[None, :] > places[:, None], -torch.inf).softmax(-1) @ value

    x = weights["words.weight"][tokens].double()
    for block in (f"blocks.{number}" for number in range(shape.layers)):
        heads = times(normed(x, f"{block}.attention_norm"), f"{block}.qkv").split(shape.head, dim=-1)
        keys, values = heads[shape.heads : -shape.kv_heads], heads[-shape.kv_heads :]
        group = shape.heads // shape.kv_heads
        seen = [attended(heads[n], keys[n // group], values[n // group]) for n in range(shape.heads)]
        x = x + times(torch.cat(seen, dim=-1), f"{block}.mix")
        gate, up = times(normed(x, f"{block}.feed_norm"), f"{block}.gate_and_up").chunk(2, dim=-1)
        x = x + times(functional.silu(gate) * up, f"{block}.down")
    x = normed(x[-last:], "norm")
    return torch.cat([x @ part.double().T for part in weights["words.weight"].split(WORDS_AT_ONCE)], dim=-1)
