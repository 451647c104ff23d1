"""Decode a batch of JPEGs of mixed sizes on the GPU, then crop, resize and flip them in one kernel."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from perftrial import Trial

# In order of preference: torchvision's decoder is deprecated in favour of TorchCodec's.
BACK_ENDS = {
    "torchcodec": "torchcodec.decoders",
    "torchvision": "torchvision.io",
    "nvimgcodec": "nvidia.nvimgcodec",
}
BLOCK = 1024


class Decoded(NamedTuple):
    images: Sequence[Any]  # they own the memory
    places: list[tuple[int, ...]]  # of each: its address, and its strides by colour, row and column


Decode = Callable[[Sequence[Tensor], torch.device], Decoded]


class Decoder:
    def __init__(self, name: str) -> None:
        module = importlib.import_module(BACK_ENDS[name])
        make = _by_nvimgcodec if name == "nvimgcodec" else _by_torch
        self.name = name
        self.version = (module if name == "nvimgcodec" else importlib.import_module(name)).__version__
        self.decode = make(module)

    def decode_into(self, output: Tensor, files: Sequence[Tensor], crops: Tensor) -> None:
        decoded = self.decode(files, output.device)
        crop_into(output, decoded.places, crops)
        # The libraries write on streams of their own, and will soon reuse the images' memory.
        torch.cuda.current_stream().synchronize()


def _by_torch(module: Any) -> Decode:
    decode_jpeg = module.decode_jpeg

    def decode(files: Sequence[Tensor], device: torch.device) -> Decoded:
        images = decode_jpeg(list(files), mode="RGB", device=device)
        return Decoded(images, [(image.data_ptr(), *image.stride()) for image in images])

    return decode


def _by_nvimgcodec(module: Any) -> Decode:
    kinds = (module.BackendKind.HW_GPU_ONLY, module.BackendKind.HYBRID_CPU_GPU)
    decoder = module.Decoder(
        torch.cuda.current_device(), max_num_cpu_threads=2, backends=[module.Backend(kind) for kind in kinds]
    )

    def decode(files: Sequence[Tensor], device: torch.device) -> Decoded:
        stream = torch.cuda.current_stream(device).cuda_stream
        images = decoder.decode([file.numpy() for file in files], cuda_stream=stream)
        if any(image is None for image in images):
            raise OSError("nvImageCodec could not decode an image")
        arrays = [image.__cuda_array_interface__ for image in images]
        rows = [(each["strides"] or [3 * each["shape"][1]])[0] for each in arrays]
        return Decoded(images, [(each["data"][0], 1, row, 3) for each, row in zip(arrays, rows, strict=True)])

    return decode


def find_decoder(trial: Trial) -> Decoder:
    """The library that the `decoder` parameter names, else the first that loads."""
    wanted = trial.params.get("decoder")
    if wanted is not None and wanted not in BACK_ENDS:
        raise ValueError(f"parameter 'decoder' is {wanted!r}; choose from {', '.join(BACK_ENDS)}")
    problems = []
    for name in [wanted] if wanted else BACK_ENDS:
        try:
            decoder = Decoder(name)
        except Exception as error:  # one built for another torch fails in many ways
            problems.append(f"{name}: {error}")
            continue
        trial.note("decoder", f"{name} {decoder.version}")
        return decoder
    trial.skip(f"no GPU decoder loads ({'; '.join(problems)})")


def crop_into(output: Tensor, places: list[tuple[int, ...]], crops: Tensor) -> None:
    """Fill N×size×size×3 bytes from the decoded images. Bilinear, without antialiasing."""
    table = torch.cat([torch.tensor(places), crops], dim=1).pin_memory().to(output.device, non_blocking=True)
    size = output.shape[1]
    _crop_kernel[(triton.cdiv(size * size * 3, BLOCK), len(places))](table, output, size, BLOCK)


@triton.jit  # type: ignore[untyped-decorator]
def _crop_kernel(table: tl.tensor, output: tl.tensor, size: tl.constexpr, block: tl.constexpr) -> None:
    image = tl.program_id(1).to(tl.int64)
    row = table + image * 9
    source = tl.load(row).to(tl.pointer_type(tl.uint8))
    plane, down, across = tl.load(row + 1), tl.load(row + 2), tl.load(row + 3)
    left, top, width, height = tl.load(row + 4), tl.load(row + 5), tl.load(row + 6), tl.load(row + 7)
    index = tl.program_id(0) * block + tl.arange(0, block)
    inside = index < size * size * 3
    column = index // 3 % size
    column = tl.where(tl.load(row + 8) != 0, size - 1 - column, column)
    x = tl.maximum((column + 0.5) * width / size - 0.5, 0.0)
    y = tl.maximum((index // (3 * size) + 0.5) * height / size - 0.5, 0.0)
    x0, y0 = x.to(tl.int32), y.to(tl.int32)
    corner = source + index % 3 * plane + (top + y0) * down + (left + x0) * across
    right, below = tl.where(x0 + 1 < width, across, 0), tl.where(y0 + 1 < height, down, 0)
    fx, fy = x - x0, y - y0
    upper = tl.load(corner, inside) * (1 - fx) + tl.load(corner + right, inside) * fx
    lower = tl.load(corner + below, inside) * (1 - fx) + tl.load(corner + below + right, inside) * fx
    value = upper * (1 - fy) + lower * fy + 0.5
    tl.store(output + image * size * size * 3 + index, value.to(tl.uint8), inside)
