"""Bring batches of cropped images to the device while the previous step is still running."""

from __future__ import annotations

import math
import os
import queue
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from images.image_folder import Cropper, ImageFolder, random_crop
from images.image_loader import PREFETCH, ImageLoader
from perftrial import Trial

CHUNK = 32  # all workers share each batch; a batch for each worker would arrive in bursts
MAX_WORKERS = 32
READ_WORKERS = 4  # enough to read files and headers for the GPU's decoder
SLOTS = 3


@dataclass
class Slot:
    """A batch's place on the GPU. A fixed few keep memory the same from run to run."""

    images: Tensor
    labels: Tensor
    used: torch.cuda.Event | None = None  # after the step that last trained on it


def widen_gpu_queues() -> None:
    """Call before CUDA starts.

    nvJPEG drives an H100's engines from 14 streams. With the default of 8 hardware queues some share the
    training step's queue and wait behind it, so that decoding and training take turns.
    """
    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")


def loader_workers(device: torch.device, most: int = MAX_WORKERS) -> int:
    """This rank's share of the cores, less one for the step."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    spare = cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    return max(1, min(spare, most)) if device.type == "cuda" else 1


class ImageFeed:
    def __init__(
        self,
        trial: Trial,
        folder: ImageFolder,
        batch: int,
        size: int,
        gpu_decode: bool,
        cropper: Cropper = random_crop,
        done: int = 0,  # batches, in an earlier launch of the same training
    ) -> None:
        self.device, self.batch, self.size = trial.device, batch, size
        on_gpu = self.device.type == "cuda"
        self.decoder = None
        if gpu_decode:
            if not on_gpu:
                trial.skip("gpudecode needs a GPU")
            from images import gpu_decode as gpu  # needs Triton and a decoder, which cpudecode does without

            self.decoder = gpu.find_decoder(trial)
        workers = loader_workers(self.device, READ_WORKERS if gpu_decode else MAX_WORKERS)
        self.chunk = batch if gpu_decode else max(n for n in range(1, CHUNK + 1) if batch % n == 0)
        self.backlog = math.ceil(workers * PREFETCH * self.chunk / batch) + (SLOTS if on_gpu else 0)
        trial.note("loader_workers", workers)
        order = folder.shuffled(trial.rank, trial.world_size, done * batch * trial.world_size)
        first = done * batch // self.chunk
        loader = ImageLoader(folder, order, self.chunk, size, workers, gpu_decode, trial.rank, cropper, first)
        self.chunks = loader.chunks()
        self.ring = loader.content if gpu_decode else loader.pixels
        self.is_pinned = False
        self.padded = torch.empty(batch, size, size, 4, dtype=torch.uint8, device=self.device)
        self.free: queue.SimpleQueue[Slot | None] = queue.SimpleQueue()
        self.ready: queue.SimpleQueue[Slot | BaseException] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._keep_filling, daemon=True)

    def __enter__(self) -> ImageFeed:
        if self.device.type == "cuda":
            # The GPU then reads the workers' memory itself, with no copy on the host.
            self.is_pinned = not int(_runtime().cudaHostRegister(self.ring.data_ptr(), self.ring.nbytes, 0))
            for _ in range(SLOTS):
                self.free.put(self._new_slot())
            torch.cuda.synchronize()
            self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.thread.is_alive():
            self.free.put(None)
            self.thread.join(30)
        if not self.thread.is_alive():
            self.chunks.close()
            if self.is_pinned:
                _runtime().cudaHostUnregister(self.ring.data_ptr())

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """A batch is valid until the next one is asked for."""
        while self.device.type != "cuda":
            slot = self._new_slot()
            self._fill(slot)
            yield slot.images, slot.labels
        while True:
            ready = self.ready.get()
            if isinstance(ready, BaseException):
                raise ready
            yield ready.images, ready.labels
            ready.used = torch.cuda.Event(blocking=True)
            ready.used.record()
            self.free.put(ready)

    def _new_slot(self) -> Slot:
        images = torch.empty(self.batch, self.size, self.size, 3, dtype=torch.uint8, device=self.device)
        return Slot(images, torch.empty(self.batch, dtype=torch.int64, device=self.device))

    def _keep_filling(self) -> None:
        try:
            torch.cuda.set_device(self.device)
            # High priority, or its small kernels would queue behind the training step's large ones.
            with torch.cuda.stream(torch.cuda.Stream(priority=-1)):
                while (slot := self.free.get()) is not None:
                    if slot.used is not None:
                        slot.used.synchronize()
                    self._fill(slot)
                    torch.cuda.current_stream().synchronize()
                    self.ready.put(slot)
        except BaseException as error:
            self.ready.put(error)

    def _fill(self, slot: Slot) -> None:
        labels, decoded = [], 0
        for start in range(0, self.batch, self.chunk):
            chunk = next(self.chunks)
            if chunk.files and self.decoder is not None:  # the batch is then one chunk
                decoded = len(chunk.files)
                self.decoder.decode_into(slot.images[:decoded], chunk.files, chunk.crops)
            self.padded[start + decoded : start + self.chunk].copy_(chunk.pixels)
            labels += chunk.labels
        slot.labels.copy_(torch.tensor(labels))
        # Once a batch: a copy goes past the step's kernels, but a kernel has to wait for its turn.
        slot.images[decoded:] = self.padded[decoded:, :, :, :3]


def _runtime() -> Any:
    return torch.cuda.cudart()
