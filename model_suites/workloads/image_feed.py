"""Bring batches of cropped images to the device while the previous step is still running."""

from __future__ import annotations

import math
import os
import queue
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from image_folder import Decoded, Encoded, ImageFolder
from perftrial import Trial

CHUNK = 32  # all workers share each batch; a batch for each worker would arrive in bursts
MAX_WORKERS = 32
READ_WORKERS = 4  # enough to read files and headers for the GPU's decoder
PREFETCH = 2
SLOTS = 3


@dataclass
class Slot:
    """A batch's place on the GPU. A fixed few keep memory the same from run to run."""

    images: Tensor
    labels: Tensor
    filled: torch.cuda.Event = field(default_factory=torch.cuda.Event)
    used: torch.cuda.Event = field(default_factory=lambda: torch.cuda.Event(blocking=True))


class ImageFeed:
    def __init__(self, trial: Trial, folder: ImageFolder, batch: int, size: int, gpu_decode: bool) -> None:
        self.device, self.batch, self.size = trial.device, batch, size
        on_gpu = self.device.type == "cuda"
        self.decoder = None
        if gpu_decode:
            if not on_gpu:
                trial.skip("gpudecode needs a GPU")
            import gpu_decode as gpu  # needs Triton and a decoder, which cpudecode does without

            self.decoder = gpu.find_decoder(trial)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        spare = cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
        workers = max(1, min(spare, READ_WORKERS if gpu_decode else MAX_WORKERS)) if on_gpu else 1
        self.chunk = batch if gpu_decode else max(n for n in range(1, CHUNK + 1) if batch % n == 0)
        self.backlog = math.ceil(workers * PREFETCH * self.chunk / batch) + (SLOTS if on_gpu else 0)
        trial.note("loader_workers", workers)
        loader: DataLoader[object] = DataLoader(
            (Encoded if gpu_decode else Decoded)(folder, size),
            batch_size=None,
            sampler=folder.shuffled_chunks(self.chunk, trial.rank, trial.world_size),
            num_workers=workers,
            prefetch_factor=PREFETCH,
            pin_memory=on_gpu,
        )
        self.chunks = iter(loader)
        self.free: queue.SimpleQueue[Slot | None] = queue.SimpleQueue()
        self.ready: queue.SimpleQueue[Slot | BaseException] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._keep_filling, daemon=True)

    def __enter__(self) -> ImageFeed:
        if self.device.type == "cuda":
            for _ in range(SLOTS):
                images = torch.empty(
                    self.batch, self.size, self.size, 3, dtype=torch.uint8, device=self.device
                )
                self.free.put(Slot(images, torch.empty(self.batch, dtype=torch.int64, device=self.device)))
            torch.cuda.synchronize()
            self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.thread.is_alive():
            self.free.put(None)
            self.thread.join(30)
        del self.chunks

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """A batch is valid until the next one is asked for."""
        while self.device.type != "cuda":
            images, labels = zip(*(next(self.chunks) for _ in range(self.batch // self.chunk)), strict=True)
            yield torch.cat(images), torch.cat(labels)
        while True:
            slot = self.ready.get()
            if isinstance(slot, BaseException):
                raise slot
            slot.filled.wait()
            yield slot.images, slot.labels
            slot.used.record()
            self.free.put(slot)

    def _keep_filling(self) -> None:
        try:
            torch.cuda.set_device(self.device)
            # High priority, or its small kernels would queue behind the training step's large ones.
            with torch.cuda.stream(torch.cuda.Stream(priority=-1)):
                while (slot := self.free.get()) is not None:
                    slot.used.synchronize()
                    self._fill(slot)
                    slot.filled.record()
                    self.ready.put(slot)
        except BaseException as error:
            self.ready.put(error)

    def _fill(self, slot: Slot) -> None:
        if self.decoder is not None:
            batch = next(self.chunks)
            self.decoder.decode_into(slot.images, batch)
            slot.labels.copy_(batch.labels, non_blocking=True)
            return
        for start in range(0, self.batch, self.chunk):
            images, labels = next(self.chunks)
            slot.images[start : start + self.chunk].copy_(images, non_blocking=True)
            slot.labels[start : start + self.chunk].copy_(labels, non_blocking=True)
