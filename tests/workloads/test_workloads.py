"""Real PyTorch training on the CPU."""

import math
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from PIL import Image

import make_images
import perftrial
import resnet50
import training
import wdl
from helpers import exported, outcomes, slow, tracker, values, write
from images import image_folder, image_loader
from tracker import bundled
from tracker.config.cases import load_suite
from tracker.measure.workload_hash import workload_hash

QUICK = "timing: {warmup_s: 0, measure_s: 0.05, sample_s: 0.01}"


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    for number in range(16):
        make_images.write_image(folder, number)
    return folder


def test_resnet50_is_v1_5_and_has_its_known_size():
    model = resnet50.ResNet50()
    assert sum(parameter.numel() for parameter in model.parameters()) == 25_557_032
    strided = [conv for conv in model.features[6].modules() if getattr(conv, "stride", None) == (2, 2)]
    assert [conv.kernel_size for conv in strided] == [(3, 3), (1, 1)]  # the middle layer, and the shortcut


def test_wdl_data_is_criteo_shaped_and_skewed():
    dense, ids, clicks = wdl.criteo_like(20_000, 100_000, 0, torch.device("cpu"))
    assert (dense.shape, ids.shape) == ((20_000, 13), (20_000, 26))
    assert ids.min() >= 0 and ids.max() < 100_000 and 0.1 < clicks.mean() < 0.4
    assert (ids.max(0).values[:-1] < ids.min(0).values[1:]).all()  # no two fields share an id
    assert ids[:, -1].bincount().max() > 1000  # of some 37,000 ids, one takes over 5%


@pytest.mark.parametrize("precision", ["FP32", "BF16", "FP16"])
def test_a_step_learns_in_the_precision_that_it_names(precision, tmp_path):
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/group", rank=0, world_size=1)
    # New memory then holds NaN, so momentum that a skipped first step left unset would show.
    torch.use_deterministic_algorithms(True)
    try:
        trial = perftrial.Trial({"device": "cpu", "params": {"mode": "ddp", "precision": precision}})
        torch.manual_seed(0)
        model, seen = torch.nn.Linear(8, 1), set()
        model.register_forward_hook(lambda _, __, output: seen.add(output.dtype))
        optimizer = training.sgd(model, lr=0.1, momentum=0.5)
        loss = torch.nn.functional.mse_loss
        step = training.make_step(trial, model, loss, optimizer, training.set_precision(trial))
        losses = [step((x := torch.randn(64, 8), x[:, :1])) for _ in range(40)]
    finally:
        torch.use_deterministic_algorithms(False)
        torch.distributed.destroy_process_group()
    assert losses[-1] < losses[0] / 100
    assert seen == {{"FP32": torch.float32, "BF16": torch.bfloat16, "FP16": torch.float16}[precision]}


def test_generated_images_are_seeded_and_mixed(images, tmp_path):
    make_images.write_image(tmp_path, 5)
    assert (tmp_path / "class05/00005.jpg").read_bytes() == (images / "class05/00005.jpg").read_bytes()
    opened = [Image.open(path) for path in images.glob("*/*.jpg")]
    assert {image.mode for image in opened} == {"RGB", "L", "CMYK"}
    assert len({image.size for image in opened}) > 8


def test_cpu_decode_matches_pillow(images):
    folder, rng = image_folder.ImageFolder(images, 1000), random.Random(0)
    for index in range(16):
        _, image = folder.open(index)
        crop = image_folder.random_crop(*image.size, rng)
        box = (crop.left, crop.top, crop.left + crop.width, crop.top + crop.height)
        expected = np.asarray(image.convert("RGB").crop(box).resize((64, 64), Image.Resampling.BILINEAR), int)
        found = image_folder.decode_crop(image, crop, 64)[..., :3].numpy()
        assert np.abs(found - (expected[:, ::-1] if crop.flip else expected)).max() <= 2


@pytest.mark.parametrize("for_gpu", [False, True])
def test_workers_give_what_one_process_gives_although_they_reuse_memory(images, for_gpu):
    folder = image_folder.ImageFolder(images, 1000)

    def load(workers):
        chunks = image_loader.ImageLoader(folder, iter(list(range(16)) * 2), 2, 16, workers, for_gpu).chunks()
        return [([f.numpy().tobytes() for f in c.files], c.pixels.tolist(), c.labels) for c in chunks]

    alone = load(0)
    assert load(2) == alone and len(alone) == 16
    assert sum(len(files) for files, _, _ in alone) == (28 if for_gpu else 0)  # not greyscale or CMYK


def test_an_image_that_exif_turns_is_not_left_to_the_gpu(tmp_path):
    exif = Image.Exif()
    exif[image_loader.ORIENTATION] = 6
    Image.new("RGB", (64, 16)).save(tmp_path / "turned.jpg", exif=exif)
    Image.new("RGB", (64, 16)).save(tmp_path / "upright.jpg")
    loader = image_loader.ImageLoader(image_folder.ImageFolder(tmp_path, 1), iter([0, 1]), 2, 8, 0, True)
    [chunk] = loader.chunks()
    assert [file.numpy().tobytes() for file in chunk.files] == [(tmp_path / "upright.jpg").read_bytes()]


def test_both_models_train_through_torchrun_and_two_ranks_count_together(images):
    write("tracker.yaml", f"data: {{images: {images}}}")
    write(
        "resnet.yaml",
        f"""
        name: resnet
        workload: builtin:resnet50
        params: {{mode: ddp, decode: cpudecode, precision: FP32, batch: 2, image_size: 32, topology: 1n1c}}
        data: {{name: images, make: "builtin:make_images"}}
        metrics: [memory, throughput, latency, prepare, input_wait]
        {QUICK}
        """,
    )
    write(
        "wdl.yaml",
        f"""
        name: wdl
        workload: builtin:wdl
        params: {{mode: ddp, precision: FP32, vocab: 1000, embedding: 4, hidden_layers: 1, batch: 64}}
        matrix: {{topology: [1n2c]}}
        case: wdl
        metrics: [memory, throughput, latency, prepare]
        {QUICK}
        """,
    )
    tracker("nightly", "--suite", "resnet.yaml", "--suite", "wdl.yaml")
    assert outcomes() == {"resnet": ("ok", None), "wdl": ("ok", None)}
    per_step = {name: rate * values("latency")[name] / 1000 for name, rate in values("throughput").items()}
    assert per_step == pytest.approx({"resnet": 2, "wdl": 64}, rel=0.2)  # WDL's batch is global
    assert values("memory")["resnet"] > values("memory")["wdl"] > 100
    assert {row["commit"] for row in exported()} == {torch.version.git_version}


@pytest.mark.parametrize(
    ("how", "status", "words"),
    [
        slow("oom", "oom", "allocate memory"),
        ("crash", "failed", "killed by SIGSEGV"),
        slow("nan", "failed", "the loss is nan at step 1"),
    ],
)
def test_a_failure_on_one_rank_is_reported_in_that_ranks_words_and_leaves_no_worker(how, status, words):
    write(
        "work.py",
        """
        import os, signal, time, perftrial, torch
        trial = perftrial.start()
        open("pids", "a").write(f"{os.getpid()} ")
        def step():
            how = trial.params["how"] if trial.rank == 1 else ""
            if how == "oom": torch.empty(1 << 60, dtype=torch.uint8)
            if how == "crash": os.kill(os.getpid(), signal.SIGSEGV)
            torch.distributed.barrier()
            return torch.tensor(float("nan") if how == "nan" else 1.0)
        trial.measure(step)
        """,
    )
    write(
        "suite.yaml",
        f"name: t\nworkload: work.py\nparams: {{topology: 1n2c, how: {how}}}\nmetrics: [latency]",
    )
    tracker("nightly", "--suite", "suite.yaml", "--budget-s", "0")
    [(found, reason)] = outcomes().values()
    assert found == status and words in reason
    assert not any(psutil.pid_exists(int(pid)) for pid in Path("pids").read_text().split())


def test_what_a_cpu_cannot_do_is_skipped_not_replaced(capsys):
    with pytest.raises(SystemExit):
        training.set_precision(perftrial.Trial({"device": "cpu", "params": {"precision": "TF32"}}))
    assert "skipped: TF32" in capsys.readouterr().err


def test_the_medians_error_shrinks_with_more_samples():
    noise = random.Random(0)
    samples = [noise.gauss(100, 2) for _ in range(1600)]
    expected = 1.96 * math.sqrt(math.pi / 2) * 0.02
    assert perftrial.median_error(samples) == pytest.approx(expected / 40, rel=0.3)
    assert perftrial.median_error(samples[:100]) == pytest.approx(expected / 10, rel=0.3)


def test_no_workload_imports_the_tracker():
    modules = [
        path.stem
        for path in bundled.PROBE.parent.glob("*.py")
        if path.stem not in ("gpu_decode", "triton_gemm")
    ]
    paths = [str(bundled.PROBE.parent), str(bundled.HARNESS)]
    code = f"import sys; sys.path[:0] = {paths}; import {', '.join(modules)}; print('tracker' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler; .ci/run installs one")
def test_graph_mode_compiles_and_trains_on_a_cpu():
    tracker("nightly", "--only", "WDL_graph*1n1c")
    assert list(outcomes().values()) == [("ok", None)]


@pytest.mark.slow
def test_ranks_that_ask_for_different_first_steps_take_the_same_number():
    write(
        "work.py",
        """
        import perftrial, torch
        trial, calls = perftrial.start(), []
        def step():
            calls.append(1)
            torch.distributed.all_reduce(torch.ones(1))
        trial.measure(step, first_steps=3 + 4 * trial.rank)
        open(f"steps{trial.rank}", "w").write(str(len(calls)))
        """,
    )
    write(
        "suite.yaml",
        f"name: t\nworkload: work.py\nparams: {{topology: 1n2c}}\nmetrics: [latency]\ntimeout_s: 90\n{QUICK}",
    )
    tracker("nightly", "--suite", "suite.yaml")
    assert outcomes() == {"t": ("ok", None)} and Path("steps0").read_text() == Path("steps1").read_text()


@pytest.mark.parametrize(
    "changed", ["harness/perftrial.py", "training/__init__.py", "images/image_loader.py"]
)
def test_a_change_to_anything_that_a_workload_imports_changes_its_hash(changed, monkeypatch):
    shutil.copytree(bundled.SUITES / "workloads", "workloads")
    monkeypatch.setattr(bundled, "HARNESS", Path("workloads/harness"))
    plan = load_suite(Path(shutil.copy(bundled.SUITES / "resnet50.yaml", ".")))[0]
    before = workload_hash(plan)
    write("workloads/wdl.py", "# ResNet50 does not import this.")
    assert workload_hash(plan) == before
    with Path("workloads", changed).open("a") as file:
        file.write("# changed")
    assert workload_hash(plan) != before
