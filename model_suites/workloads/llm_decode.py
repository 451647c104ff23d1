"""Generate tokens greedily with a Llama-style model and a key-value cache. The weights are random.

Parameters: size, mode, precision, batch, length (of the prompt), new_tokens.
"""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

import perftrial
import training
from inference import reference
from language import plain_pass
from language.llama import SHAPES, Llama

CHECKED = 16  # tokens, in each of the two checks


class Decoder:
    """`read` takes a prompt, and `step` one more token. Both return the likeliest next one."""

    def __init__(self, model: Llama, batch: int, length: int, is_graph: bool) -> None:
        self.model, self.caches = model, model.empty_caches(batch, length)
        device = model.words.weight.device
        self.position = torch.zeros(1, dtype=torch.int64, device=device)  # of the next token
        self.logits = model.words.weight.new_empty(batch, model.shape.vocab)  # the latest
        self.read: training.Step = self._read
        self.step: training.Step = self._advance
        if is_graph:
            model.compile_parts()
        if is_graph and device.type == "cuda":
            step = self._advance_fused if batch == 1 else self._advance
            self.read, self.step = training.CapturedStep(self._read), training.CapturedStep(step)

    def _read(self, inputs: Sequence[Tensor]) -> Tensor:
        self.position.zero_()
        return self._advance(inputs)

    def _advance(self, inputs: Sequence[Tensor]) -> Tensor:
        [tokens] = inputs
        positions = self.position + torch.arange(tokens.shape[1], device=tokens.device)
        states = self.model.states(tokens, positions, self.caches)
        self.logits.copy_(self.model.logits(states[:, -1]))
        self.position += tokens.shape[1]
        return self.logits.argmax(dim=-1, keepdim=True)

    def _advance_fused(self, inputs: Sequence[Tensor]) -> Tensor:
        from language import fused_step  # It needs Triton, which a CPU build of torch lacks.

        [token] = inputs
        self.logits.copy_(fused_step.logits(self.model, token, self.position, self.caches))
        self.position += 1
        return fused_step.likeliest(self.logits)


class Generation:
    """One answer to a batch of prompts, with the time that each of its tokens took."""

    def __init__(self, decoder: Decoder, prompts: Tensor, new_tokens: int) -> None:
        self.on_gpu = prompts.is_cuda
        tokens = prompts.new_empty(new_tokens, len(prompts), 1)
        self.moments = [self._now()]
        for number in range(new_tokens):
            tokens[number] = decoder.step([tokens[number - 1]]) if number else decoder.read([prompts])
            self.moments.append(self._now())
        self.tokens = tokens.cpu()

    def token_ms(self) -> list[float]:
        if self.on_gpu:
            return [before.elapsed_time(after) for before, after in pairwise(self.moments)]
        return [1000 * (after - before) for before, after in pairwise(self.moments)]

    def _now(self) -> Any:
        """On a GPU it is a moment on the device's own timeline, so the host need not wait for each token."""
        if not self.on_gpu:
            return time.perf_counter()
        event = torch.cuda.Event(enable_timing=True)
        event.record()
        return event


def report_times(trial: perftrial.Trial, generations: Sequence[Generation]) -> None:
    every = []
    for generation in generations:
        first, *later = generation.token_ms()
        trial.report("ttft", first)
        trial.report("tpot", fmean(later))
        every += later
    trial.report("tpot_p99", sorted(every)[math.ceil(0.99 * len(every)) - 1])


def check(trial: perftrial.Trial, decoder: Decoder, batch: int, length: int) -> None:
    """Decode given tokens after a prompt, and then with none, and compare one row with the plain pass.

    After a long prompt, one wrong key among hundreds is lost in rounding. With no prompt it is not, and
    the cache is then full of keys that must stay unseen.
    """
    trial.note("check_seed", torch.seed())  # input that neither a compiler nor a graph has seen
    row, checked = int(torch.randint(batch, ())), min(CHECKED, trial.params["new_tokens"])
    for prompt in (length, 0):
        tokens = torch.randint(decoder.model.shape.vocab, (batch, prompt + checked)).to(trial.device)
        found = []
        decoder.position.zero_()
        if prompt:
            decoder.read([tokens[:, :prompt].contiguous()])
            found.append(decoder.logits[row].clone())
        for token in tokens[:, prompt:].T.contiguous():
            decoder.step([token[:, None]])
            found.append(decoder.logits[row].clone())
        reference.report_errors(
            trial, torch.stack(found), plain_pass.logits(decoder.model, tokens[row], len(found))
        )


def build(trial: perftrial.Trial) -> tuple[Decoder, Tensor]:
    """The decoder, and its prompts."""
    params, precision = trial.params, training.set_precision(trial)
    if params["new_tokens"] < 2 or params["length"] < 2:
        raise ValueError("parameters 'length' and 'new_tokens' must be at least 2")
    torch.manual_seed(0)
    with trial.device:
        model = Llama(SHAPES[training.choice(trial, "size", list(SHAPES))])
        prompts = torch.randint(model.shape.vocab, (params["batch"], params["length"]))
    model.to(training.AUTOCAST[precision] or torch.float32).eval()
    is_graph = training.choice(trial, "mode", ["eager", "graph"]) == "graph"
    return Decoder(model, params["batch"], params["length"] + params["new_tokens"], is_graph), prompts


@torch.no_grad()
def main() -> None:
    trial = perftrial.start()
    batch, length, new_tokens = (trial.params[name] for name in ("batch", "length", "new_tokens"))
    decoder, prompts = build(trial)
    latest: deque[Generation] = deque(maxlen=perftrial.MIN_SAMPLES)  # So many are timed, at least.

    def generate() -> None:
        latest.append(Generation(decoder, prompts, new_tokens))

    trial.measure(generate, batch * new_tokens, first_steps=training.FIRST_STEPS, count=False)
    report_times(trial, latest)
    if trial.params["mode"] == "eager":  # The compiler picks kernels by timing them, so its ties may flip.
        trial.digest(latest[-1].tokens)
    check(trial, decoder, batch, length)
    token = prompts[:, :1].contiguous()

    def one_token() -> None:
        decoder.position.fill_(length)
        decoder.step([token])

    trial.count(one_token)


if __name__ == "__main__":
    main()
