"""Long cases: their days, their checkpoints, and real training to accuracy on the CPU."""

import json
import os
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

import resnet50_train
from helpers import Repo, exported, light_suite, outcomes, start, tracker, values, wait_for, write
from tracker import bundled
from tracker.config.settings import load
from tracker.jobs.train import is_due

# Counts to three, a step for each launch that finds the file `go`; until then it waits to be paused.
COUNTER = """
saved = os.path.join(spec["checkpoint"] or ".", "count")
count = int(open(saved).read()) + 1 if os.path.exists(saved) else 1
open(saved, "w").write(str(count))
open(os.path.join(HOME, "started"), "w")
while not os.path.exists(os.path.join(HOME, "go")):
    if os.path.exists(spec["stop"]):
        emit(type="error", status="missing", reason="paused")
        sys.exit()
    time.sleep(0.02)
report("latency", 100 * count + int(open("level").read()))
"""


@pytest.fixture
def project():
    repo = Repo("project")
    light_suite(COUNTER.replace("HOME", repr(str(Path.cwd()))), "long: true", folder="project")
    repo.first = repo.commit(files={"level": "1"})
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    return repo


def interrupted(how):
    Path("started").unlink(missing_ok=True)
    job = start("train")
    wait_for(Path("started").exists)
    how(job)
    return job.communicate(timeout=60)[1]


def test_it_pauses_for_its_budget_a_nightly_run_and_a_cancel_and_ends_on_its_own_commit(project):
    assert "its budget is spent" in tracker("train", "--budget-s", "3").err
    second = project.commit(files={"level": "2"})
    assert "another run wants the machine" in interrupted(lambda _: tracker("nightly"))
    assert outcomes()["toy"] == ("skipped", "takes hours, so it has a command of its own: tracker train")
    interrupted(lambda job: job.send_signal(signal.SIGINT))
    write("go", "")
    assert "401" in tracker("train").out
    assert [(row["commit"], row["value"]) for row in exported() if row["value"]] == [(project.first, 401)]
    assert "is not due" in tracker("train").err
    assert [path.name for path in Path(load().db).parent.glob("checkpoints/*/*/*/*")] == ["record.json"]
    tracker("train", "--again")
    assert {row["commit"]: row["value"] for row in exported()} == {project.first: 401, second: 102}


def test_a_commit_that_vanished_starts_the_training_anew(project):
    interrupted(lambda job: job.kill())
    write(project.path / "level", "7")
    project.git("commit", "-qa", "--amend", "-m", "Rewritten")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    write("go", "")
    assert "no longer in the repository" in tracker("train").err
    assert values("latency") == {"toy": 107}


def test_a_missed_day_is_made_up_once():
    weekly = SimpleNamespace(runs_on=lambda day: day.weekday() == 5)
    saturday, monday = date(2026, 12, 19), date(2026, 12, 21)
    assert is_due(weekly, None, saturday) and not is_due(weekly, None, monday)
    assert is_due(weekly, date(2026, 12, 12), monday)
    assert not is_due(weekly, saturday, saturday) and not is_due(weekly, saturday, date(2026, 12, 25))


def test_a_case_is_not_missing_on_its_days_off():
    light_suite(extra="days: [mon, Tuesday, wed, thu, FRI]")
    for day in range(14, 20):
        report = tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-12-{day}").out
    assert "1 skipped: runs only on" in report and "missing" not in report
    tracker("check", "--date", "2026-12-19", "--fail-on", "missing", "--fail-on", "no_results")
    assert (
        "1 case measured"
        in tracker("nightly", "--suite", "suite.yaml", "--date", "2026-12-19", "--any-day").out
    )
    light_suite(extra="days: [mo]")
    assert "suite.yaml:4" in tracker("plan", "--suite", "suite.yaml", code=2).err


def test_without_its_data_set_it_is_skipped_with_the_fix():
    light_suite(extra="long: true\ndata: {name: imagenet}")
    assert "data.imagenet" in tracker("train", "--suite", "suite.yaml").err
    tracker("nightly", "--suite", "suite.yaml")
    assert outcomes()["toy"][0] == "skipped" and "data.imagenet" in outcomes()["toy"][1]
    names = {each["case"] for each in json.loads(tracker("plan", "--format", "json").out)}
    assert {name for name in names if "train" in name} == {
        f"ResNet50_{kind}_b192_1n{gpus}g"
        for kind in ("ddp_train_cpudecode_FP32", "graph_train_gpudecode_FP16")
        for gpus in (4, 8)
    }


@pytest.fixture
def colours():
    """Three classes, each a noisy colour. No number of ranks divides the 37 images of val/."""
    random = np.random.default_rng(0)
    for part, count in (("train", 24), ("val", 37)):
        for number in range(count):
            pixels = random.integers(0, 100, (32, 32, 3), dtype=np.uint8)
            pixels[..., number % 3] += 150
            Path(f"data/{part}/{number % 3}").mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(f"data/{part}/{number % 3}/{number}.jpg")
    return Path("data").resolve()


def launch(script, ranks, **spec):
    write("trial.json", json.dumps({"device": "cpu", "output": ".", **spec}))
    Path("rank0.jsonl").unlink(missing_ok=True)
    paths = os.pathsep.join([str(bundled.HARNESS), str(bundled.HARNESS.parent)])
    env = os.environ | {"PYTHONPATH": paths, "TRACKER_TRIAL": "trial.json", "OMP_NUM_THREADS": "1"}
    torchrun = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={ranks}"]
    done = subprocess.run([sys.executable, *torchrun, script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    records = map(json.loads, Path("rank0.jsonl").read_text().splitlines())
    return {each.get("metric") or each.get("name") or each["type"]: each.get("value") for each in records}


@pytest.mark.slow
def test_two_ranks_give_the_top1_of_one_for_the_same_weights(colours):
    for name in ("0/0", "0/3", "1/1", "1/4", "2/5"):  # five images in the wrong class
        Path(f"data/val/{name}.jpg").rename(f"data/val/{(int(name[0]) + 1) % 3}/{name[2:]}.jpg")
    write(
        "evaluate.py",
        """
        import perftrial, torch
        from training import validation
        from images.image_folder import ImageFolder, centre_crop
        class Brightest(torch.nn.BatchNorm1d):
            def forward(self, images):
                return super().forward(images.float().mean((1, 2)))
        trial, model = perftrial.start(), Brightest(3)
        model.running_mean[0] = 1000 * trial.rank
        folder = ImageFolder(trial.data, 3)
        trial.report("top1", validation.top1(trial, model, folder, 16, centre_crop, "FP32"))
        """,
    )
    for ranks in (1, 2):
        found = launch("evaluate.py", ranks, data=str(colours / "val"))
        assert (found["top1"], found["validation_images"]) == (100 * 32 / 37, "37")


@pytest.mark.slow
def test_training_that_was_paused_ends_with_the_weights_of_training_that_was_not(colours):
    params = {"mode": "ddp", "decode": "cpudecode", "precision": "FP32", "batch": 8, "image_size": 32}
    write(
        "train.py",
        """
        import resnet50_train as script, torch
        script.BLOCK, top1 = 3, script.top1
        def save_and_validate(trial, model, *rest):
            torch.save(model.state_dict(), "weights")
            return top1(trial, model, *rest)
        script.top1 = save_and_validate
        script.main()
        """,
    )
    spec = {"params": params | {"epochs": 8, "least_area": 0.5}, "data": str(colours)}
    straight, weights = launch("train.py", 1, **spec), torch.load("weights")
    assert straight["top1"] > 90
    assert "error" in launch("train.py", 1, **spec, checkpoint=".", stop="train.py")
    assert 0 < torch.load("state.pt")["done"] < 24
    assert launch("train.py", 1, **spec, checkpoint=".")["top1"] == straight["top1"]
    assert all(torch.equal(weights[name], value) for name, value in torch.load("weights").items())


def test_a_validation_folder_without_classes_is_refused(colours):
    Path("data/val/0/0.jpg").rename("data/val/0.jpg")
    with pytest.raises(ValueError, match="outside any class folder"):
        resnet50_train.open_data(colours)
