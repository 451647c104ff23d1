"""Keep each step's loss on its device, so that the host never waits for one while it is timed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch
from torch import Tensor

from perfattach.wrapping import Hook, wrap_method

STACKED_AT = 256  # A tensor of one number takes 512 bytes of a GPU.


class Losses:
    """A step's loss is the sum of what `backward` was called on in it."""

    def __init__(self, most: int | None) -> None:
        """It keeps those of the first `most` steps."""
        self.most, self.count = most, 0
        self.has_steps = False  # Until the script shows what a step is, each call of `backward` is one.
        self.depth = 0  # of the calls of `backward`; activation checkpointing makes inner ones
        self._scaler: Any = None
        self._current: Tensor | None = None
        self._captured: Tensor | None = None  # Each replay of a CUDA graph writes it anew.
        self._kept: list[Tensor] = []  # each has the losses of many steps
        self._recent: list[Tensor] = []

    def watch(self) -> None:
        wrap_method(torch.autograd, "backward", self._backward)
        wrap_method(torch.amp.GradScaler, "scale", self._scaling)

    def step_ended(self) -> None:
        loss, self._current = self._current, None
        if self.count == self.most or (loss is None and self._captured is None):
            return
        with _left_out_of_profiles():
            self._recent.append(self._captured.clone() if loss is None else loss)  # type: ignore[union-attr]
            if len(self._recent) == STACKED_AT:
                self._kept, self._recent = [*self._kept, torch.stack(self._recent)], []
        self.count += 1

    def step_was_captured(self) -> None:
        """The steps are counted anew from the graph's first replay."""
        self._captured, self._current = self._current, None
        self._kept, self._recent, self.count = [], [], 0

    def join_steps(self) -> None:
        """What seemed to be steps was only the start of the first, as with several optimisers."""
        for loss in self._recent:
            self._current = loss if self._current is None else self._current + loss
        self._recent, self.count = [], 0

    def steps_to_come(self) -> int:
        """Until it has all that it keeps. A script that has shown no loss so far has none."""
        return self.most - self.count if self.most and self.count else 0

    def read(self) -> list[float]:
        """This waits for the device."""
        stacks = [*self._kept, *([torch.stack(self._recent)] if self._recent else [])]
        return [value for each in stacks for value in each.tolist()]

    def _scaling(self, scaler: object, /, *_: object, **__: object) -> Hook:
        self._scaler = scaler
        yield

    def _backward(self, tensors: Any = None, *_: object, **__: object) -> Hook:
        if not self.depth and self.count != self.most:
            with suppress(Exception), _left_out_of_profiles():  # No fault of ours may reach the script.
                for each in tensors if isinstance(tensors, (list, tuple)) else [tensors]:
                    self._add(each)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
        if not self.depth and not self.has_steps:
            self.step_ended()

    def _add(self, tensor: Tensor) -> None:
        """It takes a copy, since the script or a CUDA graph may write to its own."""
        if tensor.numel() != 1:  # A stage of a pipeline passes gradients on.
            return
        loss = local_part(tensor.detach()).reshape(())
        loss = loss.to(torch.promote_types(loss.dtype, torch.float32), copy=True)
        if (scale := getattr(self._scaler, "_scale", None)) is not None:
            loss /= scale.reshape(())
        self._current = loss if self._current is None else self._current + loss


def local_part(tensor: Tensor) -> Tensor:
    """This rank's part of a tensor that may be spread over the ranks."""
    found: Tensor = getattr(tensor, "_local_tensor", tensor)
    return found


@contextmanager
def _left_out_of_profiles() -> Iterator[None]:
    """The operators are ours, and would be counted as the step's."""
    torch._C._autograd._enable_record_function(False)
    try:
        yield
    finally:
        torch._C._autograd._enable_record_function(True)
