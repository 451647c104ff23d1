"""GPU memory, with NVML faked: the memory in use on each GPU is a file that the workload writes."""

import json
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import model_server
import pynvml
import pytest

from helpers import exported, light_suite, outcomes, tracker, values, write
from projects import Project
from tracker import bundled
from tracker.measure.gpu import energy
from tracker.measure.gpu.devices import visible_gpus
from tracker.measure.launchers import agent
from tracker.measure.process import child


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
        "nvmlDeviceGetPciInfo": lambda index: SimpleNamespace(domain=0, bus=0x10 + index, device=0),
        "nvmlDeviceGetMigMode": lambda _: [0, 0],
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
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "0,1"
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


def fail(monkeypatch, call, code):
    def failing(*_):
        raise pynvml.NVMLError(code)

    monkeypatch.setattr(pynvml, call, failing)


def gpu_and_cpu_cases():
    command_suite('report("latency", 1)', "[1n1g, 1n1c]")


@pytest.mark.parametrize("code", [pynvml.NVML_ERROR_NOT_SUPPORTED, pynvml.NVML_ERROR_NO_PERMISSION])
def test_a_gpu_whose_memory_cannot_be_read_still_runs_its_cases(code, monkeypatch):
    fail(monkeypatch, "nvmlDeviceGetMemoryInfo", code)
    gpu_and_cpu_cases()
    report = tracker("nightly", "--suite", "suite.yaml").out
    assert values("latency") == {"toy_1n1g": 1, "toy_1n1c": 1} and list(values("memory")) == ["toy_1n1c"]
    assert "🔴" not in report and "3× Fake H100" in report
    checks = json.loads(tracker("doctor", "--suite", "suite.yaml", "--format", "json", code=1).out)
    assert [check["name"] for check in checks if check["status"] == "fault"] == ["torch"]  # a CPU build
    assert any("results will lack it" in check["message"] for check in checks)


def test_a_mig_slice_is_found_by_its_uuid(monkeypatch):
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByUUID", {"MIG-a": 7}.get)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUUID", lambda index: "MIG-a" if index == 7 else f"GPU-{index}")
    write("GPU-7", "0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-a")
    assert [gpu.handle for gpu in visible_gpus()] == [7]
    assert given_to_a_trial("1n1g") == "PCI_BUS_ID MIG-a"


SHOW_GPUS = "open('given', 'w').write('{CUDA_DEVICE_ORDER} {CUDA_VISIBLE_DEVICES}'.format(**os.environ))"


def given_to_a_trial(topology):
    command_suite(f"{SHOW_GPUS}; report('latency', 1)", f"[{topology}]")
    tracker("nightly", "--suite", "suite.yaml")
    return Path("given").read_text()


def test_a_trial_gets_the_users_own_choice_of_gpus_as_numbers_on_the_bus(monkeypatch):
    buses = [0x9B, 0x1A, 0x3D]
    monkeypatch.setattr(
        pynvml, "nvmlDeviceGetPciInfo", lambda index: SimpleNamespace(domain=0, bus=buses[index], device=0)
    )
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-2,0")
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "FASTEST_FIRST")
    assert given_to_a_trial("1n2g") == "PCI_BUS_ID 1,2"


@pytest.mark.parametrize("first_gpu", ["sliced", "lost"])
def test_where_cudas_numbers_are_uncertain_a_trial_gets_uuids(first_gpu, monkeypatch):
    def handle(index):
        if index == 0 and first_gpu == "lost":
            raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)
        return index

    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", handle)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMigMode", lambda index: [int(index == 0)] * 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2")
    assert given_to_a_trial("1n1g") == "PCI_BUS_ID GPU-2"


def test_on_a_node_cuda_is_told_the_order_in_which_slurm_numbered_the_gpus(monkeypatch, capfd):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,2")
    spec = {"gpus": 2, "ranks": 2, "energy": False, "shared_gpu": False, "output": "."}
    write("trial.json", json.dumps(spec))
    assert agent.run(Path.cwd(), "SLURM_NODEID", [sys.executable, "-c", f"import os; {SHOW_GPUS}"]) == 0
    assert Path("given").read_text() == "PCI_BUS_ID 1,2"


def test_the_vllm_example_starts_on_a_gpu_and_its_memory_is_not_the_cards_size(monkeypatch):
    model_server.install(monkeypatch)
    example = write("suite.yaml", (bundled.SUITES / "examples" / "vllm.yaml").read_text())
    report = tracker("nightly", "--suite", example, "--only", "vllm_c1").out
    assert set(values("memory").values()) == {3000 + 4096}, report


def is_red_for(cause, *flags):
    report = tracker("nightly", "--suite", "suite.yaml", *flags).out
    assert report.startswith("### 🔴") and "no GPU case measured" in report.splitlines()[0], report
    assert cause in report.partition("|")[0], report
    assert cause in tracker("check", code=1).out


def test_a_torch_that_cannot_use_the_gpus_makes_the_night_red_with_torchs_words():
    write(
        "site/torch/__init__.py",
        """
        class cuda:
            is_available = lambda: False
            def init(): raise RuntimeError("The NVIDIA driver on your system is too old")
        """,
    )
    write("site/torch/version.py", "__version__ = '2.99'")
    write("tracker.yaml", f"env: {{PYTHONPATH: {Path('site').resolve()}}}")
    light_suite(extra="matrix: {topology: [1n1g, 1n1c]}")
    is_red_for("driver on your system is too old")
    assert list(values("latency")) == ["toy_1n1c"]
    write("all.csv", tracker("export").out)
    tracker("import", "all.csv", "--db", "copy.db")
    assert tracker("report", "--db", "copy.db").out.startswith("### 🔴")


def test_a_broken_driver_makes_even_the_first_night_red(monkeypatch):
    fail(monkeypatch, "nvmlInit", pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH)
    gpu_and_cpu_cases()
    is_red_for("version mismatch")
    assert "version mismatch" in tracker("doctor", "--suite", "suite.yaml", code=1).out


def test_a_machine_that_had_gpus_is_red_until_they_are_back_or_it_is_renamed(monkeypatch):
    gpu_and_cpu_cases()
    tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-01")
    with monkeypatch.context() as gone:
        fail(gone, "nvmlInit", pynvml.NVML_ERROR_LIBRARY_NOT_FOUND)
        for day in (2, 3):
            is_red_for("GPUs cannot be found", "--date", f"2026-01-0{day}")
        renamed = tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-04", "--testbed", "cpu")
        assert "🔴" not in renamed.out
    assert "🔴" not in tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-05").out


def test_too_few_gpus_for_every_case_is_red_but_not_for_some_or_on_a_day_off():
    command_suite('report("latency", 1)', "[1n1g, 1n8g, 1n1c]")
    is_red_for(
        "needs 8 GPUs; this machine has 3", "--only", "*1n8g", "--only", "*1n1c", "--date", "2026-01-01"
    )
    assert "🔴" not in tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-02").out
    write("suite.yaml", Path("suite.yaml").read_text() + "overrides: [{when: {topology: 1n1g}, days: [mon]}]")
    assert "🔴" not in tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-03").out


def test_a_case_that_ran_with_no_cuda_graph_is_named():
    command_suite('emit(type="note", name="cuda_graphs", value="none"); report("latency", 1)', "[1n1g]")
    report = tracker("nightly", "--suite", "suite.yaml").out
    assert report.startswith("### 🟡") and "toy_1n1g replayed no CUDA graph" in report


def test_doctor_names_what_graph_and_nccl_need_from_the_system(monkeypatch):
    write("site/triton.py", "")
    write("tracker.yaml", f"{{env: {{PYTHONPATH: {Path('site').resolve()}, CC: no-cc}}, owners: org/team}}")
    command_suite("", "[1n2g]")
    write("suite.yaml", Path("suite.yaml").read_text() + "needs: [{module: triton}]")
    write("site/sitecustomize.py", "import sysconfig; sysconfig.get_path = lambda *_: 'nowhere'")
    usage = shutil.disk_usage
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda at: usage(at)._replace(free=64 << 20) if str(at) == "/dev/shm" else usage(at),
    )
    said = tracker("doctor", "--suite", "suite.yaml", code=1).out
    for fix in (
        "Install gcc",
        "Install python3-dev",
        "/dev/shm has 64 MiB",
        "nobody of a team, such as org/team",
    ):
        assert fix in said


@pytest.mark.slow
def test_a_search_that_meets_a_busy_gpu_says_so_and_goes_on_later(gpu_state, monkeypatch):
    monkeypatch.setattr(child, "POLL_S", 60)  # Each trial ends before it is first polled.
    project = Project()
    project.commit(files={"suite.yaml": "{name: toy, command: ['{python}', work.py], metrics: [latency]}"})
    project.commit(
        files={"suite.yaml": Path("project/suite.yaml").read_text()[:-1] + ", needs: [{machine: gpu}]}"}
    )
    project.settings(busy_wait_s=0)
    project.quiet_nights()
    project.grow(2, at5={"level": "12"})
    project.night("--budget-s", "0")
    write("pids", "1")
    found = json.loads(tracker("bisect", "1", "--format", "json").out)
    assert (found["obstacle"], found["culprit"]) == ("busy", None)
    assert "GPU stayed busy" in tracker("report").out
    write("pids", "")
    found = json.loads(tracker("bisect", "1", "--format", "json").out)
    assert (found["obstacle"], found["culprit"]) == (None, project.shas[5])


def test_a_rehearsal_gives_every_rank_the_first_gpu_and_a_host_of_its_own_and_stores_nothing():
    command_suite(
        """
        show = "import os; print(*map(os.environ.get, ['NCCL_HOSTID', 'LOCAL_RANK', 'CUDA_VISIBLE_DEVICES']))"
        for rank in map(str, range(spec["gpus"])):
            env = os.environ | {"RANK": rank, "LOCAL_RANK": rank}
            subprocess.run([sys.executable, "-c", show], env=env, stdout=open("ranks", "a"))
        report("latency", params["batch"])
        """,
        "[1n1g, 1n4g]",
    )
    [row] = json.loads(
        tracker("rehearse", "--suite", "suite.yaml", "--set", "batch=16", "--format", "json").out
    )
    assert (row["rehearsal"], row["case"], row["figures"]["latency"]) == (True, "toy_1n4g", 16)
    assert Path("ranks").read_text().splitlines() == [f"rehearsal-{rank} 0 0" for rank in range(4)]
    assert exported() == []
    assert "KeyError: 'batch'; log: " in tracker("rehearse", "--suite", "suite.yaml", code=1).out
    assert "NAME=VALUE" in tracker("rehearse", "--suite", "suite.yaml", "--set", "batch", code=2).err
    assert "several GPUs" in tracker("rehearse", "--suite", "suite.yaml", "--only", "*1n1g", code=2).err


def test_a_rehearsal_pauses_a_long_case_and_resumes_it():
    command_suite(
        """
        saved = os.path.join(spec["checkpoint"], "state")
        if not os.path.exists(saved):
            while not os.path.exists(spec["stop"]):
                time.sleep(0.01)
            open(saved, "w")
            sys.exit(emit(type="error", status="missing", reason="paused"))
        report("latency", 1)
        """,
        "[1n2g]",
    )
    write("suite.yaml", Path("suite.yaml").read_text() + "long: true")
    assert tracker("rehearse", "--suite", "suite.yaml").out.splitlines() == [
        "rehearsal of toy_1n2g, pause: ok",
        "rehearsal of toy_1n2g, resume: ok",
    ]


def test_a_servers_memory_is_its_cases_and_its_process_disturbs_nothing(gpu_state):
    write(
        "serve.py",
        """
        import os, socket, sys, time
        open("new", "w").write("40500")
        os.replace("new", "GPU-0")
        open("pids", "a").write(f" {os.getpid()}")
        listening = socket.create_server(("127.0.0.1", int(sys.argv[1])))
        time.sleep(60)
        """,
    )
    command_suite('time.sleep(0.6); report("latency", 1)', "[1n1g], load: [1, 2]")
    write(
        "suite.yaml", Path("suite.yaml").read_text() + 'server: {command: ["{python}", serve.py, "{port}"]}'
    )
    done = tracker("nightly", "--suite", "suite.yaml")
    assert values("memory") == {"toy_1n1g_1": 40_000, "toy_1n1g_2": 40_000}
    assert "⚠" not in done.out and "busy" not in done.err and len(Path("pids").read_text().split()) == 1


@pytest.mark.parametrize("has_counter", [True, False])
def test_energy_is_the_power_of_all_gpus_during_the_timed_steps_times_a_step(has_counter, monkeypatch):
    def millijoules(_):
        """Each GPU draws 700 W until warm-up ends, and 300 W from then on."""
        now = time.time()
        warm_at = Path("warm").stat().st_mtime if Path("warm").exists() else now
        return 700_000 * warm_at + 300_000 * (now - warm_at)

    monkeypatch.setattr(energy, "SHORTEST_S", 0.5)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetTotalEnergyConsumption", millijoules)
    if not has_counter:
        fail(monkeypatch, "nvmlDeviceGetTotalEnergyConsumption", pynvml.NVML_ERROR_NOT_SUPPORTED)
    body = """
        time.sleep(0.5)
        open("warm", "w")
        report("latency", 900, warmup=True)
        time.sleep(1.5)
        report("latency", 200)
        """
    command_suite(body, "[1n2g]")
    write("suite.yaml", Path("suite.yaml").read_text().replace("memory,", "step_energy,"))
    tracker("nightly", "--suite", "suite.yaml")
    assert values("latency") == {"toy_1n2g": 200}
    assert values("step_energy") == ({"toy_1n2g": pytest.approx(120, rel=0.15)} if has_counter else {})
