"""The built-in workloads against plain PyTorch, in one process: python benchmarks/gpu_ratios.py

Needs a GPU with 64 GB and torchvision. The two sides of a ratio are timed in turns.
"""

import gc
import itertools
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional

import plain_torch
from timing import seconds, show
from tracker import bundled
from tracker.measure.launch import ONE_RANK

sys.path += [str(bundled.HARNESS), str(bundled.HARNESS.parent)]

import make_images
import perftrial
import resnet50
import training
import wdl
from images import image_feed
from images.image_folder import ImageFolder

BATCH, VOCAB = 512, 2322444


def resident_resnet(trial: perftrial.Trial, mode: str) -> tuple[training.Step, float]:
    trial.params.update(mode=mode, precision="FP16")
    pixels = torch.randint(256, (BATCH, 224, 224, 3), dtype=torch.uint8, device="cuda")
    labels = torch.randint(1000, (BATCH,), device="cuda")
    (_, ours), plain = resnet50.build(trial), plain_torch.resnet50(mode)
    floats = (pixels / 64 - 2).permute(0, 3, 1, 2)
    ours_s, plain_s = seconds(partial(ours, (pixels, labels)), partial(plain, (floats, labels)), steps=6)
    show(f"ResNet50 {mode} FP16, resident", BATCH, ours_s, "plain", plain_s)
    return ours, ours_s


def fed_resnet(trial: perftrial.Trial, step: training.Step, step_s: float, folder: Path) -> None:
    images = ImageFolder(folder, 1000)
    with image_feed.ImageFeed(trial, images, BATCH, 224, gpu_decode=True) as feed:
        batches = feed.batches()
        [fed_s] = seconds(lambda: step(next(batches)), steps=10, first=30)
    show("gpudecode", BATCH, fed_s, "resident", step_s)
    with image_feed.ImageFeed(trial, images, BATCH, 224, gpu_decode=False) as feed:
        batches = feed.batches()
        [loader_s] = seconds(partial(next, batches), steps=10, first=10)
        [fed_s] = seconds(lambda: step(next(batches)), steps=10, first=10)
    show("cpudecode", BATCH, fed_s, "the slower of loader and step", max(loader_s, step_s))
    workers = image_feed.loader_workers(trial.device)
    stock = plain_torch.stock_loader(folder, 64, workers)  # small batches, which it sends most evenly
    [stock_s] = seconds(partial(next, stock), steps=4 * workers, first=4 * workers, turns=3)
    show(f"loader alone, {workers} workers", BATCH, loader_s, "stock", stock_s * BATCH / 64)


def resident_wdl(trial: perftrial.Trial, mode: str, batch: int) -> float:
    trial.params.update(mode=mode, precision="FP32")
    with trial.device:
        own, other = (wdl.WideAndDeep(VOCAB, 16, 2) for _ in range(2))
    columns = wdl.criteo_like(4 * batch, VOCAB, 0, trial.device)
    data = list(zip(*(column.split(batch) for column in columns), strict=True))
    loss, batches = functional.binary_cross_entropy_with_logits, itertools.cycle(data)
    ours = training.make_step(trial, own, loss, training.sgd(own, 0.01), training.set_precision(trial))
    plain = plain_torch.wdl(other, mode, data[0])
    works = (lambda: ours(next(batches)), lambda: plain(next(batches)))
    ours_s, plain_s = seconds(*works, steps=max(4, 25_000 // batch), turns=15)
    show(f"WDL {mode} b{batch}", batch, ours_s, "plain", plain_s)
    return ours_s


def main() -> None:
    os.environ.update(ONE_RANK)
    image_feed.widen_gpu_queues()
    torch.set_num_threads(1)
    trial = perftrial.start()
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {os.cpu_count()} cores")
    resident_resnet(trial, "ddp")
    gc.collect()
    torch.cuda.empty_cache()
    with tempfile.TemporaryDirectory() as folder:
        make_images.write_all(Path(folder))
        fed_resnet(trial, *resident_resnet(trial, "graph"), Path(folder))
    for batch in (512, 65536):
        ddp_s, graph_s = (resident_wdl(trial, mode, batch) for mode in ("ddp", "graph"))
        show(f"WDL graph b{batch}", batch, graph_s, "ddp", ddp_s)


if __name__ == "__main__":
    main()
