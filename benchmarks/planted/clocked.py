"""Train the decoder beside this file, and print what the script itself sees: clocked.py HOW RUNS ROLE

HOW is loop, compiled, trainer or lightning. RUNS such processes start side by side in one folder, and then
take turns. The ROLE `switching` leaves the tracker's hooks out of one step in each pair, since two processes
differ by more than the hooks cost. Chance picks that step, so a rhythm of the loop's own favours neither.
"""

import fcntl
import json
import os
import random
import sys
import time
from collections import defaultdict
from itertools import compress, pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch
from model import VOCAB, Decoder
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader

how, runs, role = sys.argv[1:]
on_gpu = torch.cuda.is_available()
device = "cuda" if on_gpu else "cpu"
width, layers, batch, length = (768, 8, 16, 1024) if on_gpu else (64, 1, 2, 16)
WARM, TIMED = 14, 1014 if role == "switching" else 514 if role == "attached" else 64
PROFILED = TIMED + 3
torch.set_num_threads(1)
rows: Any = [torch.randint(VOCAB, (length + 1,))] * batch * (PROFILED + 1)
ticks: list[float] = []
in_hooks: dict[int, float] = defaultdict(float)  # the seconds after each tick
chance = random.Random(0)
has_hooks = [each for _ in range(PROFILED) for each in chance.sample([True, False], 2)]  # after each tick
lock = Path("lock").open("a")  # noqa: SIM115
profile = torch.autograd.profiler.profile(use_device="cuda" if on_gpu else None, use_kineto=True)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.decoder = Decoder(width, layers)

    def forward(self, ids: Tensor) -> dict[str, Tensor]:
        with torch.autocast(device, torch.bfloat16, enabled=on_gpu):
            logits = self.decoder(ids[:, :-1])
        return {"loss": functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())}


def tick(*_: Any, **__: Any) -> None:
    """It waits for the device, as reading the loss does. So no work of the host's can hide."""
    if on_gpu:
        torch.cuda.synchronize()
    ticks.append(time.perf_counter())
    if len(ticks) == 1:
        Path(f"ready{os.getpid()}").touch()
        while len(list(Path().glob("ready*"))) < int(runs):
            time.sleep(0.1)
        fcntl.flock(lock, fcntl.LOCK_EX)
        time.sleep(1.5)  # The process before this one is still ending.
    if role == "switching":
        hooks.__enter__, hooks.__exit__ = switched_on if has_hooks[len(ticks) - 1] else (switched_off,) * 2
    if len(ticks) == TIMED:
        profile.__enter__()
    if len(ticks) == PROFILED:
        profile.__exit__(None, None, None)


def switched_off(*_: Any) -> None:
    pass


def timed(hook: Any) -> Any:
    def call(*given: Any) -> None:
        start = time.perf_counter()
        hook(*given)
        in_hooks[len(ticks) - 1] += time.perf_counter() - start

    return call


def train_in_a_loop(model: Any) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    for ids in DataLoader(rows, batch):
        optimizer.zero_grad()
        model(ids.to(device))["loss"].backward()
        optimizer.step()
        tick()


def train_with_trainer(model: Model) -> None:
    import transformers

    callback = transformers.TrainerCallback()
    callback.on_step_end = tick
    arguments = transformers.TrainingArguments(
        "out", per_device_train_batch_size=batch, num_train_epochs=1, save_strategy="no", report_to=[]
    )
    transformers.Trainer(
        model, arguments, None, [{"ids": each} for each in rows], callbacks=[callback]
    ).train()


def train_with_lightning(model: Model) -> None:
    import lightning

    class Module(lightning.LightningModule):  # type: ignore[misc]
        on_train_batch_end = tick

        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def training_step(self, ids: Tensor) -> Any:
            return self.model(ids)["loss"]

        def configure_optimizers(self) -> torch.optim.Optimizer:
            return torch.optim.AdamW(self.parameters(), fused=True)

    trainer = lightning.Trainer(devices=1, max_epochs=1, logger=False, enable_checkpointing=False)
    trainer.fit(Module(), DataLoader(rows, batch))


if role == "switching":
    hooks = sys.modules["perfattach.wrapping"]._Uncompiled
    switched_on = timed(hooks.__enter__), timed(hooks.__exit__)
with torch.device(device):
    net = Model()
if how == "trainer":
    train_with_trainer(net)
elif how == "lightning":
    train_with_lightning(net)
else:
    train_in_a_loop(torch.compile(net, backend="aot_eager") if how == "compiled" else net)
counters = sys.modules["torch._dynamo.utils"].counters
times = [end - start for start, end in pairwise(ticks[WARM:TIMED])]
on, off = (list(compress(times, (each == side for each in has_hooks[WARM:]))) for side in (True, False))
seen = {
    "ms": 1000 * median(times),
    "costs_ms": [1000 * (one - other) for one, other in zip(on, off, strict=False)],
    "hooks_ms": 1000 * fmean([each for at, each in in_hooks.items() if WARM <= at < TIMED - 1] or [0]),
    "host waits": sum("Synchronize" in event.name for event in profile.function_events or ()),
    "graph breaks": sum(counters["graph_break"].values()),
    "compilations": counters["frames"]["total"],
}
print("\nseen", json.dumps(seen))
