"""Train the decoder beside this file."""

from collections.abc import Iterator

import torch
from model import VOCAB, Decoder
from torch import Tensor
from torch.nn import functional

import perftrial

trial = perftrial.start()
on_gpu = trial.device.type == "cuda"
width, layers, batch, length = (768, 8, 16, 1024) if on_gpu else (128, 2, 4, 128)
torch.manual_seed(0)
torch.set_num_threads(1)
torch.set_float32_matmul_precision("high" if on_gpu else "highest")
model = Decoder(width, layers).to(trial.device)
for block in model.blocks if trial.params.get("mode") == "compiled" else ():
    block.compile(backend="inductor" if on_gpu else "eager")
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
tokens = torch.randint(VOCAB, (batch, length + 1), device=trial.device)


def batches() -> Iterator[Tensor]:
    while True:
        yield tokens


def step(ids: Tensor) -> Tensor:
    optimizer.zero_grad()
    with torch.autocast(trial.device.type, torch.bfloat16, enabled=on_gpu):
        logits = model(ids[:, :-1])
    loss = functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())
    loss.backward()
    optimizer.step()
    return loss.detach()


trial.measure(step, batch, batches())
