"""Check a fast result against one computed plainly in double precision."""

from __future__ import annotations

import torch
from torch import Tensor

from perftrial import Trial

ROWS = 128  # of queries at once, so that the check adds little to the peak of memory


def attention(query: Tensor, key: Tensor, value: Tensor, blocks: Tensor | None = None) -> Tensor:
    """`blocks` says which blocks of keys each block of queries may see."""
    query, key, value = query.double(), key.double(), value.double()
    length, parts = query.shape[-2], []
    for start in range(0, length, ROWS):
        scores = query[..., start : start + ROWS, :] @ key.mT / query.shape[-1] ** 0.5
        if blocks is not None:
            block_of = torch.arange(length, device=query.device) // (length // len(blocks))
            scores.masked_fill_(~blocks[block_of[start : start + ROWS]][:, block_of], -torch.inf)
        parts.append(scores.softmax(-1) @ value)
    return torch.cat(parts, -2)


def report_errors(trial: Trial, found: Tensor, expected: Tensor) -> None:
    """The suite's `limits` judge them."""
    if found.shape != expected.shape:
        raise ValueError(f"the result has the shape {tuple(found.shape)}, not {tuple(expected.shape)}")
    found, expected = found.double().flatten(), expected.flatten()
    trial.report("max_abs_diff", float((found - expected).abs().max()))
    trial.report("cosine", float(torch.cosine_similarity(found, expected, dim=0)))
