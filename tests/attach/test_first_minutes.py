"""The two commands that need no file, in a repository that knows nothing of the tracker."""

import sys
from pathlib import Path

import pytest

from helpers import Repo, outcomes, tracker, write
from tracker.config.cases import load_suite
from tracker.text import placeholders

# Its clock is its own, so that a busy machine cannot blur the verdict. The profiler has another.
TRAIN = """
import os, sys, time, torch
from torch import nn
now = [0.0]
time.perf_counter = lambda: now[0]

class Block(nn.Linear):
    def forward(self, x):
        return super().forward(x)

assert sys.argv[1:] == ["{size}"] and not os.path.exists("old.so")
assert open("data.txt").read() == "kept out of git"
torch.set_num_threads(1)
model, x = nn.Sequential(Block(256, 256), nn.ReLU(), Block(256, 256)), torch.ones(256, 256)
optimizer = torch.optim.SGD(model.parameters(), lr=0)
while True:
    model(x).sum().backward()
    optimizer.step()
    now[0] += 0.1
"""
SORTING = TRAIN.replace("forward(x)", "forward(x).sort().values").replace("+= 0.1", "+= 0.104")
COMMAND = ["--", sys.executable, "train.py", "{size}"]


@pytest.fixture
def repository(monkeypatch):
    found = Repo("project")
    found.commit(files={"vision/train.py": TRAIN, ".gitignore": "*.txt\n*.so"})
    write("project/vision/data.txt", "kept out of git")
    write("project/vision/old.so", "built from the working tree")
    monkeypatch.chdir("project/vision")
    return found


def test_compare_says_how_much_slower_and_why_in_its_comment_too(repository, monkeypatch, tmp_path):
    repository.git("switch", "-qc", "sorting")
    repository.commit(files={"vision/train.py": SORTING})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "comment.md"))
    write(tmp_path / "floors.yaml", "floors: {memory: {relative: 0.5}}")
    shown = tracker("compare", "main...", "--measure", "--config", tmp_path / "floors.yaml", *COMMAND).out
    assert "+4.0%" in shown and "benchmark itself" not in shown
    assert "Why train is slower: " in shown and "aten::sort" in shown
    assert "from vision/train.py:8 in Block.forward" in shown
    assert "from `vision/train.py:8` in `Block.forward`" in (tmp_path / "comment.md").read_text()
    assert repository.git("status", "--porcelain") == ""


def test_init_writes_what_a_night_needs_to_measure_the_command(repository, monkeypatch):
    assert "wrote suite.yaml" in tracker("init", *COMMAND).out
    assert "wrote" not in tracker("init", *COMMAND).out
    repository.commit()
    monkeypatch.chdir(repository.path)
    assert "100.0 ms" in tracker("nightly").out and outcomes() == {"train": ("ok", None)}
    assert "Add tracker-other.yaml to `suites`" in tracker("init", "--", "SEED={a}", "sh", "other.sh").out
    [other] = load_suite(Path("tracker-other.yaml"))
    assert other.command == ("sh", "other.sh") and placeholders.fill(other.env["SEED"], {}) == "{a}"


@pytest.mark.parametrize("word", ["plain", '{"a": {"b": 1}}', "{a}", "{{a}}", "${HOME}", "{a}}", "${b}{a}"])
def test_a_typed_word_reaches_the_program_as_it_was(word):
    assert placeholders.fill(placeholders.escape(word), {}) == word


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["compare", "a", "b", "--", "sh"], "needs --measure"),
        (["compare", "a", "b", "--measure", "--", "sh"], "in its git repository"),
        (["init", "--", "train.py"], "'train.py' is not a program"),
    ],
)
def test_a_mistake_is_told_before_anything_is_written(words, error):
    assert error in tracker(*words, code=2).err and not list(Path().iterdir())
