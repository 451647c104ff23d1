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
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from images.image_folder import Crop, Cropper, ImageFolder, decode_crop, random_crop

PREFETCH = 2
ROOM_PER_FILE = 192 << 10  # on average; files that do not fit are decoded on the CPU
ORIENTATION = 0x112  # the EXIF tag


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
        cropper: Cropper = random_crop,
        first: int = 0,  # the first chunk's number, which seeds its crops
    ) -> None:
        self.folder, self.order, self.length, self.size = folder, order, length, size
        self.workers, self.seed, self.cropper, self.first = workers, seed, cropper, first
        self.places = workers * PREFETCH + 1  # those being filled, and the one being used
        self.pixels = _shared(self.places, length, size, size, 4)
        self.content = _shared(self.places, max(length, 32) * ROOM_PER_FILE if for_gpu else 1)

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
        rng = random.Random(f"{self.seed} {self.first + number}")
        content, pixels = self.content[number % self.places].numpy(), self.pixels[number % self.places]
        lengths, crops, first, last = [], [], [], list[int]()
        used = 0
        for index in indices:
            file, image = self.folder.open(index)
            crop = self.cropper(*image.size, rng)
            if used + len(file) <= len(content) and _suits_gpu(image):
                content[used : used + len(file)] = np.frombuffer(file, np.uint8)
                used += len(file)
                lengths.append(len(file))
                crops.append(crop)
                first.append(index)
            else:
                pixels[len(last)] = decode_crop(image, crop, self.size)
                last.append(index)
        return lengths, crops, self.folder.labels[first + last].tolist()


def _suits_gpu(image: Image.Image) -> bool:
    """nvJPEG takes neither CMYK nor ImageNet's one PNG, and an H100's decoder gets greyscale wrong.

    An image that EXIF turns would come back in another shape than its crop was drawn for.
    """
    is_turned = "exif" in image.info and image.getexif().get(ORIENTATION, 1) != 1
    return image.format == "JPEG" and image.mode == "RGB" and not is_turned


def _shared(*shape: int) -> Tensor:
    return torch.frombuffer(mmap.mmap(-1, int(np.prod(shape))), dtype=torch.uint8).view(shape)
