"""A folder of images, one subfolder a class, and the crops that training takes from them."""

from __future__ import annotations

import io
import itertools
import math
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

SUFFIXES = (".jpg", ".jpeg", ".png")


class Crop(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    flip: bool


Cropper = Callable[[int, int, random.Random], Crop]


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
        self.classes = sorted(by_class)
        groups = [sorted(by_class[name]) for name in self.classes]
        # Arrays rather than lists: a forked worker would copy every Python object that it touches.
        self.paths = np.array([path for group in groups for path in group])
        self.labels = np.repeat(np.arange(len(groups)) % max_classes, [len(group) for group in groups])

    def shuffled(self, rank: int, world_size: int, seen: int = 0) -> Iterator[int]:
        """Epoch after epoch, each rank taking its share of one common order, after the `seen` by all."""
        first, skipped = divmod(seen, len(self.paths))
        epochs = (np.random.default_rng(n).permutation(len(self.paths)) for n in itertools.count(first))
        order = itertools.chain.from_iterable(epochs)
        return map(int, itertools.islice(order, skipped + rank, None, world_size))

    def open(self, index: int) -> tuple[bytes, Image.Image]:
        """The file's bytes, and the image with only its header read."""
        path = Path(os.fsdecode(self.paths[index]))
        content = path.read_bytes()
        try:
            return content, Image.open(io.BytesIO(content))
        except OSError:
            raise OSError(f"{path} is not an image; remove it from the data folder") from None


def random_crop(width: int, height: int, rng: random.Random, least_area: float = 0.08) -> Crop:
    """The usual ImageNet crop: 8–100% of the area, an aspect of 3:4 to 4:3, flipped half the time."""
    flip = rng.random() < 0.5
    for _ in range(10):
        area, aspect = width * height * rng.uniform(least_area, 1), (4 / 3) ** rng.uniform(-1, 1)
        w, h = round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect))
        if 0 < w <= width and 0 < h <= height:
            return Crop(rng.randint(0, width - w), rng.randint(0, height - h), w, h, flip)
    side = min(width, height)
    return Crop((width - side) // 2, (height - side) // 2, side, side, flip)


def centre_crop(width: int, height: int, rng: random.Random, share: float = 0.875) -> Crop:
    """The crop for validation takes 224 of 256 pixels along the shorter side."""
    side = max(1, round(share * min(width, height)))
    return Crop((width - side) // 2, (height - side) // 2, side, side, False)


def decode_crop(image: Image.Image, crop: Crop, size: int) -> Tensor:
    """Decode on the CPU to size×size×4 bytes; the fourth is padding."""
    box = (crop.left, crop.top, crop.left + crop.width, crop.top + crop.height)
    region = image.crop(box)
    pixels = bytearray((region if region.mode == "RGB" else region.convert("RGB")).tobytes("raw", "RGBX"))
    # torch resizes bytes with SIMD and Pillow does not; both hold four bytes a pixel, so nothing is repacked.
    source = (
        torch.frombuffer(pixels, dtype=torch.uint8).view(1, crop.height, crop.width, 4).permute(0, 3, 1, 2)
    )
    resized = functional.interpolate(source, (size, size), mode="bilinear", antialias=True)
    words = resized[0].permute(1, 2, 0).contiguous().view(torch.int32)
    return (words.flip(1) if crop.flip else words).view(torch.uint8)
