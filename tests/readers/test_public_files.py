"""Real files of deep-learning tools give the values that their SOURCES.md records."""

import pytest

from helpers import SHARED, exported, needs_shared, tracker

pytestmark = needs_shared

# For each file, a figure is the words of its case, its metric, its value, its unit and its direction.
FIGURES = {
    "asv/a-jumanji.json": [
        ("(0, 0, False)", "time", 0.430011, "s", "lower"),
        ("(0, 1, False)", "time", 0.296896, "s", "lower"),
        ("(0, 1, True)", "time", 0.536963, "s", "lower"),
    ],
    "dynamo-csv/a-mixnet.csv": [
        ("mixnet_l", "speedup", 1.3393035, "", "higher"),
        ("mixnet_l", "abs_latency", 85.4276965, "ms", "lower"),
        ("mixnet_l", "dynamo_peak_mem", 8.093938, "GB", "lower"),
    ],
    "dynamo-csv/b-huggingface-first7.csv": [
        ("AlbertForMaskedLM", "abs_latency", 657.708075, "ms", "lower"),
        ("AlbertForMaskedLM", "compression_ratio", 1.649553, "", "higher"),
    ],
    "hf-trainer/b-train_results.json": [
        ("results", "train", 20.679, "samples/s", "higher"),
        ("results", "train_runtime", 200.0055, "s", "lower"),
        ("results", "train_loss", 0.137784, "", "lower"),
    ],
    "llama-bench/a-step35.json": [
        ("pp512 backends", "throughput", 306.036, "tokens/s", "higher"),
        ("tg128 backends", "throughput", 24.474, "tokens/s", "higher"),
        ("tg128 @ d131072", "throughput", 14.160, "tokens/s", "higher"),
    ],
    "nccl-tests/a-pairwise.log": [
        ("alltoall out-of-place|size=33554432 ", "time", 1282.93, "us", "lower"),
        ("alltoall out-of-place|size=33554432 ", "busbw", 13.08, "GB/s", "higher"),
        ("alltoall average", "busbw", 13.4689, "GB/s", "higher"),
        ("sendrecv average", "busbw", 13.5405, "GB/s", "higher"),
    ],
    "nccl-tests/c-summary.csv": [
        ("all_gather|g=1 |n=10", "avg_bus_bw", 46.7949, "GB/s", "higher"),
        ("all_gather|g=1 |n=10", "peak_busbw", 48.71, "GB/s", "higher"),
        ("all_gather|g=2 |n=10", "avg_bus_bw", 93.6001, "GB/s", "higher"),
    ],
    "own-csv/a-a100.csv": [
        ("fp16|seq_len=1 |batch_size=1 ", "tput", 53.0886, "", "higher"),
        ("fp16|seq_len=1 |batch_size=4 ", "tput", 212.542, "", "higher"),
        ("fp16|seq_len=1 |batch_size=8 ", "tput", 418.249, "", "higher"),
    ],
    "pyperf/a-telco.json": [("telco", "time", 0.0225036, "s", "lower")],
    "pytorch-v3/a-list.json": [
        ("add_loop_eager ", "compile_time_instruction_count", 3086359081, "instructions", "lower")
    ],
    "pytorch-v3/b-each-row.json": [
        (f"add_loop_{name} ", "compile_time_instruction_count", count, "instructions", "lower")
        for name, count in [
            ("eager", 3086359081),
            ("eager_dynamic", 5712213247),
            ("inductor_dynamic_gpu", 40859830085),
        ]
    ],
    "sglang-serve/a-70b-online.jsonl": [
        ("name=random|request_rate=1 ", "output_throughput", 537.414, "tokens/s", "higher"),
        ("name=random|request_rate=16 ", "median_ttft", 614.250, "ms", "lower"),
        ("name=sharegpt|request_rate=8 ", "output_throughput", 1471.09, "tokens/s", "higher"),
    ],
    "sglang-serve/b-deepseek.jsonl": [
        ("request_rate=inf", "output_throughput", 12412.39, "tokens/s", "higher"),
        ("request_rate=inf", "median_ttft", 10014.10, "ms", "lower"),
        ("request_rate=inf", "median_itl", 371.845, "ms", "lower"),
    ],
    "timm/a-infer-pt240.csv": [
        (" resnet50 |size=224", "infer", 3219.06, "samples/s", "higher"),
        (" resnet50 |size=224", "infer_step_time", 318.095, "ms", "lower"),
        (" resnet50 |size=288", "infer", 1939.79, "samples/s", "higher"),
    ],
    "timm/b-train-pt112.csv": [
        (" resnet50 ", "train", 826.06, "samples/s", "higher"),
        (" resnet50 ", "train_step_time", 618.983, "ms", "lower"),
        (" tinynet_e ", "train", 10001.12, "samples/s", "higher"),
    ],
    "timm/c-accuracy.csv": [
        (" resnet50.a1_in1k |size=224", "top1", 80.382, "%", "higher"),
        (" resnet50.a1_in1k |size=224", "top1_err", 19.618, "%", "lower"),
        (" resnet50.a1_in1k |size=288", "top1", 81.240, "%", "higher"),
    ],
    "triton/a-model-analyzer.csv": [
        ("config_0|concurrency=4 ", "throughput", 44.6, "infer/s", "higher"),
        ("config_0|concurrency=4 ", "p99 latency", 97.1, "ms", "lower"),
        ("config_0|concurrency=1 ", "throughput", 0.5, "infer/s", "higher"),
    ],
    "vllm-serve/a-results.json": [
        ("framework=vllm|request_rate=1 ", "output_throughput", 120.810, "tokens/s", "higher"),
        ("framework=vllm|request_rate=10 ", "median_ttft", 51.354, "ms", "lower"),
        ("framework=vllm|request_rate=inf", "output_throughput", 2677.78, "tokens/s", "higher"),
    ],
}
CASES = {
    "llama-bench/a-step35.json": 12,
    "sglang-serve/a-70b-online.jsonl": 7,
    "triton/a-model-analyzer.csv": 24,
    "vllm-serve/a-results.json": 12,
}
FAILED = {"dynamo-csv/b-huggingface-first7.csv": ["BlenderbotForCausalLM"]}


@pytest.mark.parametrize("file", FIGURES)
def test_a_real_file_needs_no_flag_but_the_commit(file):
    tracker("import", SHARED / "formats" / file, "--commit", "aaaaaaa")
    rows = exported()
    for words, metric, value, unit, better in FIGURES[file]:
        of_case = [row for row in rows if all(word in f" {row['case']} " for word in words.split("|"))]
        found = [(row["value"], row["unit"], row["better"]) for row in of_case if row["metric"] == metric]
        assert found == [(pytest.approx(value, rel=5e-5), unit, better)], (words, metric)
    failed = [row["case"].split()[0] for row in rows if row["status"] == "failed"]
    assert failed == FAILED.get(file, [])
    if file in CASES:
        assert len({row["case"] for row in rows}) == CASES[file]


def test_llama_bench_brings_its_commit_and_its_date():
    tracker("import", SHARED / "formats/llama-bench/a-step35.json")
    assert {(row["commit"], row["date"]) for row in exported()} == {("ff4affb4c", "2026-03-02")}
