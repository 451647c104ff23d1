"""An ordinary training script, which knows nothing of the tracker. benchmarks/gpu_patch.py edits it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

VOCAB = 512
HEAD = 64

on_gpu = torch.cuda.is_available()
device = "cuda" if on_gpu else "cpu"
width, batch, length = (1024, 16, 1024) if on_gpu else (128, 4, 64)


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, -1, HEAD)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = Attention()
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(self.norm(x))
        hidden = functional.gelu(self.up(self.norm(x)))
        result: Tensor = x + self.down(hidden)
        return result


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCAB, width)
        self.blocks = nn.ModuleList(Block() for _ in range(5))
        self.head = nn.Linear(width, VOCAB)

    def forward(self, ids: Tensor) -> Tensor:
        x = self.words(ids)
        x = self.blocks[0](x)
        for block in self.blocks[1:]:
            x = block(x)
        logits: Tensor = self.head(x)
        return logits.float()


torch.manual_seed(0)
model = Decoder().to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
tokens = torch.randint(VOCAB, (batch, length + 1), device=device)

for step in range(100_000):
    optimizer.zero_grad()
    with torch.autocast(device, torch.bfloat16, enabled=on_gpu):
        logits = model(tokens[:, :-1])
    loss = functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())
    loss.backward()
    optimizer.step()
    if step % 1000 == 0:
        print(f"step {step}: loss {loss.item():.3f}")
