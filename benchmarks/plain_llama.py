"""Training of a Llama-style model as a tuned script would do it, sharing no code with the `llm` suite."""

import itertools
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, kv_heads: int, hidden: int) -> None:
        super().__init__()
        self.head, self.kv_width = width // heads, width // heads * kv_heads
        self.first_norm, self.second_norm = nn.RMSNorm(width, 1e-5), nn.RMSNorm(width, 1e-5)
        self.attention_in = nn.Linear(width, width + 2 * self.kv_width, bias=False)
        self.attention_out = nn.Linear(width, width, bias=False)
        self.feed_in = nn.Linear(width, 2 * hidden, bias=False)
        self.feed_out = nn.Linear(hidden, width, bias=False)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        batch, length, width = x.shape
        parts = self.attention_in(self.first_norm(x)).split([width, self.kv_width, self.kv_width], -1)
        q, k, v = (each.view(batch, length, -1, self.head).transpose(1, 2) for each in parts)
        q, k = (each * cos + each.roll(self.head // 2, -1) * sin for each in (q, k))
        seen = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        x = x + self.attention_out(seen.transpose(1, 2).reshape(x.shape))
        gate, up = self.feed_in(self.second_norm(x)).chunk(2, -1)
        output: Tensor = x + self.feed_out(functional.silu(gate) * up)
        return output


def head_loss(norm: nn.Module, weight: Tensor, x: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy((norm(x) @ weight.T).flatten(0, 1).float(), targets.flatten())


def training(
    sizes: dict[str, int], text: Tensor, batch: int, rate: float, is_compiled: bool
) -> Callable[[], None]:
    """BF16 autocast and fused AdamW, on the default device. Compiled, it has each layer and the loss so.

    The text, the scale of the weights and the optimiser's settings are the suite's. A GPU at its power limit
    runs the same matrix product several percent faster or slower, depending on the numbers in it.
    """
    width, head, length = sizes["width"], sizes["width"] // sizes["heads"], text.shape[1] - 1
    words, norm = nn.Embedding(sizes["vocab"], width), nn.RMSNorm(width, 1e-5)
    layers = [
        Layer(width, sizes["heads"], sizes["kv_heads"], sizes["hidden"]) for _ in range(sizes["layers"])
    ]
    weights = list(nn.ModuleList([words, norm, *layers]).parameters())
    for matrix in (each for each in weights if each.dim() == 2):
        nn.init.normal_(matrix, std=matrix.shape[1] ** -0.5)
    optimizer = torch.optim.AdamW(weights, rate, betas=(0.9, 0.95), fused=True)
    angles = torch.outer(torch.arange(length), 500_000 ** -(torch.arange(0, head, 2) / head))
    cos, sin = angles.cos().repeat(1, 2).bfloat16(), torch.cat([-angles.sin(), angles.sin()], -1).bfloat16()
    batches = itertools.cycle(text.split(batch))
    loss_of = torch.compile(head_loss) if is_compiled else head_loss
    run_layer = torch.compile(Layer.forward) if is_compiled else Layer.forward

    def step() -> None:
        tokens = next(batches)
        with torch.autocast(text.device.type, torch.bfloat16):
            x = words(tokens[:, :-1])
            for layer in layers:
                x = run_layer(layer, x, cos, sin)
            loss = loss_of(norm, words.weight, x, tokens[:, 1:])
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step
