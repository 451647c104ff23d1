"""Train ResNet50 v1.5 from JPEG files. Parameters: mode, decode, precision, batch (per rank), image_size."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

import perftrial
import training
from images.image_feed import ImageFeed, widen_gpu_queues
from images.image_folder import ImageFolder

CLASSES = 1000
MEAN = (123.675, 116.28, 103.53)  # ImageNet's, on a scale of 0 to 255
STD = (58.395, 57.12, 57.375)


def conv_bn(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
    nn.init.kaiming_normal_(conv.weight, mode="fan_out", nonlinearity="relu")
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.reduce = conv_bn(inputs, width, 1)
        self.mix = conv_bn(width, width, 3, stride)  # v1.5 strides here; v1 strides in `reduce`
        self.expand = conv_bn(width, 4 * width, 1)
        self.shortcut = conv_bn(inputs, 4 * width, 1, stride) if inputs != 4 * width else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.expand(self.mix(self.reduce(x).relu_()).relu_())
        return y.add_(self.shortcut(x)).relu_()


class ResNet50(nn.Module):
    """Takes bytes, as N×H×W×3, so that only a quarter of the data crosses to the GPU."""

    scale: Tensor
    shift: Tensor

    def __init__(self, classes: int = CLASSES, channels_last: bool = True) -> None:
        super().__init__()
        self.layout = torch.channels_last if channels_last else torch.contiguous_format
        self.register_buffer("scale", 1 / torch.tensor(STD))
        self.register_buffer("shift", -torch.tensor(MEAN) / torch.tensor(STD))
        layers: list[nn.Module] = [conv_bn(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
        inputs = 64
        for width, blocks, stride in ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)):
            for block in range(blocks):
                layers.append(Bottleneck(inputs, width, stride if block == 0 else 1))
                inputs = 4 * width
        self.features = nn.Sequential(*layers)
        self.head = nn.Linear(inputs, classes)
        self.to(memory_format=self.layout)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        x = torch.addcmul(self.shift, images, self.scale).permute(0, 3, 1, 2)
        logits: Tensor = self.head(self.features(x.contiguous(memory_format=self.layout)).mean((2, 3)))
        return logits


def build(trial: perftrial.Trial) -> tuple[ResNet50, training.Step]:
    precision = training.set_precision(trial)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    model = ResNet50(channels_last=precision != "FP32").to(trial.device)
    optimizer = training.sgd(model, lr=0.01, momentum=0.9, weight_decay=1e-4)
    return model, training.make_step(trial, model, functional.cross_entropy, optimizer, precision)


def main() -> None:
    widen_gpu_queues()
    trial = perftrial.start()
    on_gpu = training.choice(trial, "decode", ["cpudecode", "gpudecode"]) == "gpudecode"
    if trial.data is None:
        raise ValueError("this workload needs a folder of images; give the suite a `data` entry")
    batch, size = trial.params["batch"], trial.params["image_size"]
    model, step = build(trial)
    with ImageFeed(trial, ImageFolder(trial.data, CLASSES), batch, size, on_gpu) as feed:
        # What the loader stored up while the model compiled would flatter the first samples.
        trial.measure(step, batch, feed.batches(), first_steps=training.FIRST_STEPS + feed.backlog)
    training.check_weights_agree(trial, model)


if __name__ == "__main__":
    main()
