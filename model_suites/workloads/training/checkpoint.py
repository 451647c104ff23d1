"""Save and restore a training run, so that it can give the machine up and go on later."""

from __future__ import annotations

import os

import torch
from torch import nn

from perftrial import Trial

Samples = list[tuple[float, float]]  # throughput and the wait for input, of each timed block


class Checkpoint:
    def __init__(
        self, trial: Trial, model: nn.Module, optimizer: torch.optim.Optimizer, scaler: torch.amp.GradScaler
    ) -> None:
        self.path = trial.checkpoint / "state.pt" if trial.checkpoint else None
        self.rank, self.model, self.optimizer, self.scaler = trial.rank, model, optimizer, scaler

    def load(self) -> tuple[int, Samples]:
        """The steps done so far, and their samples."""
        if self.path is None or not self.path.exists():
            return 0, []
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        self.scaler.load_state_dict(state["scaler"])
        # Not the optimiser's own loader, which would replace the tensor that holds the learning rate.
        for parameter, saved in zip(self.model.parameters(), state["momentum"], strict=True):
            self.optimizer.state[parameter]["momentum_buffer"].copy_(saved)
        return state["done"], state["samples"]

    def save(self, done: int, samples: Samples) -> None:
        """Whenever the process is killed, the file is the last checkpoint or this one."""
        if self.path is None or self.rank:
            return
        state = {
            "model": self.model.state_dict(),
            "momentum": [self.optimizer.state[each]["momentum_buffer"] for each in self.model.parameters()],
            "scaler": self.scaler.state_dict(),
            "done": done,
            "samples": samples,
        }
        partial = self.path.with_suffix(".partial")
        with partial.open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)
