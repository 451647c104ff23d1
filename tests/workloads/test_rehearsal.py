"""Every path that needs several GPUs, over NCCL on one. Run with `make test ARGS='-m gpu'`."""

import json
from pathlib import Path

import psutil
import pytest

import make_images
from helpers import exported, tracker, write
from tracker import bundled

pytestmark = pytest.mark.gpu

BOTH_CHECKS = {"rank_weights": "equal", "cuda_graphs": "replayed"}


@pytest.fixture(autouse=True)
def gpu_is_shared():
    """Other tests may run on it at the same time."""
    write("tracker.yaml", "shared_gpu: true\ndata: {images: images, imagenet: imagenet}")


@pytest.fixture
def images():
    for folder, count in (("images", 256), ("imagenet/train", 256), ("imagenet/val", 256)):
        for number in range(count):
            make_images.write_image(Path(folder), number)


def rehearse(*words, code=0):
    rows = json.loads(tracker("rehearse", "--format", "json", *words, code=code).out)
    print(*rows, sep="\n")
    assert all(row["rehearsal"] for row in rows) and exported() == []
    return rows


def checks_of(mode):
    return BOTH_CHECKS if mode == "graph" else {"rank_weights": "equal"}


@pytest.mark.parametrize("mode", ["ddp", "graph"])
def test_wdl_on_eight_ranks_with_a_profile(mode):
    [row] = rehearse(
        "--suite", "wdl", "--only", f"WDL_{mode}_*_b512_1n8g", "--set", "vocab=100000", "--profile"
    )
    assert (row["step"], row["checks"]) == ("profile", checks_of(mode)) and row["figures"]["latency"] > 0


@pytest.mark.parametrize("decode", ["cpudecode", "gpudecode"])
@pytest.mark.parametrize(("mode", "precision"), [("ddp", "FP32"), ("graph", "FP16")])
def test_resnet50_on_eight_ranks(images, mode, precision, decode):
    case = f"ResNet50_{mode}_dlperf_cpudecode_{precision}_*_1n8g"
    changes = ["--set", "batch=8", "--set", "image_size=64", "--set", f"decode={decode}"]
    [row] = rehearse("--suite", "resnet50", "--only", case, *changes)
    assert row["checks"] == checks_of(mode) and row["figures"]["throughput"] > 0


@pytest.mark.parametrize("mode", ["ddp", "graph"])
def test_training_on_four_ranks_pauses_and_resumes(images, mode):
    smaller = ["--set", "batch=8", "--set", "image_size=64", "--set", "epochs=8"]
    paused, resumed = rehearse("--suite", "resnet50", "--only", f"ResNet50_{mode}_train_*_1n4g", *smaller)
    assert (paused["step"], paused["reason"], resumed["step"]) == ("pause", "paused", "resume")
    assert resumed["checks"] == checks_of(mode) and "top1" in resumed["figures"]
    assert "saved" in Path(paused["log"]).read_text()


@pytest.mark.parametrize(
    ("how", "status", "reason"),
    [
        ("dies", "failed", "killed by SIGKILL"),
        ("raises", "failed", "ValueError: it broke"),
        ("hangs", "timeout", "still running after 60 s"),
        ("drifts", "failed", "RuntimeError: the ranks' weights differ after training"),
    ],
)
def test_one_bad_rank_fails_its_case_and_leaves_no_process(how, status, reason):
    write(
        "work.py",
        f"""
        import os, signal, sys, time
        sys.path.insert(0, {str(bundled.SUITES / "workloads")!r})
        import perftrial, torch, training
        trial = perftrial.start()
        open("pids", "a").write(f"{{os.getpid()}} ")
        how, model = trial.params["how"] if trial.rank == 1 else "", torch.nn.Linear(8, 1).cuda()
        together, calls = torch.nn.parallel.DistributedDataParallel(model), []

        def step():
            calls.append(1)
            if len(calls) == 3:  # NCCL has carried two steps by now.
                open("reached", "a").write(".")
                if how == "dies": os.kill(os.getpid(), signal.SIGKILL)
                if how == "raises": raise ValueError("it broke")
                if how == "hangs": time.sleep(600)
                if how == "drifts": model.bias.data += 1
            together(torch.randn(4, 8, device="cuda")).sum().backward()

        trial.measure(step)
        training.check_weights_agree(trial, model)
        """,
    )
    write(
        "suite.yaml",
        "{name: t, workload: work.py, params: {topology: 1n2g}, metrics: [latency], timeout_s: 60}",
    )
    [row] = rehearse("--suite", "suite.yaml", "--set", f"how={how}", code=1)
    assert (row["status"], row["reason"]) == (status, reason) and Path("reached").exists()
    assert not any(psutil.pid_exists(int(pid)) for pid in Path("pids").read_text().split())


def test_a_graph_that_the_compiler_gave_up_is_recorded():
    write(
        "work.py",
        f"""
        import sys
        sys.path.insert(0, {str(bundled.SUITES / "workloads")!r})
        import perftrial, torch, training

        class Net(torch.nn.Linear):
            @torch.compiler.disable
            def forward(self, x):
                return super().forward(x)

        trial, model = perftrial.start(), Net(8, 1).cuda()
        optimizer = training.sgd(model, 0.01)
        step = training.make_step(trial, model, torch.nn.functional.mse_loss, optimizer, "FP32")
        batch = torch.randn(4, 8, device="cuda"), torch.randn(4, 1, device="cuda")
        trial.measure(lambda: step(batch), first_steps=training.FIRST_STEPS)
        """,
    )
    write(
        "suite.yaml",
        "{name: t, workload: work.py, params: {topology: 1n2g, mode: graph}, metrics: [latency]}",
    )
    [row] = rehearse("--suite", "suite.yaml")
    assert row["checks"] == {"cuda_graphs": "none"}
