"""Read a folder of images, one subfolder a class, in loader workers."""

from __future__ import annotations

import io
import itertools
import math
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import Dataset

SUFFIXES = (".jpg", ".jpeg", ".png")

Chunk = tuple[int, list[int]]  # a seed for the crops, and which files


class Crop(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    flip: bool


class ImageFolder:
    def __init__(self, root: Path, max_classes: int) -> None:
        by_class: dict[str, list[bytes]] = {}
        for folder, _, names in os.walk(root, followlinks=True):
            files = [n for n in names if n.lower().endswith(SUFFIXES) and not n.startswith(".")]
            if files:
                name = Path(folder).relative_to(root).as_posix().split("/")[0]
                by_class.setdefault(name, []).extend(os.fsencode(f"{folder}/{file}") for file in files)
        if not by_class:
            raise FileNotFoundError(f"no JPEG files under {root}; check `data` in the settings")
        groups = [sorted(by_class[name]) for name in sorted(by_class)]
        # Arrays rather than lists: a forked worker would copy every Python object that it touches.
        self.paths = np.array([path for group in groups for path in group])
        self.labels = np.repeat(np.arange(len(groups)) % max_classes, [len(group) for group in groups])

    def shuffled_chunks(self, length: int, rank: int, world_size: int) -> Iterator[Chunk]:
        """Epoch after epoch, with each rank taking its own share of one common order."""
        epochs = (np.random.default_rng(epoch).permutation(len(self.paths)) for epoch in itertools.count())
        mine = itertools.islice(itertools.chain.from_iterable(epochs), rank, None, world_size)
        for seed in itertools.count(rank, world_size):
            yield seed, [int(index) for index in itertools.islice(mine, length)]

    def open(self, index: int) -> tuple[bytes, Image.Image]:
        """The file's bytes, and the image with only its header read."""
        path = Path(os.fsdecode(self.paths[index]))
        content = path.read_bytes()
        try:
            return content, Image.open(io.BytesIO(content))
        except OSError:
            raise OSError(f"{path} is not an image; remove it from the data folder") from None


def random_crop(width: int, height: int, rng: random.Random) -> Crop:
    """The usual ImageNet crop: 8–100% of the area, an aspect of 3:4 to 4:3, flipped half the time."""
    flip = rng.random() < 0.5
    for _ in range(10):
        area, aspect = width * height * rng.uniform(0.08, 1), (4 / 3) ** rng.uniform(-1, 1)
        w, h = round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect))
        if 0 < w <= width and 0 < h <= height:
            return Crop(rng.randint(0, width - w), rng.randint(0, height - h), w, h, flip)
    side = min(width, height)
    return Crop((width - side) // 2, (height - side) // 2, side, side, flip)


def decode_crop(image: Image.Image, crop: Crop, size: int) -> Tensor:
    """Decode on the CPU to size×size×3 bytes."""
    box = (crop.left, crop.top, crop.left + crop.width, crop.top + crop.height)
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    resized = rgb.resize((size, size), Image.Resampling.BILINEAR, box)
    if crop.flip:
        resized = resized.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return torch.from_numpy(np.array(resized))


class Decoded(Dataset[tuple[Tensor, Tensor]]):
    """`cpudecode`: a chunk of cropped images and their labels."""

    def __init__(self, folder: ImageFolder, size: int) -> None:
        self.folder, self.size = folder, size

    def __getitem__(self, chunk: Chunk) -> tuple[Tensor, Tensor]:
        seed, indices = chunk
        rng = random.Random(seed)
        crops = []
        for index in indices:
            _, image = self.folder.open(index)
            crops.append(decode_crop(image, random_crop(*image.size, rng), self.size))
        return torch.stack(crops), torch.from_numpy(self.folder.labels[indices])


class EncodedBatch(NamedTuple):
    content: Tensor  # the files that the GPU will decode, end to end
    lengths: Tensor
    crops: Tensor  # a row of `Crop` for each of those files
    decoded: Tensor  # the rest, already cropped
    labels: Tensor  # for the files, then for the rest


class Encoded(Dataset[EncodedBatch]):
    """`gpudecode`: a batch of files and the crop to take from each."""

    def __init__(self, folder: ImageFolder, size: int) -> None:
        self.folder, self.size = folder, size

    def __getitem__(self, chunk: Chunk) -> EncodedBatch:
        seed, indices = chunk
        rng = random.Random(seed)
        files, crops, decoded, first, last = [], [], [], [], []
        for index in indices:
            content, image = self.folder.open(index)
            crop = random_crop(*image.size, rng)
            # nvJPEG fails a whole batch for one CMYK file, and ImageNet holds some, and a PNG.
            if image.format == "JPEG" and image.mode in ("RGB", "L"):
                files.append(content)
                crops.append(crop)
                first.append(index)
            else:
                decoded.append(decode_crop(image, crop, self.size))
                last.append(index)
        return EncodedBatch(
            content=torch.from_numpy(np.frombuffer(bytearray().join(files), np.uint8)),
            lengths=torch.tensor([len(file) for file in files]),
            crops=torch.tensor(crops, dtype=torch.int64),
            decoded=torch.stack(decoded) if decoded else torch.empty(0, dtype=torch.uint8),
            labels=torch.from_numpy(self.folder.labels[first + last]),
        )
