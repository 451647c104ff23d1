"""BERT inference, from token ids on the host to the first token's output on the host. Weights are random.

Parameters: size, mode, precision, batch, length, density (1 for dense attention), and threads on a CPU.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

import perftrial
import training
from inference import reference, sparse_attention
from inference.call_timing import Timer, host_clock
from inference.sparse_attention import Attention

SIZES = {"tiny": (2, 128), "base": (12, 768), "large": (24, 1024)}  # layers and width
HEAD = 64
VOCAB = 30522


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
        self.first_norm, self.second_norm = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)

    def forward(self, x: Tensor, attention: Attention) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, -1, HEAD)).permute(2, 0, 3, 1, 4)
        x = self.first_norm(x + self.mix(attention(query, key, value).transpose(1, 2).flatten(2)))
        output: Tensor = self.second_norm(x + self.feed(x))
        return output


class Bert(nn.Module):
    def __init__(self, layers: int, width: int, length: int, attention: Attention) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(VOCAB, width), nn.Parameter(torch.randn(length, width))
        self.norm, self.attention = nn.LayerNorm(width, 1e-12), attention
        self.layers = nn.ModuleList(Layer(width) for _ in range(layers))
        # Attention is as peaked as a trained model's; a near-uniform one would hide a wrong kernel.
        for name, weight in self.layers.named_parameters():
            if name.endswith("qkv.weight"):
                nn.init.normal_(weight, std=width**-0.5)

    def forward(self, ids: Tensor) -> Tensor:
        x: Tensor = self.norm(self.words(ids) + self.places)
        for layer in self.layers:
            x = layer(x, self.attention)
        return x

    def in_double(self, ids: Tensor, blocks: Tensor | None) -> Tensor:
        """One layer at a time, so that no second model is ever in memory."""
        x: Tensor = copy.deepcopy(self.norm).double()(self.words(ids).double() + self.places)
        for layer in self.layers:
            x = copy.deepcopy(layer).double()(x, partial(reference.attention, blocks=blocks))
        return x


def runner(model: Bert, mode: str, device: torch.device) -> training.Step:
    forward: Callable[..., Tensor] = torch.compile(model, dynamic=False) if mode == "graph" else model

    def run(inputs: Sequence[Tensor]) -> Tensor:
        return forward(*inputs)

    return training.CapturedStep(run) if mode == "graph" and device.type == "cuda" else run


@torch.no_grad()
def main() -> None:
    trial = perftrial.start()
    params, device, precision = trial.params, trial.device, training.set_precision(trial)
    batch, length, density = params["batch"], params["length"], params.get("density", 1)
    torch.set_num_threads(params.get("threads", 1))
    blocks = None if density == 1 else sparse_attention.pattern(length, density, device)
    attention = functional.scaled_dot_product_attention if blocks is None else sparse_attention.over(blocks)
    torch.manual_seed(0)
    with device:
        model = Bert(*SIZES[training.choice(trial, "size", list(SIZES))], length, attention)
    model.to(training.AUTOCAST[precision] or torch.float32).eval()
    run = runner(model, training.choice(trial, "mode", ["eager", "graph"]), device)

    ids = torch.randint(VOCAB, (batch, length))
    timer = Timer(trial, host_clock)

    def call() -> Tensor:
        return run([ids.to(device)])[:, 0].cpu()

    for ms in timer.measure(call, training.FIRST_STEPS):
        trial.report("throughput", 1000 * batch / ms)

    trial.note("check_seed", torch.seed())  # input that neither a compiler nor a graph has seen
    fresh, row = torch.randint(VOCAB, (batch, length)).to(device), int(torch.randint(batch, ()))
    reference.report_errors(trial, run([fresh])[row], model.in_double(fresh[row, None], blocks)[0])
    trial.count(call)


if __name__ == "__main__":
    main()
