import os
from pathlib import Path

import pytest

from helpers import exported, outcomes, slow, tracker, values, write
from tracker import bundled

EXAMPLES = bundled.SUITES / "examples"


def run(script, rest):
    write("bench.sh", script)
    write("suite.yaml", f"name: k\ncommand: [sh, bench.sh]\n{rest}")
    return tracker("nightly", "--suite", "suite.yaml")


@pytest.mark.parametrize(
    ("output", "metric", "expected"),
    [
        ("took 90 ms\\ntook 3 ms\\ntook 1 ms\\ntook 2. ms", "pattern: 'took ([0-9.]+) ms', skip: 1", 2),
        ("\\033[32mtook 1,250.5 ms\\033[0m\\r\\n", r"pattern: '^took (\S+) ms$'", 1250.5),
        ("took 250 µs", r"pattern: 'took (?P<value>\S+) (?P<unit>\S+)'", 0.25),
        ("took 1.5e-03", "pattern: 'took ([0-9.]+)'", 0.0015),
        ("\\377\\000 took 4", "pattern: 'took ([0-9.]+)'", 4),
    ],
)
def test_a_pattern_gives_samples(output, metric, expected):
    run(f"printf '{output}' >&2", f"metrics: {{latency: {{{metric}}}}}")
    assert values("latency") == {"k": expected}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 'all done, no figure'", "no line of its output matches the pattern for latency"),
        ("echo 'took nan ms'", "reported took nan ms in place of a number"),
        ("echo 'took 0.000 ms'", "reported an impossible value: latency = 0"),
        ("echo 'took 3 ms'; exit 4", "exit code 4: took 3 ms"),
    ],
)
def test_what_is_not_a_good_number_fails_the_case_and_shows_the_log(script, reason):
    done = run(script, r"metrics: {latency: {pattern: 'took (\S+) ms'}}")
    assert outcomes() == {"k": ("failed", reason)}
    printed = "│ " + script.split("'")[1]
    assert printed in done.out and printed in done.err


def test_a_parameter_is_one_argument_and_never_shell_text():
    write("bench.py", "import sys; print('took', len(sys.argv), 'ms', sys.argv[1:])")
    write(
        "suite.yaml",
        """
        name: k
        matrix: {text: ["a b; touch hacked {python}"]}
        command: ["{python}", bench.py, "{text}"]
        metrics: {latency: {pattern: 'took (\\d+) ms \\[.a b; touch hacked .python..\\]'}}
        """,
    )
    tracker("nightly", "--suite", "suite.yaml")
    assert list(values("latency").values()) == [2] and not Path("hacked").exists()


def test_a_program_that_is_not_there_fails_its_case():
    write("suite.yaml", "{name: k, command: [no-such-tool], metrics: [memory]}")
    tracker("nightly", "--suite", "suite.yaml")
    assert "cannot run no-such-tool" in outcomes()["k"][1]


def test_each_benchmark_of_a_result_file_is_a_case_with_the_median_of_its_trials():
    script = """
        echo x >> count; n=$(wc -l < count)
        printf 'name,time_ms,score\\nfast,%s,7\\nbroken,NaN,7\\n' $((n * n)) > out.csv
        """
    run(script, "results: out.csv\ntrials: 3\nmetrics: {time: {better: lower}, score: {better: higher}}")
    assert values("time") == {"k/fast": 4}
    assert {row["better"] for row in exported() if row["metric"] == "score"} == {"higher"}
    assert outcomes()["k/broken"][0] == "failed"


@pytest.mark.parametrize(
    ("script", "reason"), [("true", "wrote no result file"), ("echo '{' > out.csv", "not valid JSON")]
)
def test_an_old_or_broken_result_file_is_not_taken_for_results(script, reason):
    write("out.csv", "name,time_ms\nold,1")
    run(script, "results: out.csv")
    assert list(outcomes()) == ["k"] and reason in outcomes()["k"][1]


@pytest.mark.parametrize(
    ("pattern", "expected"), [("took (", "not a regular expression"), ("took", "captures no number")]
)
def test_a_bad_pattern_is_refused(pattern, expected):
    write("suite.yaml", f"name: k\ncommand: [sh]\nmetrics:\n  latency: {{pattern: '{pattern}'}}")
    error = tracker("plan", "--suite", "suite.yaml", code=2).err
    assert "suite.yaml:4" in error and expected in error


def test_the_mindspore_lite_example(monkeypatch):
    """A stand-in prints the tool's lines."""
    tool = write(
        "bin/benchmark",
        """
        #!/bin/sh
        echo "PrepareTime = 40.8 ms"
        printf "Model = m.ms, NumThreads = 2, "
        echo "MinRunTime = 377.3 ms, MaxRuntime = 384.0 ms, AvgRunTime = 380.4 ms"
        """,
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent.resolve()}:{os.environ['PATH']}")
    tracker("nightly", "--suite", EXAMPLES / "mindspore_lite.yaml")
    found = {row["metric"]: row["value"] for row in exported() if row["case"] == "mobilenet_v2_CPU_t2"}
    assert found.pop("memory") > 0
    assert found == pytest.approx(
        {"latency": 380.4, "min_latency": 377.3, "max_latency": 384, "prepare": 0.0408}
    )
    assert outcomes()["mobilenet_v2_GPU_t2"] == ("skipped", "this machine has no GPU")


@pytest.mark.parametrize(
    ("example", "only", "metric", "cases"),
    [
        ("attention", "*", "latency", 4),
        slow("sanger", "*len128*", "latency", 2),
        ("pytest_benchmark", "*", "time", 2),
        slow("mlp", "mlp_w256", "throughput", 1),
    ],
)
def test_the_other_examples_run(example, only, metric, cases, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # pytest-benchmark would switch itself off
    tracker("nightly", "--suite", EXAMPLES / f"{example}.yaml", "--only", only)
    assert {status for status, _ in outcomes().values()} == {"ok"}
    assert len(values(metric)) == cases
