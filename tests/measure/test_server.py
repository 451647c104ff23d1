"""A suite's server, with a real one on loopback."""

import json
import os
import signal
from pathlib import Path

import model_server
import psutil
import pytest

from helpers import exported, outcomes, start, tracker, values, wait_for, write
from projects import Project
from tracker import bundled

SERVE = "[vllm, serve, '{model}', --port, '{port}']"
BENCH = "[vllm, bench, serve, --port, '{port}', --endpoint, '{path}']"


@pytest.fixture(autouse=True)
def vllm(monkeypatch):
    model_server.install(monkeypatch)


def starts():
    return list(map(int, Path("starts").read_text().split()))


def suite(
    matrix="{model: [small], path: [/a, /b]}",
    serve=SERVE,
    bench=BENCH,
    more="ready: /health",
    file="suite.yaml",
):
    return write(
        file,
        f"""
        name: s
        case: "s_{{model}}{{path}}"
        matrix: {matrix}
        server: {{command: {serve}, {more}}}
        command: {bench}
        metrics: {{memory: , latency: {{pattern: 'took (\\S+) ms'}}}}
        """,
    )


def test_cases_share_a_ready_server_whose_start_memory_and_log_are_theirs():
    tracker("nightly", "--suite", suite("{path: [/a, /b], model: [small, large]}"))
    assert list(values("latency").values()) == [10] * 4
    assert len(starts()) == 2 and not any(map(psutil.pid_exists, starts()))
    assert len(set(values("prepare").values())) == 2 and min(values("memory").values()) > 60
    logs = Path(os.environ["XDG_DATA_HOME"]).rglob("*.server.log")
    assert sorted(line for log in logs for line in log.read_text().splitlines() if line[:7] == "loading") == [
        "loading large",
        "loading small",
    ]


def test_the_vllm_example_keeps_its_metrics_and_starts_one_server():
    example = (bundled.SUITES / "examples" / "vllm.yaml").read_text()
    report = tracker("nightly", "--suite", write("suite.yaml", example.replace("1n1g", "1n1c"))).out
    by_parent = {name.partition("/")[0]: value for name, value in values("output_throughput").items()}
    assert by_parent == {"vllm_c1": 100, "vllm_c16": 1600, "vllm_c64": 6400}, report
    kept = {"memory", "prepare", "output_throughput", "median_ttft", "median_tpot", "p99_tpot", "completed"}
    assert {row["metric"] for row in exported()} == kept and len(starts()) == 1


def test_no_night_finds_what_vllm_compiled_on_an_earlier_one():
    for day in ("2026-01-01", "2026-01-02"):
        tracker("nightly", "--suite", suite("{model: [small], path: [/a]}"), "--date", day)
    logs = Path(os.environ["XDG_DATA_HOME"]).rglob("*.server.log")
    assert [log.read_text().count("compiling") for log in logs] == [1, 1]


def test_a_server_that_dies_fails_that_case_and_is_started_again_for_the_next():
    tracker("nightly", "--suite", suite("{model: [small], path: [/die, /a]}"), "--budget-s", "0")
    assert outcomes() == {
        "s_small/die": ("failed", "its server ended: exit code 3: the engine died"),
        "s_small/a": ("ok", None),
    }
    assert len(starts()) == 2


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo no such model; exit 1", ("failed", "its server ended: exit code 1: no such model")),
        ("echo CUDA out of memory; exit 1", ("oom", "its server ended: CUDA out of memory")),
        ("exec sleep 60", ("timeout", "its server was not ready after 1 s")),
    ],
)
def test_a_failed_start_fails_all_its_cases_and_is_not_repeated(script, outcome):
    write("serve.sh", f"echo $$ >> starts; {script}")
    tracker(
        "nightly", "--suite", suite(serve="[sh, serve.sh, '{port}']", more="timeout_s: 1"), "--budget-s", "0"
    )
    assert list(outcomes().values()) == [outcome] * 2
    [pid] = starts()
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_ends_with_the_tracker(how):
    night = start("nightly", "--suite", suite(bench="[sh, -c, 'touch begun; sleep 60']"))
    wait_for(Path("begun").exists)
    night.send_signal(how)
    night.communicate()
    wait_for(lambda: not psutil.pid_exists(starts()[0]), 20)


@pytest.mark.slow
def test_a_search_starts_the_server_of_each_commit():
    project = Project()
    suite("{model: [small], path: [/a]}", file="project/suite.yaml")
    project.shas[0] = project.commit()
    project.quiet_nights()
    project.grow(3, at5={"level": "15"})
    project.night()
    [incident] = json.loads(tracker("incidents", "--format", "json").out)
    assert incident["culprit"] == project.shas[5]
    assert not any(map(psutil.pid_exists, starts()))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"serve": "[vllm, serve]"}, "is not told its port"),
        ({"serve": "[vllm, '{prot}']"}, "Did you mean 'port'"),
        ({"more": "ready: 'http://localhost/health'"}, "such as /health"),
        ({"matrix": "{model: [small], path: [/a], port: [80]}"}, "Rename the parameter"),
    ],
)
def test_a_server_that_could_not_work_is_refused(changes, message):
    error = tracker("plan", "--suite", suite(**changes), code=2).err
    assert message in error and "suite.yaml:4" in error and exported() == []
