"""Settings, units and directions in the files of deep-learning teams, with small files of our own."""

import json
import shlex
from pathlib import Path

import pytest

from helpers import exported, outcomes, tracker, values, write
from tracker.config.settings import load as load_settings


def load(content, *flags, code=0):
    write("in.dat", content if isinstance(content, str) else json.dumps(content, indent=1))
    return tracker("import", "in.dat", *flags, code=code)


def figures():
    return {(row["case"], row["metric"]): (row["value"], row["unit"]) for row in exported() if row["metric"]}


def nights(header, cells):
    """A table with a night for each of `cells`."""
    rows = (f"2026-03-{day:02},{day:07x},{each}" for day, each in enumerate(cells, 1))
    return "\n".join([f"date,commit,{header}", *rows])


@pytest.mark.parametrize(
    ("header", "better"),
    [
        *(
            (rate, "higher")
            for rate in ("t/s", "decode_tok_s", "Images/Second", "GB/s", "img_per_sec", "it/s")
        ),
        *((time, "lower") for time in ("s/it", "ms/token", "load_s", "step_time_s", "ttft_ms")),
        *((error, "lower") for error in ("top5_err", "word_error_rate", "tokens_per_sec_std")),
        ("hbm_bw", "higher"),
    ],
)
def test_a_header_gives_its_direction(header, better):
    load(f"case,{header}\nnet,12.5", "--commit", "a1")
    assert [row["better"] for row in exported()] == [better]


@pytest.mark.parametrize("header", ["free_memory_mb", "time_saved_ms", "errors/s", "score"])
def test_a_doubtful_header_is_asked_about(header):
    assert "--better" in load(f"case,{header}\nnet,12.5", "--commit", "a1", code=2).err


def test_both_commands_of_a_refusal_can_be_pasted():
    said = load("case,fan out,latency_ms\nnet,2,10\nnet,4,30", "--commit", "a1", code=2).err
    as_result, as_setting = (
        shlex.split(line)[1:] for line in said.splitlines() if line.startswith("  tracker")
    )
    assert "took the median of entries that share a name" in tracker(*as_result, "--db", "other.db").err
    tracker(*as_setting)
    assert values("latency") == {"net fan_out=2": 10, "net fan_out=4": 30}


def test_a_dry_run_shows_the_series_and_stores_nothing():
    shown = load("model,concurrency,tok/s\nnet,8,950", "--commit", "a1", "--dry-run").out
    assert shown.splitlines()[2].split() == ["net", "concurrency=8", "tok/s", "tokens/s", "higher", "950"]
    assert not Path(load_settings().db).exists()


def test_a_stored_series_goes_on_without_a_setting_that_it_was_stored_without():
    load("date,commit,case,latency_ms\n2026-03-01,a1,net,10")
    said = load("date,commit,case,concurrency,latency_ms\n2026-03-02,a2,net,8,11").err
    assert "left concurrency out of the cases' names" in said
    assert [row["case"] for row in exported()] == ["net", "net"]


def test_a_steps_time_and_its_rate_are_one_series():
    load(nights("case,value,unit,metric", ["sd,2,it/s,speed"] * 8 + ["sd,1,s/it,speed"] * 3))
    assert "50% slower" in tracker("incidents").out


def test_a_direction_that_was_stored_wrongly_can_be_turned_round():
    errors = ["net,24"] * 8 + ["net,20"] * 4
    load(nights("case,top1_err", errors), "--better", "higher")
    tracker("check", code=1)
    assert "--better 'top1_err=lower' turns it round" in load(nights("case,top1_err", errors)).err
    load(nights("case,top1_err", errors), "--better", "top1_err=lower")
    tracker("check")
    assert {row["better"] for row in exported()} == {"lower"}


def test_a_rate_that_was_stored_as_a_time_is_put_right_by_importing_it_again():
    rates = [100] * 8 + [60] * 4
    load(nights("case,metric,value,unit", [f"llm,tok,{rate},s" for rate in rates]))
    tracker("check")
    load(nights("case,tok/s", [f"llm,{rate}" for rate in rates]))
    tracker("check", code=1)
    assert "llm is 40% slower" in tracker("report").out


def test_serving_results_keep_what_people_watch_and_give_more_on_request():
    run = {"model_id": "m", "num_prompts": 8, "completed": 8, "mean_ttft_ms": 7.0, "ttfts": [0.1, 0.2]}
    rates = [("inf", 900.0), (2.0, 80.0)]
    lines = [
        run | {"request_rate": rate, "output_throughput": speed, "p99_ttft_ms": 9.5} for rate, speed in rates
    ]
    load("\n".join(map(json.dumps, lines)), "--commit", "a1")
    assert values("output_throughput") == {
        "m num_prompts=8 request_rate=inf": 900,
        "m num_prompts=8 request_rate=2": 80,
    }
    assert {metric for _, metric in figures()} == {"output_throughput", "p99_ttft"}
    tracker("import", "in.dat", "--commit", "a1", "--better", "mean_ttft=lower")
    assert set(values("mean_ttft").values()) == {7}


def test_llama_benchs_csv_and_json_name_a_case_alike():
    run = {"build_commit": "abc1234", "test_time": "2026-03-01T10:00:00Z", "model_type": "tiny Q4"}
    run |= {"flash_attn": True, "n_batch": 2048, "n_prompt": 0, "n_gen": 64, "avg_ts": 50.5}
    load([run])
    assert figures() == {("tiny Q4 tg64 flash_attn=1", "throughput"): (50.5, "tokens/s")}
    cells = (f'"{int(value) if value is True else value}"' for value in run.values())
    assert "0 added" in load(",".join(run) + "\n" + ",".join(cells)).err


def test_nccl_tests_fails_a_wrong_sum_and_a_log_that_ends_early():
    log = """
        # Collective test starting: all_reduce_perf
        #   size  count   type  redop  root   time  algbw  busbw #wrong   time  algbw  busbw #wrong
            4096   1024  float    sum    -1  20.50   0.20   0.35      0  19.00   0.22   0.38      3
        """
    load(log, "--commit", "a1")
    assert figures()["all_reduce out-of-place size=4096 type=float", "time"] == (20.5, "us")
    assert [status for status, _ in outcomes().values()] == ["failed", "failed", "ok"]


def test_asv_tells_a_failure_from_a_skipped_benchmark():
    results = {"b.peakmem_load": [[2048, None, float("nan")], [["1", "2", "3"]]]}
    load(
        {
            "commit_hash": "a" * 40,
            "date": 1772359200000,
            "result_columns": ["result", "params"],
            "results": results,
        }
    )
    assert [status for status, _ in outcomes().values()] == ["ok", "failed", "skipped"]
    assert figures() == {("b.peakmem_load(1)", "memory"): (2048, "B")}


def test_pyperf_leaves_warm_ups_out():
    runs = [{"warmups": [[1, 9.0]]}, {"warmups": [[1, 9.0]], "values": [0.1, 0.3, 0.2]}]
    load({"metadata": {"name": "step"}, "benchmarks": [{"runs": runs}]}, "--commit", "a1")
    assert figures() == {("step", "time"): (0.2, "s")}


def test_a_trainers_state_gives_its_summaries_and_no_single_step():
    summary = {"train_runtime": 50.0, "train_samples_per_second": 12.0, "train_loss": 0.4, "epoch": 3.0}
    load({"global_step": 9, "log_history": [{"loss": 2.0, "step": 1}, summary]}, "--commit", "a1")
    assert sorted(figures().values()) == [(0.4, ""), (12, "samples/s"), (50, "s")]


def test_pytorchs_records_give_the_median_of_their_values():
    metric = {"name": "latency(ms)", "benchmark_values": [3, 9, 4]}
    load(
        [{"benchmark": {"name": "b", "dtype": "bf16"}, "model": {"name": "net"}, "metric": metric}],
        "--commit",
        "a1",
    )
    assert figures() == {("net dtype=bf16", "latency"): (4, "ms")}


def test_hyperfines_memory_counts_only_where_it_is_the_commands_own():
    sizes = {"small": 1 << 20, "large": 8 << 20, "after": 8 << 20}
    results = [{"command": name, "median": 1.0, "memory_usage_byte": [size]} for name, size in sizes.items()]
    load({"results": results}, "--commit", "a1")
    assert values("memory") == {"small": 1, "large": 8}


def test_gos_figures_come_out_of_their_unit():
    load(
        [{"name": "Sum", "value": 31, "unit": "ns/op\t  128 B/op\t  2 allocs/op"}],
        "--commit",
        "a1",
        "--better",
        "lower",
    )
    assert sorted(value for value, _ in figures().values()) == [2, 31, 128]


def test_torchbench_takes_no_absence_for_a_failure():
    metrics = {"a, metric=latencies": 4.0, "a, metric=gpu_peak_mem": None, "a, metric=accuracy": "pass"}
    load({"environ": {}, "metrics": metrics | {"b, metric=latencies": "not_implemented"}}, "--commit", "a1")
    assert {case: status for case, (status, _) in outcomes().items()} == {"a": "ok", "b": "skipped"}


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("forward.latency.p50", "ok"), ("p50", "failed"), ("backward.latency.p50", "failed")],
)
def test_a_suite_names_a_figure_of_nested_json_by_its_path(name, outcome):
    report = {
        stage: {"latency": {"p50": time, "count": 5}} for stage, time in [("load", 9.0), ("forward", 0.25)]
    }
    Path("run.json").write_text(json.dumps(report))
    suite = f"""
        name: nested
        command: [cp, "{{suite_dir}}/run.json", "{{scratch}}/out.json"]
        results: "{{scratch}}/out.json"
        metrics: {{{name}: {{unit: s, better: lower}}}}
        """
    tracker("nightly", "--suite", write("suite.yaml", suite))
    status, reason = outcomes()["nested"]
    assert status == outcome
    if status == "ok":
        assert figures() == {("nested", name): (0.25, "s")}
    else:
        assert "by its path" in reason


@pytest.mark.parametrize("column", ["batch_size", "concurrency"])
@pytest.mark.parametrize("spellings", [("1024", "1024.0", '"1,024"'), ("1024.0", "1024")])
def test_a_setting_is_the_same_however_its_number_is_spelled(column, spellings):
    for day, spelled in enumerate(spellings, 1):
        load(
            f"date,commit,case,{column},ms/token\n2026-03-0{day},a{day},net,{spelled},2.5\n2026-03-0{day},a{day},net,8,1.5"
        )
    assert len(outcomes()) == 2 and len(exported()) == 2 * len(spellings)


@pytest.mark.parametrize(
    "record",
    [
        {"train_runtime": 50.5, "train_samples_per_second": 12.0, "train_loss": 0.4},
        {"model_id": "m", "output_throughput": 90.5, "median_ttft_ms": 30.5, "median_tpot_ms": 0},
    ],
)
def test_numbers_in_quotes_are_read_as_numbers(record):
    load(record, "--commit", "a1")
    plain = figures()
    load({key: str(value) for key, value in record.items()}, "--commit", "a1", "--db", "quoted.db")
    assert (
        len(plain) > 1
        and {(r["case"], r["metric"]): (r["value"], r["unit"]) for r in exported("--db", "quoted.db")}
        == plain
    )


def test_nccl_tests_loses_no_table_to_colour_codes_and_none_without_a_word():
    header = "#   size  count   type  redop  root   time  algbw  busbw #wrong   time  algbw  busbw #wrong"
    row = "4096   1024  float    sum    -1  20.50   0.20   0.35      0  19.00   0.22   0.38      0"
    done = load(f"\x1b[32m{header}\x1b[0m\n{row}\n# Avg bus bandwidth : 0.36\n{row}", "--commit", "a1")
    assert len(figures()) == 5 and "no header above it" in done.err


@pytest.mark.parametrize("spell", [int, float, str])
def test_a_serving_results_counts_mean_the_same_however_they_are_written(spell):
    counts = {"burstiness": spell(1), "num_prompts": spell(20), "completed": spell(12)}
    done = load(
        {"model_id": "m", "output_throughput": 90.5, "median_ttft_ms": 30.5} | counts, "--commit", "a1"
    )
    assert "only 12 of 20 requests finished in 'm num_prompts=20'" in done.err
