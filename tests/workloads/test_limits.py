"""Correctness beside speed: limits, and the inference and kernel suites on a CPU."""

import json

import pytest
import torch

from helpers import outcomes, tracker, values, write
from inference import reference, sparse_attention
from tracker import bundled

QUICK = "timing: {warmup_s: 0, measure_s: 0.05, sample_s: 0.01}"


def printing_suite(limits):
    write(
        "suite.yaml",
        f"""
        name: k
        command: [cat, printed]
        metrics:
          latency: {{pattern: 'took (\\S+)'}}
          error: {{pattern: 'error (\\S+)', better: lower}}
        limits: {limits}
        """,
    )


def test_a_wrong_result_fails_its_case_and_its_time_is_no_baseline():
    printing_suite("{error: {max: 0.01}}")
    for day, printed in enumerate(["took 10 error 0", "took 1 error 0 error 0.5", "took 10 error 0.01"], 1):
        write("printed", printed)
        report = tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-01-0{day}").out
        assert ("❌ failed: broke a limit: `error 0.5 > 0.01`" in report) == (day == 2)
    assert "| 10 ms (0.0%) |" in report


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ("{eror: {max: 1}}", "Did you mean 'error'"),
        ("{error: {}}", "sets no limit"),
        ("{error: {min: 2, max: 1}}", "Swap"),
    ],
)
def test_a_limit_that_could_not_work_is_refused(limits, message):
    printing_suite(limits)
    error = tracker("plan", "--suite", "suite.yaml", code=2).err
    assert message in error and "suite.yaml:6" in error


def test_each_benchmark_of_a_result_file_is_judged_alone():
    write("made.csv", "case,latency_ms,cosine\nright,5,0.9999\nwrong,1,0.5")
    write(
        "suite.yaml",
        "{name: k, command: [cp, made.csv, out.csv], results: out.csv, metrics: [latency, cosine],"
        " limits: {cosine: {min: 0.99}}}",
    )
    tracker("nightly", "--suite", "suite.yaml")
    assert outcomes()["k/wrong"] == ("failed", "broke a limit: cosine 0.5 < 0.99")
    assert values("latency") == {"k/right": 5}


def test_a_shown_ratio_stands_once_and_a_small_one_keeps_its_digits():
    write(
        "suite.yaml",
        """
        name: k
        matrix: {ms: [1, 800]}
        command: [echo, "{ms}"]
        metrics: {latency: {pattern: '(\\d+)'}}
        derived: [{name: vs best, metric: latency, baseline: k_1}]
        show: [vs best]
        """,
    )
    assert tracker("nightly", "--suite", "suite.yaml").out.count("| 0.0013× |") == 1


def quick(name, workload=None):
    """The shipped suite, with its own limits, measured briefly."""
    text = (bundled.SUITES / f"{name}.yaml").read_text()
    lines = [line for line in text.splitlines() if "timing:" not in line]
    return write(
        "suite.yaml",
        "\n".join([*lines, QUICK]).replace(f"workloads/{name}.py", workload or f"builtin:{name}"),
    )


@pytest.mark.slow
def test_bert_says_what_was_timed_whether_it_is_right_and_where_start_up_went():
    report = tracker("nightly", "--suite", quick("bert"), "--only", "BERT_tiny_eager_*").out
    dense, sparse = (f"BERT_tiny_eager_FP32_b1_len512{each}_1n1c" for each in ("", "_density0.25"))
    assert outcomes() == {dense: ("ok", None), sparse: ("ok", None)}
    assert 0 < values("max_abs_diff")[sparse] < 1e-4
    parts = sum(values(f"prepare_{part}")[dense] for part in ("load", "compile", "warmup"))
    assert parts == pytest.approx(values("prepare")[dense])
    assert values("latency_min")[dense] <= values("latency")[dense] <= values("latency_p99")[dense]
    assert (
        "Timed: end to end" in report and "| Cosine | p99 | Load | Compile | Warm-up | speed-up |" in report
    )


def test_a_kernel_that_drops_one_term_fails_and_the_others_pass():
    write(
        "wrong.py",
        f"""
        import sys, torch
        sys.path.append({str(bundled.HARNESS.parent)!r})
        import ops
        torch.mm = lambda a, b: a[:, :-1] @ b[:-1]
        ops.main()
        """,
    )
    only = ["--only", "gemm_blas_FP32*", "--only", "attention_flash_FP32*"]
    tracker("nightly", "--suite", quick("ops", "wrong.py"), *only, "--budget-s", "0")
    status, reason = outcomes()["gemm_blas_FP32_256x256x256_1n1c"]
    assert status == "failed" and reason.startswith("broke a limit: max_abs_diff")
    [(name, ms)] = values("latency").items()
    assert values("tflops")[name] == pytest.approx(4 * 2 * 512 * 512 * 64 / ms / 1e9, rel=0.2)


def test_the_sparse_pattern_has_its_stated_density_and_the_reference_obeys_it():
    blocks = sparse_attention.pattern(1280, 0.2, torch.device("cpu"))
    assert blocks.sum(1).tolist() == [2] * 10 and blocks.diagonal().all()
    query, key, value = torch.randn(3, 1, 1, 1280, 8, dtype=torch.float64)
    mask = blocks.repeat_interleave(128, 0).repeat_interleave(128, 1)
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, mask)
    assert torch.allclose(reference.attention(query, key, value, blocks), expected)
    with pytest.raises(ValueError, match="no whole number"):
        sparse_attention.pattern(512, 0.1, torch.device("cpu"))


def test_the_new_suites_are_not_in_a_default_night():
    planned = json.loads(tracker("plan", "--format", "json").out)
    assert planned and not any(each["case"].startswith(("BERT", "LLM")) for each in planned)
