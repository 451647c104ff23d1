"""Train ResNet50 to accuracy on a folder that holds train/ and val/, each with one subfolder a class.

Parameters: mode, decode, precision, batch (per rank), image_size; and optionally epochs, least_area (of a
training crop), val_share (of the shorter side, in a validation crop) and checkpoint_s.

The figures of the recipe are those that NVIDIA's Deep Learning Examples give for ResNet50 v1.5.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import perftrial
import training
from images.image_feed import ImageFeed, widen_gpu_queues
from images.image_folder import ImageFolder, centre_crop, random_crop
from resnet50 import Bottleneck, ResNet50
from training.checkpoint import Checkpoint
from training.validation import top1

EPOCHS = 50
LR_PER_IMAGE = 0.256 / 256
MOMENTUM = 0.875
WEIGHT_DECAY = 1 / 32768
SMOOTHING = 0.1
WARM_UP = 0.1  # of the training: 5 epochs of 50
BLOCK = 20  # steps in a sample, and between two chances to pause
CHECKPOINT_S = 300  # the most that a cancelled job loses
ALL_CLASSES = 1 << 30


def learning_rate(step: int, steps: int, peak: float) -> float:
    """A linear warm-up, then half a cosine."""
    rising = math.ceil(WARM_UP * steps)
    if step < rising:
        return peak * (step + 1) / rising
    return peak * (1 + math.cos(math.pi * (step - rising) / (steps - rising))) / 2


def open_data(root: Path | None) -> tuple[ImageFolder, ImageFolder]:
    if root is None or not all((root / part).is_dir() for part in ("train", "val")):
        raise FileNotFoundError(f"{root} must hold train/ and val/; check `data` in the settings")
    train, val = (ImageFolder(root / part, ALL_CLASSES) for part in ("train", "val"))
    if odd := sorted(set(train.classes) ^ set(val.classes)):
        where = (
            "val/ or train/ has images outside any class folder" if "." in odd else f"only one has {odd[0]}"
        )
        raise ValueError(f"train/ and val/ in {root} must have the same class folders, but {where}")
    return train, val


def new_model(classes: int, channels_last: bool) -> ResNet50:
    torch.manual_seed(0)
    model = ResNet50(classes, channels_last)
    for block in model.modules():
        if isinstance(block, Bottleneck):  # each starts as the identity, which bears a large learning rate
            torch.nn.init.zeros_(block.expand[1].get_parameter("weight"))
    return model


def main() -> None:
    widen_gpu_queues()
    trial = perftrial.start()
    params, precision = trial.params, training.set_precision(trial)
    on_gpu = training.choice(trial, "decode", ["cpudecode", "gpudecode"]) == "gpudecode"
    train, val = open_data(trial.data)
    batch, size = params["batch"], params["image_size"]
    together = batch * trial.world_size
    steps = math.ceil(params.get("epochs", EPOCHS) * len(train.paths) / together)

    torch.backends.cudnn.benchmark = True
    model = new_model(len(train.classes), precision != "FP32").to(trial.device)
    lr = torch.zeros((), device=trial.device)  # a tensor, or a CUDA graph would keep its first value
    optimizer = training.sgd(model, lr, MOMENTUM, WEIGHT_DECAY, decay_all=False)
    scaler = training.loss_scaler(trial.device, precision)
    checkpoint = Checkpoint(trial, model, optimizer, scaler)
    done, samples = checkpoint.load()
    loss_of = partial(functional.cross_entropy, label_smoothing=SMOOTHING)
    update = training.make_step(trial, model, loss_of, optimizer, precision, scaler)

    def step(images_and_labels: Sequence[Tensor]) -> Tensor:
        nonlocal done
        lr.fill_(learning_rate(done, steps, LR_PER_IMAGE * together))
        done += 1
        return update(images_and_labels)

    cropper = partial(random_crop, least_area=params.get("least_area", 0.08))
    with ImageFeed(trial, train, batch, size, on_gpu, cropper, done) as feed:
        batches, saved_at = feed.batches(), time.monotonic()
        # These compile, and are not timed; one step is always left that is.
        first_steps = trial.most_of_ranks(training.FIRST_STEPS + feed.backlog)
        trial.time_steps(step, min(first_steps, steps - done - 1), batches)
        while done < steps:
            count = min(BLOCK, steps - done)
            seconds, waited = trial.time_steps(step, count, batches)
            samples.append((together * count / seconds, 100 * waited))
            pause = trial.should_pause()
            is_due = trial.any_rank(time.monotonic() - saved_at >= params.get("checkpoint_s", CHECKPOINT_S))
            if done < steps and (pause or is_due):
                checkpoint.save(done, samples)
                saved_at = time.monotonic()
                if trial.rank == 0:
                    print(f"step {done} of {steps} saved")
                if pause:
                    trial.pause()

    training.check_weights_agree(trial, model)
    for throughput, waited in samples:
        trial.report("throughput", throughput)
        trial.report("input_wait", waited)
    centre = partial(centre_crop, share=params.get("val_share", 0.875))
    trial.report("top1", top1(trial, model, val, size, centre, precision))


if __name__ == "__main__":
    main()
