"""Train Wide & Deep on Criteo-shaped data.

Parameters: mode, precision, batch (global), vocab, embedding, hidden_layers.
"""

from __future__ import annotations

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

import perftrial
import training

DENSE_FIELDS = 13
SPARSE_FIELDS = 26
HIDDEN_WIDTH = 1024
RESIDENT_ROWS = 1 << 17  # at least; and at least four batches, so that none stays in a cache


class WideAndDeep(nn.Module):
    def __init__(self, vocab: int, embedding: int, hidden_layers: int) -> None:
        super().__init__()
        self.wide = nn.Embedding(vocab, 1)
        self.deep = nn.Embedding(vocab, embedding)
        for table in (self.wide, self.deep):
            nn.init.uniform_(table.weight, -0.05, 0.05)
        layers: list[nn.Module] = []
        inputs = SPARSE_FIELDS * embedding + DENSE_FIELDS
        for _ in range(hidden_layers):
            layers += [nn.Linear(inputs, HIDDEN_WIDTH), nn.ReLU(), nn.Dropout(0.5)]
            inputs = HIDDEN_WIDTH
        self.layers = nn.Sequential(*layers, nn.Linear(inputs, 1))

    def forward(self, dense: Tensor, ids: Tensor) -> Tensor:
        deep = self.layers(torch.cat([self.deep(ids).flatten(1), dense], dim=1))
        logits: Tensor = deep + self.wide(ids).sum(dim=1)
        return logits.squeeze(1)


def criteo_like(rows: int, vocab: int, seed: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Dense fields, ids and clicks. Fields range from a few ids to a large share of the vocabulary."""
    if vocab < 4 * SPARSE_FIELDS:
        raise ValueError(f"parameter 'vocab' must be at least {4 * SPARSE_FIELDS}")
    random = torch.Generator(device).manual_seed(seed)
    shares = torch.logspace(0, 5, SPARSE_FIELDS, dtype=torch.float64, device=device)
    sizes = 3 + ((vocab - 3 * SPARSE_FIELDS) * shares / shares.sum()).long()
    # A log-uniform rank follows Zipf's law: the k-th id of a field is drawn in proportion to 1/k.
    uniform = torch.rand(rows, SPARSE_FIELDS, generator=random, device=device)
    ranks = ((sizes + 1) ** uniform).long().sub(1).minimum(sizes - 1)
    dense = torch.empty(rows, DENSE_FIELDS, device=device).log_normal_(0, 1.5, generator=random).log1p()
    chance = torch.sigmoid(dense[:, 0] - dense[:, 1] + ranks[:, 0] % 2 - 1.8)
    return dense, ranks + (sizes.cumsum(0) - sizes), torch.bernoulli(chance, generator=random)


def main() -> None:
    trial = perftrial.start()
    params = trial.params
    precision = training.set_precision(trial)
    batch, remainder = divmod(params["batch"], trial.world_size)
    if remainder:
        trial.skip(f"a global batch of {params['batch']} does not divide over {trial.world_size} ranks")
    torch.manual_seed(0)
    with trial.device:
        model = WideAndDeep(params["vocab"], params["embedding"], params["hidden_layers"])
    optimizer = training.sgd(model, lr=0.01)
    step = training.make_step(trial, model, functional.binary_cross_entropy_with_logits, optimizer, precision)
    columns = criteo_like(batch * max(4, RESIDENT_ROWS // batch), params["vocab"], trial.rank, trial.device)
    batches = itertools.cycle(zip(*(column.split(batch) for column in columns), strict=True))
    trial.measure(lambda: step(next(batches)), batch, first_steps=training.FIRST_STEPS)
    training.check_weights_agree(trial, model)


if __name__ == "__main__":
    main()
