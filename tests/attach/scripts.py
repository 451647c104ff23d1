"""Training scripts that know nothing of the tracker, and a way to run one as a night does."""

import json
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from helpers import exported, tracker, write

QUICK = {"warmup_s": 0, "measure_s": 0.1, "sample_s": 0.02}
START = """
import itertools, os, sys, time, torch
from torch import nn
torch.set_num_threads(1)
model, x = nn.Sequential(nn.Linear(4, 4), nn.Sequential(nn.Linear(4, 1))), torch.ones(8, 4)
def began(name="steps"):
    with open(name + os.environ.get("RANK", ""), "a") as file:
        file.write(".")
"""


@dataclass
class Night:
    status: str
    reason: str | None
    figures: dict[str, float]
    counts: dict[str, int]


def run(script, metrics=("latency", "memory"), **keys):
    write("train.py", START + textwrap.dedent(script))
    return measure(metrics, **keys)


def measure(metrics=("latency", "memory"), **keys):
    # TEST_PYTHON may name a Python with another release of torch.
    command = [os.environ.get("TEST_PYTHON", "{python}"), "train.py"]
    suite = {"name": "net", "command": command, "metrics": metrics, "timing": QUICK, "timeout_s": 180}
    write("suite.yaml", json.dumps(suite | keys))
    tracker("nightly", "--suite", "suite.yaml", "--budget-s", "0")
    rows = exported()
    figures = {row["metric"]: row["value"] for row in rows if row["metric"]}
    return Night(rows[0]["status"], rows[0]["reason"], figures, json.loads(rows[0]["counts"] or "{}"))


def steps_begun(name="steps"):
    return len(Path(name).read_text())


def curves():
    [row] = (each for each in exported() if each["metric"] == "loss")
    return json.loads(row["curves"])
