"""GPU memory, with NVML faked: the memory in use on each GPU is a file that the workload writes."""

from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest

from helpers import exported, light_suite, outcomes, tracker, values, write
from tracker.measure.gpus import visible_gpus


@pytest.fixture(autouse=True)
def three_gpus(monkeypatch):
    def memory(index):
        if Path("lost").exists():
            raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)
        used = int(Path(f"GPU-{index}").read_text())
        Path(f"seen-{index}-{used}").touch()
        return SimpleNamespace(used=used << 20, total=80_000 << 20)

    for name, fake in {
        "nvmlInit": lambda: None,
        "nvmlDeviceGetCount": lambda: 3,
        "nvmlDeviceGetHandleByIndex": lambda index: index,
        "nvmlDeviceGetUUID": lambda index: f"GPU-{index}",
        "nvmlDeviceGetName": lambda _: "Fake H100",
        "nvmlDeviceGetMemoryInfo": memory,
        "nvmlSystemGetDriverVersion": lambda: "580.1",
    }.items():
        monkeypatch.setattr(pynvml, name, fake)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    for index, idle in enumerate([500, 700, 0]):
        write(f"GPU-{index}", str(idle))


def command_suite(body, topologies):
    light_suite(body)
    write(
        "suite.yaml",
        f"""
        name: toy
        command: ["{{python}}", work.py]
        matrix: {{topology: {topologies}}}
        metrics: [memory, latency]
        timeout_s: 30
        """,
    )


def test_memory_is_the_peak_on_the_fullest_gpu_less_its_idle_level():
    command_suite(
        """
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-0,GPU-1"
        for index, used in [(0, 3000), (1, 9700), (1, 800), (2, 70000)]:
            open("new", "w").write(str(used))
            os.replace("new", f"GPU-{index}")
            while index < 2 and not os.path.exists(f"seen-{index}-{used}"):
                time.sleep(0.01)
        report("latency", 1)
        """,
        "[1n2g, 1n8g, 2n1g]",
    )
    report = tracker("nightly", "--suite", "suite.yaml").out
    assert values("memory") == {"toy_1n2g": 9000}
    assert outcomes()["toy_1n8g"] == ("skipped", "needs 8 GPUs; this machine has 3")
    assert outcomes()["toy_2n1g"][0] == "skipped"
    assert "| toy_1n2g | 88% |" in report  # of 80,000 MiB, 9,700 were in use
    assert "3× Fake H100" in report and "580.1" in report


def test_if_nvml_fails_midway_memory_is_absent_and_the_rest_is_kept():
    command_suite('open("lost", "w"); time.sleep(0.5); report("latency", 1)', "[1n1g]")
    tracker("nightly", "--suite", "suite.yaml")
    assert [(row["status"], row["metric"]) for row in exported()] == [("ok", "latency")]


@pytest.mark.parametrize(("visible", "expected"), [("2,GPU-0", [2, 0]), ("1,7,0", [1]), ("-1", []), ("", [])])
def test_cuda_visible_devices_is_honoured(visible, expected, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert [gpu.handle for gpu in visible_gpus()] == expected
