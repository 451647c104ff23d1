"""Training steps and a loader as anyone would write them, sharing no code with the built-in workloads."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

Step = Callable[[Sequence[Tensor]], Any]


def resnet50(mode: str) -> Step:
    """FP16, channels-last and fused SGD; under DDP, or compiled with CUDA graphs."""
    import torchvision

    model = torchvision.models.resnet50().cuda().to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, weight_decay=1e-4, fused=True)
    if mode == "ddp":
        model = DistributedDataParallel(model, gradient_as_bucket_view=True)
    else:
        model = torch.compile(model, mode="reduce-overhead")
    scaler = torch.amp.GradScaler()

    def step(batch: Sequence[Tensor]) -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.float16):
            loss = nn.functional.cross_entropy(model(batch[0]), batch[1])
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()

    return step


def wdl(model: nn.Module, mode: str, example: Sequence[Tensor]) -> Step:
    """Under DDP; or compiled, with the whole step in one CUDA graph."""
    optimizer = torch.optim.SGD(model.parameters(), 0.01, fused=True)
    forward: Any = (
        DistributedDataParallel(model, gradient_as_bucket_view=True)
        if mode == "ddp"
        else torch.compile(model, dynamic=False)
    )

    def step(batch: Sequence[Tensor]) -> None:
        optimizer.zero_grad()
        loss: Any = nn.functional.binary_cross_entropy_with_logits(forward(*batch[:2]), batch[2])
        loss.backward()
        optimizer.step()

    if mode == "ddp":
        return step
    static, graph, stream = [each.clone() for each in example], torch.cuda.CUDAGraph(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step(static)
    with torch.cuda.graph(graph, stream=stream):
        step(static)

    def replay(batch: Sequence[Tensor]) -> Step:
        for target, source in zip(static, batch, strict=True):
            target.copy_(source)
        graph.replay()
        return step  # keeps the model alive

    return replay


def stock_loader(folder: Path, batch: int, workers: int) -> Iterator[Any]:
    """The pipeline of PyTorch's ImageNet example."""
    from torchvision import datasets, transforms

    normalise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    crop = [transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip()]
    images = datasets.ImageFolder(folder, transforms.Compose([*crop, transforms.ToTensor(), normalise]))
    order = torch.utils.data.RandomSampler(images, replacement=True, num_samples=1 << 20)
    return iter(
        torch.utils.data.DataLoader(images, batch, sampler=order, num_workers=workers, pin_memory=True)
    )
