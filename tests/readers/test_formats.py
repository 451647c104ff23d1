"""Each tool's format: small files of our own for its pitfalls, and the public samples where they are here."""

import csv
import json
from pathlib import Path

import pytest

from helpers import SHARED, exported, needs_shared, outcomes, tracker, write
from tracker.config.settings import load as load_settings


def load(content, *flags, code=0):
    write("in.dat", content if isinstance(content, str) else json.dumps(content, indent=1))
    return tracker("import", "in.dat", *flags, code=code).err


def figures():
    return {(row["case"], row["metric"]): (row["value"], row["unit"]) for row in exported() if row["metric"]}


def test_oneflows_raw_markdown():
    said = load(
        """
        <p align="center">表 2022-06-08 ResNet50 lazy  train 50E运行结果</p>

        |  | [7feedc44](https://x.invalid/commit/7feedc44) | 0fd888c |
        | :-: | :-: | :-: |
        |  | Memory/Throughput/TOP1 | Memory/Throughput/TOP1 |
        | Net_lazy_train_1n4g | 20882 MiB / [1196.56](a/run.log) / 76.1 | None MiB / 0 / 0 |
        | Net_lazy_train_1n8g | | 100 MiB / 2.5 / 0 |

        <p align="center">表 2022-06-08 ResNet50 lazy nsys 运行结果</p>

        |  | [7feedc44](https://x.invalid/commit/7feedc44) |
        | :-: | :-: |
        |  | nsys |
        | Net_lazy_nsys_1n4g | [profile](https://x.invalid/a.qdrep) |
        """
    )
    assert "skipped a table that holds no figures" in said
    assert [(row["commit"], row["status"], row["metric"], row["value"]) for row in exported()] == [
        ("0fd888c", "failed", None, None),
        ("0fd888c", "ok", "memory", 100),
        ("0fd888c", "ok", "throughput", 2.5),
        ("0fd888c", "ok", "top1", 0),
        ("7feedc44", "ok", "memory", 20882),
        ("7feedc44", "ok", "throughput", 1196.56),
        ("7feedc44", "ok", "top1", 76.1),
    ]


def test_google_benchmark():
    def row(name, time, **more):
        return {
            "name": name,
            "run_type": "iteration",
            "real_time": time,
            "cpu_time": time,
            "time_unit": "us",
        } | more

    def aggregate(name, kind, time):
        return row(f"{name}_{kind}", time, run_name=name, run_type="aggregate", aggregate_name=kind)

    rows = [
        row("a", 1, items_per_second=5, Sets=3),
        row("a", 2),
        row("a", 0.09, time_unit="ms"),
        aggregate("a", "mean", 31),
    ]
    rows += [aggregate("b", "mean", 8), aggregate("b", "median", 7), aggregate("b", "cv", 0.01)]
    rows += [
        row("bad", 0, error_occurred=True, error_message="no device"),
        row("off", 0, skipped=True),
        row("nan", float("nan")),
    ]
    said = load({"context": {"date": "2026-01-01T10:00:00+00:00"}, "benchmarks": rows}, "--commit", "a1")
    assert "skipped 'Sets'" in said
    found = figures()
    assert (found["a", "real_time"], found["b", "real_time"]) == ((0.002, "ms"), (7, "us"))
    assert found["a", "items_per_second"] == (5, "items/s")
    assert [outcomes()[name][0] for name in ("bad", "off", "nan")] == ["failed", "skipped", "failed"]


def test_hyperfine_does_not_time_failed_runs():
    results = [
        {"command": c, "median": 0.5, "stddev": None, "exit_codes": e}
        for c, e in (("a", [0]), ("b", [0, 2]), ("c", [None]))
    ]
    load({"results": results}, "--commit", "a1", "--date", "2026-01-01")
    assert figures() == {("a", "time"): (0.5, "s")}
    assert outcomes()["b"] == ("failed", "exit code 2") and outcomes()["c"][0] == "failed"
    assert "0 added" in load({"results": results}, "--commit", "a1")  # with no date, on another day


def test_pytest_benchmark_on_a_dirty_tree_moves_no_baseline():
    benchmarks = [{"fullname": "t.py::a[1]", "stats": {"median": 0.25, "mean": 9}}]
    load(
        {
            "benchmarks": benchmarks,
            "datetime": "2026-01-01T10:00:00",
            "commit_info": {"id": "a1", "dirty": True},
        }
    )
    assert [(row["value"], row["unit"], row["tracked"]) for row in exported()] == [(0.25, "s", False)]


def test_torchbench_in_both_key_styles():
    metrics = {"test_eval[dlrm-cuda-eager]_latency": 2.5, "test_eval[dlrm-cuda-eager]_gmem": 1.5}
    metrics |= {"model=a, test=eval, metric=latencies": "not_implemented"}
    content = {"name": "x", "environ": {"pytorch_git_version": "<unknown>"}, "metrics": metrics}
    assert "--commit" in load(content, code=2)
    load(content, "--commit", "a1")
    assert sorted(figures().values()) == [(1.5, "GiB"), (2.5, "ms")]
    assert outcomes()["model=a, test=eval"][0] == "skipped"


def test_dllogger_takes_the_summary_of_each_appended_launch():
    def line(step, data, **more):
        return "DLLL " + json.dumps(
            {"timestamp": "1767261600.5", "type": "LOG", "step": step, "data": data} | more
        )

    lines = [line(None, None, type="METADATA", metric="speed", metadata={"unit": "img/s"})]
    for arch, loss in (("good", 1.5), ("diverged", float("nan"))):
        lines += [
            line("PARAMETER", {"arch": arch}),
            line([0], {"speed": 1}),
            line([], {"speed": 9}),
            line([], {"loss": loss}),
        ]
    load("\n".join(lines), "--commit", "a1")
    assert (figures()["good", "speed"], figures()["good", "loss"]) == ((9, "img/s"), (1.5, ""))
    assert outcomes()["diverged"][0] == "failed"


def test_a_data_js_history_follows_each_tools_direction_and_stores_no_person():
    def entry(day, tool, name, value, unit):
        person = {"name": "Some Person", "email": "person@example.invalid"}
        commit = {"id": f"{day}" * 40, "message": "Tune\n\nSigned-off-by: Some Person", "author": person}
        benches = [{"name": name, "value": value, "unit": unit, "range": "± 3"}]
        return {"commit": commit, "date": 1767261600000 + day * 86400000, "tool": tool, "benches": benches}

    entries = {
        "Rust": [entry(1, "cargo", "fib", 2000, "ns/iter"), entry(2, "cargo", "fib", 3, "us/iter")],
        "Python": [entry(1, "pytest", "fib", 40, "iter/sec")],
        "Own": [entry(1, "customBiggerIsBetter", "idle", 5, "ms")],
    }
    load("window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": entries}, indent=2))
    assert [(row["date"], row["case"], row["value"], row["unit"], row["better"]) for row in exported()] == [
        ("2026-01-02", "Python/fib", 40, "iter/s", "higher"),
        ("2026-01-02", "Rust/fib", 2, "us", "lower"),
        ("2026-01-02", "idle", 5, "ms", "lower"),
        ("2026-01-03", "Rust/fib", 3, "us", "lower"),
    ]
    assert b"erson" not in Path(load_settings().db).read_bytes()


@needs_shared
def test_oneflows_page_gives_exactly_its_csv():
    tracker("import", SHARED / "oneflow/2022-06.txt")
    found = {}
    for row in exported():
        found.setdefault((row["date"], row["commit"], row["case"]), {})[row["metric"]] = row["value"]
    columns = {"memory": "memory_mib", "throughput": "throughput", "latency": "latency_ms", "top1": "top1"}
    with (SHARED / "oneflow/2022-06.csv").open() as file:
        expected = {
            (row["date"], row["commit"], row["case"]): {
                m: float(row[c]) for m, c in columns.items() if row[c]
            }
            if row["memory_mib"]
            else {None: None}
            for row in csv.DictReader(file)
        }
    assert found == expected and len(found) == 402
    assert sum(row["status"] == "failed" for row in exported()) == 24
    assert "0 added" in tracker("import", SHARED / "oneflow/2022-06.csv").err
    report = tracker("report", "--date", "2022-06-22", "--lang", "zh").out
    assert "内存 `3cbf392`" in report and "内存 `ca3cbdd`" in report


TORCHBENCH = (
    "model=resnet50, test=eval, device=cuda, bs=None, "
    "extra_args=--precision bf16 --torchdynamo inductor --inductor-compile-mode max-autotune"
)


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "flags", "rows", "expected"),
    [
        (
            "csv/local*",
            "--better higher",
            20,
            [("results", "metric1", 154023, ""), ("results", "metric2", 10.43, "")],
        ),
        ("csv/sample*", "--better lower", 16, [("results", "metric2", 9.11, "")]),
        (
            "dllogger/*.json",
            "--commit a1",
            12,
            [
                ("resnet50", "train.total_ips", 661.9801574510492, "img/s"),
                ("resnet50", "train.compute_ips", 663.9765207522363, "img/s"),
            ],
        ),
        (
            "*/customBigger*",
            "--commit a1 --better higher",
            2,
            [("Throughput", "throughput", 70, "req/s"), ("Free Memory", "memory", 150, "MB")],
        ),
        (
            "*/customSmaller*",
            "--commit a1 --better lower",
            2,
            [("CPU Load", "value", 50, "%"), ("Memory Used", "memory", 100, "MB")],
        ),
        (
            "*/googlecpp*",
            "--commit a1",
            4,
            [
                ("fib_10", "real_time", 214.98980114547953, "ns"),
                ("fib_20", "real_time", 27455.600415007055, "ns"),
            ],
        ),
        (
            "*/test1_run1*",
            "--commit a1",
            28,
            [("BM_NotBadTimeUnit", "real_time", 0.4, "s"), ("BM_ThirdFaster", "real_time", 100, "ns")],
        ),
        ("hyperfine/one*", "--commit a1", 1, [("sleep 0.01", "time", 0.01325132996, "s")]),
        (
            "*/pytest_output*",
            "",
            2,
            [
                ("test_fib_10", "time", 2.2300000000363696e-05, "s"),
                ("test_fib_20", "time", 0.0029605825000003083, "s"),
            ],
        ),
        ("*/0001_*", "", 1, [("test_xfast_parametrized[0]", "time", 2.2016643907464864e-07, "s")]),
        (
            "*/metrics-*",
            "",
            372 + 120,
            [(TORCHBENCH, "latency", 4.419304, "ms"), (TORCHBENCH, "gpu_peak_mem", 26.55499267578125, "GiB")],
        ),
    ],
)
def test_the_public_samples(pattern, flags, rows, expected):
    tracker("import", *SHARED.glob(f"formats/{pattern}"), *flags.split())
    found = [(row["case"], row["metric"], row["value"], row["unit"]) for row in exported()]
    assert len(found) == rows
    for case, *point in expected:
        assert any(name.endswith(case) and rest == point for name, *rest in found), (case, point)


@needs_shared
def test_the_public_samples_pitfalls():
    formats = SHARED / "formats"
    assert "stdout backend" in tracker("import", formats / "dllogger/example_stdout_log.txt", code=2).err
    assert "Free Memory" in tracker("import", *formats.glob("*/customBigger*"), "--commit", "a1", code=2).err
    tracker("import", formats / "csv/sample_multi_branch.csv", "--better", "lower")
    assert {row["commit"] for row in exported() if row["tracked"]} == {"aaa0", "aaa1", "aaa4", "aaa7"}
