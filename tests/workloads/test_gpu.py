"""What only a real GPU can show. Run with `make test ARGS='-m gpu'`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import Repo, outcomes, tracker, values, write
from tracker import bundled

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("library", ["torchcodec", "torchvision", "nvidia.nvimgcodec"])
def test_gpu_decode_gives_the_crops_that_cpu_decode_gives(library, tmp_path):
    pytest.importorskip(library)
    import torch

    import make_images
    from images import gpu_decode, image_folder, image_loader

    for number in range(16):  # colour, greyscale and CMYK, in mixed sizes; one of each class
        make_images.write_image(tmp_path, number)
    folder = image_folder.ImageFolder(tmp_path, 1000)
    # Larger than any crop, since only the CPU's resize filters when it shrinks.
    on_cpu, on_gpu = (
        next(image_loader.ImageLoader(folder, iter(range(16)), 16, 512, 0, for_gpu).chunks())
        for for_gpu in (False, True)
    )
    decoder = gpu_decode.find_decoder(
        SimpleNamespace(params={"decoder": library.removeprefix("nvidia.")}, note=lambda *_: None)
    )
    output = torch.zeros(14, 512, 512, 3, dtype=torch.uint8, device="cuda")
    decoder.decode_into(output, on_gpu.files, on_gpu.crops)
    expected = on_cpu.pixels[on_gpu.labels[:14], :, :, :3]
    assert (output.cpu().float() - expected.float()).abs().mean((1, 2, 3)).max() < 2


def test_memory_is_the_devices_peak_and_running_out_is_a_status():
    write(
        "work.py",
        """
        import perftrial, torch
        trial = perftrial.start()
        block = torch.ones(trial.params["mib"] << 20, dtype=torch.uint8, device=trial.device)
        trial.measure(lambda: block.add_(1))
        """,
    )
    write(
        "suite.yaml",
        """
        name: hold
        workload: work.py
        params: {topology: 1n1g}
        matrix: {mib: [4096, 4000000]}
        metrics: [memory, torch_memory, latency]
        """,
    )
    tracker("nightly", "--suite", "suite.yaml")
    assert values("torch_memory")["hold_4096"] == pytest.approx(4096, abs=8)
    assert values("memory")["hold_4096"] > 4096 + 100  # the CUDA context counts
    assert (
        values("latency")["hold_4096"] > 0.5
    )  # 8 GiB of traffic: an unsynchronised clock would show microseconds
    assert outcomes()["hold_4000000"][0] == "oom"


def test_every_precision_trains_in_a_captured_graph():
    write(
        "work.py",
        """
        import sys
        sys.path.insert(0, %r)
        import perftrial, torch, training
        trial = perftrial.start()
        for precision in training.AUTOCAST:
            trial.params["precision"] = precision
            training.set_precision(trial)
            torch.manual_seed(0)
            x = torch.randn(512, 512, device="cuda")
            error = (x @ x - x.double() @ x.double()).abs().max()
            assert (error > 1e-3) == (precision == "TF32"), (precision, error)
            model = torch.nn.Linear(512, 1).cuda()
            optimizer = torch.optim.SGD(model.parameters(), lr=0.05, fused=True)
            step = training.make_step(trial, model, torch.nn.functional.mse_loss, optimizer, precision)
            losses = [step((x := torch.randn_like(x), x[:, :1])).item() for _ in range(100)]
            assert losses[-1] < losses[5] / 10, (precision, losses)
        trial.report("latency", 1)
        """.replace("%r", repr(str(bundled.HARNESS.parent))),
    )
    write(
        "suite.yaml",
        "{name: p, workload: work.py, params: {mode: graph, topology: 1n1g}, metrics: [latency]}",
    )
    tracker("nightly", "--suite", "suite.yaml")
    assert outcomes() == {"p": ("ok", None)}


def test_a_captured_step_leaves_an_earlier_graph_its_workspace():
    """Were cuBLAS's workspace freed, the earlier graph would write into whatever came to lie there."""
    script = write(
        "two.py",
        """
        import torch, training
        a, b = torch.randn(64, 65536, device="cuda"), torch.randn(65536, 64, device="cuda")
        stream, first = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            expected = a @ b
        with torch.cuda.graph(first, stream=stream):
            product = a @ b
        step = training.CapturedStep(lambda batch: (batch[0] @ batch[0]).sum())
        for _ in range(training.FIRST_STEPS):
            step([torch.randn(64, 64, device="cuda")])
        others = [torch.zeros(32 << 20, dtype=torch.uint8, device="cuda") for _ in range(8)]
        first.replay()
        assert torch.equal(product, expected) and not any(each.any() for each in others)
        """,
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(bundled.HARNESS), str(bundled.HARNESS.parent)])}
    done = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]


def test_any_commands_gpu_memory_is_watched_from_outside():
    write(
        "hold.py",
        "import time, torch\nblock = torch.ones(2 << 30, dtype=torch.uint8, device='cuda')\ntime.sleep(1)",
    )
    write("suite.yaml", "{name: hold, command: ['{python}', hold.py], metrics: [memory]}")
    report = tracker("nightly", "--suite", "suite.yaml").out
    assert 2048 + 100 < values("memory")["hold"] < 2048 + 1500 and "GPU memory left" in report


def test_a_triton_kernel_that_skips_its_last_tile_fails_its_case():
    shutil.copytree(bundled.SUITES / "workloads", "workloads")
    kernel = Path("workloads/inference/triton_gemm.py")
    kernel.write_text(kernel.read_text().replace("range(0, k, depth)", "range(0, k - depth, depth)"))
    shutil.copy(bundled.SUITES / "ops.yaml", ".")
    tracker("nightly", "--suite", "ops.yaml", "--only", "gemm_*_BF16_8192*", "--budget-s", "0")
    status, reason = outcomes()["gemm_triton_BF16_8192x8192x8192_1n1g"]
    assert status == "failed" and reason.startswith("broke a limit: max_abs_diff")
    assert list(values("latency")) == ["gemm_cublas_BF16_8192x8192x8192_1n1g"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_the_cuda_example_fails_a_kernel_with_a_wrong_index(monkeypatch):
    files = {each.name: each.read_text() for each in (bundled.SUITES / "examples/cuda_gemm").iterdir()}
    files["kernels.cuh"] = files["kernels.cuh"].replace(
        "left[t / 2], right[t % 2]", "left[t % 2], right[t / 2]"
    )
    Repo("project").commit(files=files)
    monkeypatch.chdir("project")
    tracker("nightly", "--only", "gemm_*mma_1024", "--budget-s", "0")
    assert {case: status for case, (status, _) in outcomes().items()} == {
        "gemm_wmma_1024": "failed",
        "gemm_mma_1024": "ok",
    }
