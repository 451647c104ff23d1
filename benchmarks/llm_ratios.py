"""The `llm` suite against a plain script and the card's read rate: python benchmarks/llm_ratios.py

It needs a GPU with 80 GB, since both sides of a ratio are held at once and timed in turns. Without a GPU it
runs the tiny model, which shows only that the script works. `--profile` lists a decoding step's kernels.
"""

import argparse
import gc
import os
import sys
from dataclasses import asdict

import torch

import plain_llama
from timing import seconds, show
from tracker import bundled
from tracker.measure.launch import ONE_RANK

sys.path += [str(bundled.HARNESS), str(bundled.HARNESS.parent)]

import llm_decode
import llm_train
import perftrial
from language.llama import SHAPES

BATCHES = 20


def train(trial: perftrial.Trial, mode: str, batch: int, length: int) -> float:
    trial.params.update(task="ddp", mode=mode, batch=batch, length=length, loss_steps=BATCHES)
    _, ours = llm_train.build(trial)
    text = llm_train.learnable_text(batch * BATCHES, length + 1, seed=0).to(trial.device)
    sizes, rate = asdict(SHAPES[trial.params["size"]]), llm_train.LEARNING_RATES[trial.params["size"]]
    with trial.device:
        plain = plain_llama.training(sizes, text, batch, rate, mode == "graph")
    ours_s, plain_s = seconds(ours, plain, steps=4, turns=9)
    show(f"training, {mode}", batch * length, ours_s, "plain", plain_s)
    return ours_s


@torch.no_grad()
def decode(trial: perftrial.Trial, length: int, should_profile: bool) -> None:
    trial.params.update(mode="graph", batch=1, length=length, new_tokens=128)
    decoder, prompts = llm_decode.build(trial)
    weights = torch.cat([each.flatten() for each in decoder.model.parameters()])
    token = prompts[:, :1].contiguous()

    def one_token() -> None:
        decoder.position.fill_(length)
        decoder.step([token])

    token_s, read_s = seconds(one_token, weights.sum, steps=100)
    show("decoding, graph, batch 1", 1, token_s, "a sum of the weights", read_s)
    print(f"The sum reads {weights.nbytes / read_s / 1e9:,.0f} GB/s.")
    if should_profile:
        with torch.profiler.profile() as profile:
            seconds(one_token, steps=10, turns=1, first=1)
        print(profile.key_averages().table(sort_by="self_device_time_total", row_limit=20))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--profile", action="store_true")
    options = parser.parse_args()
    os.environ.update(ONE_RANK)
    torch.set_num_threads(1)
    trial = perftrial.start()
    on_gpu = trial.device.type == "cuda"
    print(f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}, torch {torch.__version__}")
    trial.params.update(size="1b" if on_gpu else "tiny", precision="BF16")
    batch, length = 4, 2048 if on_gpu else 32
    step_s = {}
    for mode in ("eager", "graph"):
        step_s[mode] = train(trial, mode, batch, length)
        gc.collect()
        torch.cuda.empty_cache()
    show("training, graph", batch * length, step_s["graph"], "eager", step_s["eager"])
    decode(trial, 896, options.profile)


if __name__ == "__main__":
    main()
