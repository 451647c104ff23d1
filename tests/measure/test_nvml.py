"""GPU memory, with NVML faked: the memory in use on each GPU is a file that the workload writes."""

import json
from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest

from helpers import exported, light_suite, outcomes, tracker, values, write
from tracker.measure.gpu.devices import visible_gpus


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


@pytest.fixture
def gpu_state(monkeypatch):
    """Each line of `pids` is a process on the GPU; `events` holds the bits of its clock events."""

    def processes(_):
        pids = Path("pids").read_text().split()
        with Path("polls").open("a") as polls:
            polls.write(".")
        return [SimpleNamespace(pid=int(pid)) for pid in pids]

    monkeypatch.setattr(pynvml, "nvmlDeviceGetComputeRunningProcesses", processes)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetClockInfo", lambda *_: 1755)
    monkeypatch.setattr(
        pynvml, "nvmlDeviceGetCurrentClocksEventReasons", lambda _: int(Path("events").read_text() or 0)
    )
    write("pids", "")
    write("events", "4")
    command_suite(
        """
        pids, events, latency = json.load(open("script"))[os.path.getsize("trials")]
        open("trials", "a").write(".")
        before = open("pids").read()
        open("pids", "a").write(f" {os.getpid()} {pids}")
        open("events", "w").write(str(events))
        polls = os.path.getsize("polls")
        while os.path.getsize("polls") < polls + 3:
            time.sleep(0.01)
        open("pids", "w").write(before)
        open("events", "w").write("4")
        report("latency", latency)
        """,
        "[1n1g]",
    )

    def night(day, *trials):
        write("script", json.dumps(trials))
        write("trials", "")
        done = tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-01-{day:02}")
        assert Path("trials").stat().st_size == len(trials)
        return done

    return night


def test_a_disturbed_trial_is_repeated_and_only_the_quiet_one_counts(gpu_state):
    report = gpu_state(1, ("1", 4, 30), ("", 0x40, 20), ("", 4, 10)).out
    assert values("latency") == {"toy_1n1g": 10}
    assert "⚠" not in report and "1755" in report


def test_a_gpu_that_stays_busy_is_waited_for_and_then_marked_and_never_judged(gpu_state):
    write("tracker.yaml", "busy_wait_s: 0.2")
    for day in (1, 2, 3):
        gpu_state(day, ("", 4, 10))
    write("pids", "1")
    done = gpu_state(4, ("", 4, 30))
    assert "The GPU is busy" in done.err
    assert "🟡 2026-01-04" in done.out and "toy_1n1g ⚠" in done.out and "another process" in done.out
    write("pids", "")
    assert "| 10 ms (0.0%) | 0.0% |" in gpu_state(5, ("", 4, 10)).out
    write("all.csv", tracker("export").out)
    tracker("import", "all.csv", "--db", "copy.db")
    for db in ((), ("--db", "copy.db")):
        assert json.loads(tracker("incidents", "--date", "2026-01-04", "--format", "json", *db).out) == []
    write("pids", "1")
    write("tracker.yaml", "shared_gpu: true")
    assert "1 suspected" in gpu_state(6, ("", 4, 30)).out


def test_doctor_names_a_busy_gpu_and_a_torch_that_cannot_use_it():
    write("GPU-1", "30000")
    write("site/torch/__init__.py", "class cuda: is_available = lambda: False")
    write("site/torch/version.py", "__version__ = '2.99+cpu'")
    write("tracker.yaml", f"env: {{PYTHONPATH: {Path('site').resolve()}}}")
    said = tracker("doctor", "--suite", "wdl", code=1).out
    assert "3× Fake H100, driver 580.1" in said and "30,000 MiB of one is in use" in said
    assert "torch 2.99+cpu cannot use this machine's GPUs" in said
