"""An ordinary training script, into which benchmarks/loss_faults.py and loss_noise.py plant their changes.

On a GPU it trains in BF16. Under torchrun, its ranks exchange their gradients by hand.
"""

import os

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn import functional

VOCAB = 64
STEPS = 300

on_gpu = torch.cuda.is_available()
device = "cuda" if on_gpu else "cpu"
width, head, batch, length = (256, 64, 8, 1024) if on_gpu else (32, 16, 8, 32)
ranks = int(os.environ.get("WORLD_SIZE", 1))


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, -1, head)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, eps=1e-5)
        self.attn = Attention()
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attn(self.norm(x))
        result: Tensor = x + self.mlp(x)
        return result


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCAB, width)
        self.blocks = nn.Sequential(*(Block() for _ in range(4)))
        self.head = nn.Linear(width, VOCAB)
        nn.init.normal_(self.words.weight, std=0.02)

    def forward(self, ids: Tensor) -> Tensor:
        logits: Tensor = self.head(self.blocks(self.words(ids)))
        return logits.float()


def learning_rate(step: int) -> float:
    return (0.03 if ranks > 1 else 1e-3) * min(1, (step + 1) / 5) * (1 - step / STEPS)


# Each row counts up in a stride of its own. The script sets no seed.
starts, strides = torch.randint(VOCAB, (STEPS, batch, 1)), torch.randint(1, 4, (STEPS, batch, 1))
model = Decoder().to(device)
optimizer: torch.optim.Optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.95), eps=1e-8)
if ranks > 1:
    dist.init_process_group("gloo")
    optimizer = torch.optim.SGD(model.parameters(), momentum=0.9)  # Adam would hide a gradient's scale.
    for parameter in model.parameters():
        dist.broadcast(parameter.data, 0)

for step in range(STEPS):
    text = ((starts[step] + strides[step] * torch.arange(length + 1)) % VOCAB).to(device)
    optimizer.zero_grad()
    with torch.autocast(device, torch.bfloat16, enabled=on_gpu):
        logits = model(text[:, :-1])
    loss = functional.cross_entropy(logits.flatten(0, 1), text[:, 1:].flatten())
    loss.backward()
    for gradient in (each.grad for each in model.parameters() if ranks > 1 and each.grad is not None):
        dist.all_reduce(gradient)
        gradient /= ranks
    optimizer.param_groups[0]["lr"] = learning_rate(step)
    optimizer.step()
