"""Read what an experiment on a training left in its folder. harness/perfattach/probe.py writes it."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracker.domain.outputs import Probed
from tracker.text import codec


def was_nudged(folder: Path) -> bool:
    return (folder / "nudged").exists()


def read(folder: Path) -> Probed | None:
    """It is None if the script trained no module, or broke off."""
    try:
        return codec.decode(Probed, json.loads((folder / "probe.json").read_bytes()))
    except (OSError, ValueError):
        return None


def kept(folder: Path) -> NDArray[np.float64]:
    """The numbers of the tensor that was saved whole. There are none if it was not made."""
    path = folder / "kept"
    return np.fromfile(path, np.float32).astype(float) if path.exists() else np.zeros(0)
