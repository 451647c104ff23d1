"""Read, and perhaps decode, images in loader workers.

The workers write into one ring of shared memory. Sending tensors back instead would create and copy
a shared-memory file for every chunk, and would overflow a container's /dev/shm.
"""

from __future__ import annotations

import itertools
import mmap
import random
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from image_folder import Crop, ImageFolder, decode_crop, random_crop

PREFETCH = 2
ROOM_PER_FILE = 1 << 20  # on average; pages that are never touched cost nothing


class Chunk(NamedTuple):
    """Valid until the next one is asked for."""

    files: tuple[Tensor, ...]  # left for the GPU to decode
    crops: Tensor  # a row of `Crop` for each file
    pixels: Tensor  # the other images, decoded and cropped: N×size×size×4
    labels: list[int]  # for the files, then for the others


Task = tuple[int, list[int]]  # the chunk's number, and which images
Receipt = tuple[list[int], list[Crop], list[int]]  # file lengths, crops, labels


class ImageLoader(Dataset[Receipt]):
    def __init__(
        self,
        folder: ImageFolder,
        order: Iterator[int],
        length: int,
        size: int,
        workers: int,
        for_gpu: bool,
        seed: int = 0,
    ) -> None:
        self.folder, self.order, self.length, self.size = folder, order, length, size
        self.workers, self.seed = workers, seed
        self.places = workers * PREFETCH + 1  # those being filled, and the one being used
        self.pixels = _shared(self.places, length, size, size, 4)
        self.content = _shared(self.places, length * ROOM_PER_FILE if for_gpu else 1)

    def chunks(self) -> Generator[Chunk, None, None]:
        tasks = enumerate(iter(lambda: list(itertools.islice(self.order, self.length)), []))
        receipts = DataLoader(
            self,
            batch_size=None,
            sampler=tasks,
            num_workers=self.workers,
            collate_fn=lambda receipt: receipt,
            prefetch_factor=PREFETCH if self.workers else None,
            multiprocessing_context="fork" if self.workers else None,  # the ring is inherited
        )
        return self._unpack(iter(receipts))  # the workers start here, before the caller starts any thread

    def _unpack(self, receipts: Iterator[Receipt]) -> Generator[Chunk, None, None]:
        for number, (lengths, crops, labels) in enumerate(receipts):
            place = number % self.places
            files = self.content[place, : sum(lengths)].split(lengths) if lengths else ()
            pixels = self.pixels[place, : len(labels) - len(files)]
            yield Chunk(files, torch.tensor(crops, dtype=torch.int64), pixels, labels)

    def __getitem__(self, task: Task) -> Receipt:
        number, indices = task
        rng = random.Random(f"{self.seed} {number}")
        content, pixels = self.content[number % self.places].numpy(), self.pixels[number % self.places]
        lengths, crops, first, last = [], [], [], list[int]()
        used = 0
        for index in indices:
            file, image = self.folder.open(index)
            crop = random_crop(*image.size, rng)
            # ImageNet holds CMYK files and a PNG, which nvJPEG does not take, and greyscale files, for
            # which an H100's hardware decoder returns wrong colours.
            if image.format == "JPEG" and image.mode == "RGB" and used + len(file) <= len(content):
                content[used : used + len(file)] = np.frombuffer(file, np.uint8)
                used += len(file)
                lengths.append(len(file))
                crops.append(crop)
                first.append(index)
            else:
                pixels[len(last)] = decode_crop(image, crop, self.size)
                last.append(index)
        return lengths, crops, self.folder.labels[first + last].tolist()


def _shared(*shape: int) -> Tensor:
    return torch.frombuffer(mmap.mmap(-1, int(np.prod(shape))), dtype=torch.uint8).view(shape)
