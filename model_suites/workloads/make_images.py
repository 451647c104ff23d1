"""Write seeded JPEGs that cost about as much to decode as ImageNet's: make_images.py FOLDER [COUNT]

Like ImageNet they average about 110 kB, are mostly near 500×375, and include some greyscale, CMYK
and large ones.
"""

from __future__ import annotations

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

COUNT = 1024
CLASSES = 16
SIZES = [(500, 375), (500, 333), (375, 500), (333, 500), (500, 500), (400, 300), (213, 160), (1280, 960)]
SHARES = [0.42, 0.2, 0.11, 0.07, 0.06, 0.09, 0.04, 0.01]


def write_image(folder: Path, number: int) -> None:
    random = np.random.default_rng(number)
    width, height = SIZES[random.choice(len(SIZES), p=SHARES)]
    width, height = width - int(random.integers(8)), height - int(random.integers(8))
    colours = Image.fromarray(random.integers(32, 224, (height // 16, width // 16, 3), dtype=np.uint8))
    smooth = np.asarray(colours.resize((width, height), Image.Resampling.BILINEAR))
    grain = random.integers(-21, 22, (height, width, 1), dtype=np.int16)
    image = Image.fromarray((smooth + grain).astype(np.uint8))
    mode = "CMYK" if number % 1024 == 7 else "L" if number % 64 == 3 else "RGB"
    path = folder / f"class{number % CLASSES:02}" / f"{number:05}.jpg"
    path.parent.mkdir(parents=True, exist_ok=True)
    image.convert(mode).save(path, quality=92, subsampling=int(random.choice([0, 2])))


def write_all(folder: Path, count: int = COUNT) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda number: write_image(folder, number), range(count)))


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), *map(int, sys.argv[2:3]))
