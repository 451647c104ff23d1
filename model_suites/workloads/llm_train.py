"""Train a Llama-style model with AdamW on generated text.

Parameters: size, task (ddp or fsdp), mode, precision, batch (for each rank), length, loss_steps.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.nn.parallel import DistributedDataParallel

import perftrial
import training
from language.llama import SHAPES, Llama

WORDS = 256  # that the text uses
SURPRISES = 0.25  # the share of its tokens that nothing predicts
# With larger steps the `1b` model's training is chaotic, and rounding alone moves its loss from run to run.
LEARNING_RATES = {"1b": 1e-5, "tiny": 0.2 / 128}
# Dense BF16 TFLOP/s, from NVIDIA's data sheets, by the name that the driver gives.
PEAK_TFLOPS = {
    "NVIDIA A100-SXM4-40GB": 312,
    "NVIDIA A100-SXM4-80GB": 312,
    "NVIDIA A100-PCIE-40GB": 312,
    "NVIDIA A100 80GB PCIe": 312,
    "NVIDIA H100 80GB HBM3": 989,
    "NVIDIA H100 PCIe": 756,
    "NVIDIA H100 NVL": 835,
    "NVIDIA H200": 989,
    "NVIDIA H200 NVL": 835,
    "NVIDIA L40S": 362,
}


def learnable_text(rows: int, length: int, seed: int) -> Tensor:
    """Each token follows from the one before it by a fixed rule, or is a surprise."""
    follower = torch.randperm(WORDS, generator=torch.Generator().manual_seed(0))
    random = torch.Generator().manual_seed(1 + seed)
    text = torch.randint(WORDS, (length, rows), generator=random)
    is_surprise = torch.rand(length, rows, generator=random) < SURPRISES
    for place in range(1, length):
        text[place] = torch.where(is_surprise[place], text[place], follower[text[place - 1]])
    return text.T.contiguous()


def distributed(trial: perftrial.Trial, model: Llama, parallel: str, precision: str) -> nn.Module:
    if parallel == "fsdp":
        mesh = init_device_mesh(trial.device.type, (trial.world_size,))
        policy = MixedPrecisionPolicy(training.AUTOCAST[precision], reduce_dtype=torch.float32)
        for module in (*model.blocks, model):
            fully_shard(module, mesh=mesh, mp_policy=policy)
    elif trial.world_size > 1:
        # The blocks are compiled one by one, so their gradients already overlap with the exchange.
        torch._dynamo.config.optimize_ddp = False
        return DistributedDataParallel(model, gradient_as_bucket_view=True)
    return model


def build(trial: perftrial.Trial) -> tuple[Llama, Callable[[], Tensor]]:
    """The model, and a function that trains it on the next batch and returns the loss."""
    params, precision = trial.params, training.choice(trial, "precision", ["BF16", "TF32", "FP32"])
    training.set_precision(trial)
    torch.manual_seed(0)
    with trial.device:
        model = Llama(SHAPES[training.choice(trial, "size", list(SHAPES))])
    if training.choice(trial, "mode", ["eager", "graph"]) == "graph":
        model.compile_parts()
    parallel = training.choice(trial, "task", ["ddp", "fsdp"])
    forward = distributed(trial, model, parallel, precision)
    optimizer = torch.optim.AdamW(
        model.parameters(), LEARNING_RATES[params["size"]], betas=(0.9, 0.95), fused=True
    )
    text = learnable_text(params["batch"] * params["loss_steps"], params["length"] + 1, trial.rank)
    batches = itertools.cycle(text.to(trial.device).split(params["batch"]))

    def step() -> Tensor:
        batch = next(batches)
        # FSDP has its own casts, as it gathers the weights.
        with training.autocast(trial.device, "FP32" if parallel == "fsdp" else precision):
            loss: Tensor = forward(batch[:, :-1], batch[:, 1:])
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    return model, step


def main() -> None:
    trial = perftrial.start()
    params = trial.params
    model, step = build(trial)
    trial.loss_steps = params["loss_steps"]  # After so many, the text begins again.
    trial.time_steps(step, trial.loss_steps, None)
    tokens = params["batch"] * params["length"]
    seconds = trial.measure(step, tokens, first_steps=1)
    card = torch.cuda.get_device_name() if trial.device.type == "cuda" else ""
    if card in PEAK_TFLOPS and params["precision"] == "BF16":
        tflops = model.training_flops(params["length"]) * tokens / seconds / 1e12
        trial.report("peak_share", 100 * tflops / PEAK_TFLOPS[card])
    if params["task"] == "ddp":
        training.check_weights_agree(trial, model)


if __name__ == "__main__":
    main()
