"""Top-1 accuracy over all ranks."""

from __future__ import annotations

import torch
import torch.distributed as dist
from torch import nn

import training
from images.image_feed import CHUNK, loader_workers
from images.image_folder import Cropper, ImageFolder
from images.image_loader import ImageLoader
from perftrial import Trial


@torch.no_grad()
def top1(
    trial: Trial, model: nn.Module, folder: ImageFolder, size: int, cropper: Cropper, precision: str
) -> float:
    """The accuracy in percent. Each image counts once: no rank's share is padded or cut."""
    model.eval()
    for buffer in model.buffers() if trial.world_size > 1 else ():
        dist.broadcast(buffer, 0)  # each rank has updated the running statistics with its own last batch
    share = iter(range(trial.rank, len(folder.paths), trial.world_size))
    loader = ImageLoader(folder, share, CHUNK, size, loader_workers(trial.device), False, cropper=cropper)
    counts = torch.zeros(2, dtype=torch.int64, device=trial.device)
    for chunk in loader.chunks():
        with training.autocast(trial.device, precision):
            guesses = model(chunk.pixels.to(trial.device)[..., :3]).argmax(1)
        counts[0] += (guesses == torch.tensor(chunk.labels, device=trial.device)).sum()
        counts[1] += len(chunk.labels)
    if trial.world_size > 1:
        dist.all_reduce(counts)
    right, seen = counts.tolist()
    trial.note("validation_images", seen)
    return float(100 * right / seen)
