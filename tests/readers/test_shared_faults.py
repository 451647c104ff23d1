"""Each importing folder of the shared faults gives what its EXPECTED.md calls right."""

import shlex
import shutil

import pytest

from helpers import SHARED, exported, needs_shared, outcomes, tracker, values

pytestmark = needs_shared
ONE_NIGHT = ("--commit", "aaaaaaa", "--date", "2026-03-01")


def load(file, *flags, code=0):
    return tracker("import", SHARED / "faults" / file, *flags, code=code).err


def directions():
    return {row["metric"]: row["better"] for row in exported()}


def test_two_entries_of_one_name_are_pointed_out():
    assert "share a name: 'matmul'" in load("duplicate-names/bench.json", *ONE_NIGHT)


def test_a_row_of_zeros_is_a_failure_of_the_case_that_it_stands_for():
    load("dynamo-crash-row/nights.csv")
    assert {row["case"] for row in exported()} == {
        "net_a batch_size=32 dev=cuda",
        "net_b batch_size=16 dev=cuda",
    }
    assert "new_failure" in tracker("check", "--date", "2026-03-11", code=1).out
    tracker("check", "--date", "2026-03-10")


def test_an_error_rate_that_falls_is_no_regression():
    load("error-rate-direction/acc.csv")
    tracker("check")
    load("error-rate-direction/other.csv", *ONE_NIGHT)
    assert directions() == {
        **dict.fromkeys(["top1", "mem_bw", "memory_efficiency"], "higher"),
        **dict.fromkeys(["top1_err", "top5_err", "throughput_std"], "lower"),
    }


@pytest.mark.parametrize(
    ("file", "figures"),
    [
        ("vllm-detail.json", [(392.2, "tokens/s", "higher"), (45, "ms", "lower")]),
        ("llama-bench.json", [(2000, "tokens/s", "higher"), (100, "tokens/s", "higher")]),
        ("pytorch-v3.json", [(11, "ms", "lower")]),
        ("trainer.json", [(64, "samples/s", "higher"), (100, "s", "lower"), (0.5, "", "lower")]),
        ("asv.json", [(0.01, "s", "lower"), (0.04, "s", "lower")]),
        ("pyperf.json", [(0.011, "s", "lower")]),
        ("nccl.log", [(50, "us", "lower"), (36.7, "GB/s", "higher")]),
        ("plain.csv", [(50, "", "higher"), (200, "", "higher")]),
    ],
)
def test_an_ordinary_file_is_read(file, figures):
    load(f"formats-refused/{file}", *ONE_NIGHT)
    assert set(figures) <= {(row["value"], row["unit"], row["better"]) for row in exported()}


@pytest.mark.parametrize(
    "file",
    [
        *(
            f"formats-refused/{name}"
            for name in ("optimum.json", "mlperf.log", "trtexec.log", "bencher.json")
        ),
        "nvbench-read-as-google/nv.json",
    ],
)
def test_an_unknown_format_is_called_unknown(file):
    said = load(file, *ONE_NIGHT, code=2)
    assert "in no format that the tracker knows" in said and "`pattern`" in said


@pytest.mark.parametrize(
    ("file", "statuses", "figures"),
    [
        ("accuracy.csv", ["ok", "failed", "skipped"], set()),
        ("table.md", ["ok", "ok"], {(2400.5, "tokens/s"), (130.2, "tokens/s")}),
        ("inf.jsonl", ["ok", "ok"], {(950, "tokens/s"), (50, "ms"), (2500, "tokens/s"), (900, "ms")}),
        ("brackets.csv", ["ok"], {(90.5, "samples/s"), (15000, "MiB")}),
    ],
)
def test_a_good_result_is_no_failure(file, statuses, figures):
    load(f"good-results-marked-failed/{file}", *ONE_NIGHT)
    assert [status for status, _ in outcomes().values()] == statuses
    assert {(row["value"], row["unit"]) for row in exported() if row["metric"]} == figures


@pytest.mark.parametrize("pattern", ["*.json", "machines.csv"])
def test_a_change_of_machine_is_said_in_the_import_and_in_the_report(pattern):
    files = sorted(SHARED.glob(f"faults/machine-in-file-ignored/{pattern}"))
    assert "the machine changes from" in tracker("import", *files).err
    assert "Also changed: Machine `box-a" in tracker("report").out
    assert {row["testbed"] for row in exported()} == {"imported"}


def test_a_unit_wins_over_a_suites_direction():
    assert "took higher for better in tokens/s" in load("mixed-direction-datajs/data.js")
    tracker("check", code=1)
    assert "decode is 40% slower" in tracker("incidents").out
    load("mixed-direction-datajs/custom.json", *ONE_NIGHT, "--better", "lower", "--db", "other.db")
    assert {row["case"]: row["better"] for row in exported("--db", "other.db")} == {
        "decode": "higher",
        "step": "lower",
    }


def test_a_rate_in_a_header_is_no_time():
    load("rate-header-read-as-time/toks.csv")
    tracker("check", code=1)
    assert "llm is 40% slower" in tracker("incidents").out
    load("rate-header-read-as-time/headers.csv", *ONE_NIGHT)
    assert [row["better"] for row in exported("--only", "m")] == ["higher"] * 9


def test_a_numeric_setting_tells_cases_apart():
    load("sweep-rows-merged/sweep.csv")
    tracker("check", code=1)
    assert "concurrency=64" in tracker("incidents").out
    load("sweep-rows-merged/sizes.csv", *ONE_NIGHT)
    assert sorted(values("infer").values()) == [1900, 3200, 6000]


@pytest.mark.parametrize(("file", "size"), [("tok.csv", "40%"), ("it.csv", "48%")])
def test_a_respelled_unit_goes_on_in_its_series(file, size):
    assert "two series" not in load(f"unit-respelled/{file}")
    tracker("check", code=1)
    assert f"{size} slower" in tracker("incidents").out


def test_a_suite_takes_the_metrics_that_it_names_from_a_serving_result():
    shutil.copytree(SHARED / "faults/vllm-results-in-suite", ".", dirs_exist_ok=True)
    tracker(*shlex.split("nightly --suite suite.yaml --date 2026-03-01"))
    found = {(row["status"], row["metric"], row["value"], row["unit"], row["better"]) for row in exported()}
    assert {each for each in found if each[1] not in (None, "", "memory")} == {
        ("ok", "output_throughput", 392.2, "tokens/s", "higher"),
        ("ok", "median_ttft", 45, "ms", "lower"),
    }
