"""Write Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research) as folders of JPEGs: fashion_mnist.py OUT

It reads Debian's package dataset-fashion-mnist, or the folder that FASHION_MNIST names.
"""

from __future__ import annotations

import gzip
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SOURCE = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def write_part(prefix: str, folder: Path) -> None:
    pixels = gzip.decompress((SOURCE / f"{prefix}-images-idx3-ubyte.gz").read_bytes())
    images = np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28)
    labels = gzip.decompress((SOURCE / f"{prefix}-labels-idx1-ubyte.gz").read_bytes())[8:]
    for label in set(labels):
        (folder / str(label)).mkdir(parents=True)

    def write(number: int) -> None:
        # In colour, since greyscale files would bypass the GPU's decoder.
        image = Image.fromarray(images[number]).convert("RGB")
        image.save(folder / str(labels[number]) / f"{number}.jpg", quality=95)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(len(labels))))


if __name__ == "__main__":
    write_part("train", Path(sys.argv[1], "train"))
    write_part("t10k", Path(sys.argv[1], "val"))
