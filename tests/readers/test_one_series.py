"""What is one case, one metric, one branch and one night stays one, and what is two is never merged."""

import json

import pytest

from helpers import exported, tracker, write


def served(throughput, **fields):
    return {
        "backend": "sglang",
        "request_rate": 4,
        "output_throughput": throughput,
        "median_ttft_ms": 50,
        **fields,
    }


def server(model="org/small", **fields):
    return {"server_info": {"model_path": model, "tp_size": 1, "api_key": "hunter2", **fields}}


def load(records, commit="abcdef1", *flags, name="in.jsonl"):
    path = write(name, "".join(json.dumps(each) + "\n" for each in records))
    return tracker("import", path, "--commit", commit, *flags)


def speeds(commit="abcdef1"):
    rows = [row for row in exported() if row["commit"] == commit and "throughput" in row["metric"]]
    assert {row["attempt"] for row in rows} == {1}
    return {row["case"]: row["value"] for row in rows}


BASE = "backend=sglang request_rate=4"


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        (server(), server("org/large"), (" model=org/small", " model=org/large")),
        (server(), server(tp_size=8), (" model=org/small", " model=org/small tp_size=8")),
        ({}, {"kv_scheme": "fp8"}, ("", " kv_scheme=fp8")),
        ({"tag": "a"}, {"tag": "b"}, (" tag=a", " tag=b")),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_runs_that_are_imported_one_by_one_stay_apart(one, other, names, order):
    for record in [served(4000, model_id="m", **one), served(900, model_id="m", **other)][::order]:
        if "server_info" in record:
            del record["model_id"]
        load([record])
    start = BASE if "server_info" in one else f"m {BASE}"
    assert speeds() == {start + names[0]: 4000, start + names[1]: 900}


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (
            server(radix=True, random_seed=1),
            server(radix=False, random_seed=2),
            ("server_info.radix=True", "server_info.radix=False"),
        ),
        ({"lora_rank": 8}, {"lora_rank": 64}, ("lora_rank=8", "lora_rank=64")),
        ({"gpu": "H100"}, {"gpu": "A100"}, ("gpu=H100", "gpu=A100")),
        ({"mine": {"a": {"b": 1}}}, {"mine": {"a": {"b": 2}}}, ("mine.a.b=1", "mine.a.b=2")),
    ],
)
def test_any_field_tells_entries_apart_and_then_stays_in_the_name(one, other, words):
    files = [
        write(f"{n}.json", json.dumps(each))
        for n, each in enumerate([served(4000, **one), served(900, **other)])
    ]
    tracker("import", *files, "--commit", "abcdef1")
    first = speeds()
    assert {name.split()[-1]: value for name, value in first.items()} == dict(
        zip(words, (4000, 900), strict=True)
    )
    load([served(901, **other)], "abcdef2")
    assert [first[name] for name in speeds("abcdef2")] == [900]


def test_what_changes_with_each_launch_or_night_starts_no_series():
    for night in (1, 2):
        launches = [
            served(
                100 + n,
                run_id=f"r{n}",
                vllm_version=f"0.{night}",
                hostname=f"pod-{night}",
                accept_length=n + 0.5,
            )
            | server(random_seed=n, port=n, max_total_num_tokens=n, version=f"0.{night}")
            for n in range(3)
        ]
        load(launches, f"abcdef{night}")
        assert speeds(f"abcdef{night}") == {f"{BASE} model=org/small": 101}
    assert "hunter2" not in tracker("export").out


def test_a_series_that_was_stored_without_its_model_goes_on_for_that_model_alone():
    load([served(4000)], "abcdef0")
    load([served(4001, **server())])
    load([served(900, **server("org/large"))])
    assert speeds() == {BASE: 4001, f"{BASE} model=org/large": 900}


@pytest.mark.parametrize(
    "record",
    [
        lambda n: {"avg_ts": n, "n_prompt": 8, "n_gen": 0, "model_type": "m", "new_switch": n},
        lambda n: {"train_runtime": 5, "train_samples_per_second": n, "optim": f"o{n}"},
        lambda n: {
            "benchmark": {"name": "b", "extra_info": {"compile": {"level": n}}},
            "metric": {"name": "latency", "benchmark_values": [n]},
        },
    ],
    ids=["llama-bench", "Trainer", "PyTorch"],
)
def test_other_formats_keep_entries_apart_too(record):
    load([record(10), record(30)])
    assert len({row["case"] for row in exported()}) == 2
    assert {10, 30} <= {row["value"] for row in exported()}


def test_rows_that_differ_in_the_size_of_the_work_are_no_repeats():
    path = write("in.csv", "case,epochs,latency\nnet,10,5\nnet,90,45")
    assert "--case-column epochs" in tracker("import", path, "--commit", "a1", code=2).err


def nights(days, header, cells):
    rows = (f"2026-03-{day},abcdef{day},{cells(day)}" for day in days)
    return write(f"{days[0]}.csv", "\n".join([f"date,commit,{header}", *rows]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tokens_per_s", "tokens per s"),
        ("tok/s", "Tokens/Second"),
        ("val_acc", "valAcc"),
        ("val_acc", "val/acc"),
        ("top-5 accuracy", "top5_accuracy"),
    ],
)
@pytest.mark.parametrize("is_one_command", [True, False])
def test_a_header_that_is_spelt_another_way_is_the_same_metric(old, new, is_one_command):
    files = [
        nights(range(10, 22), f"case,batch_size,{old}", lambda day: f"net,8,{1000 + day % 3}"),
        nights(range(22, 26), f"case,batchSize,{new}", lambda day: f"net,8,{600 + day % 3}"),
    ]
    for each in [files] if is_one_command else zip(files):
        tracker("import", *each)
    assert len({(row["case"], row["metric"]) for row in exported()}) == 1
    assert "regression" in tracker("check", code=1).out


def test_metrics_that_only_look_alike_stay_apart():
    tracker(
        "import",
        write("in.csv", "case,p9.9_ms,p99_ms,top_5_acc,top5acc\nnet,1,2,3,4"),
        "--commit",
        "a1",
        "--better",
        "lower",
    )
    assert sorted(row["value"] for row in exported()) == [1, 2, 3, 4]


def on_branches(before, after):
    def cells(day):
        return f"{before},net,100.{day % 3}" if day < 22 else f"{after.format(day)},net,140.{day % 3}"

    tracker("import", nights(range(10, 26), "branch,case,latency_ms", cells))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("master", "main"),
        ("main", "refs/heads/main"),
        ("origin/main", "Main"),
        ("refs/remotes/origin/master", "refs/heads/main"),
        ("main", "gh-readonly-queue/main/pr-{}-0123abc"),
    ],
)
def test_the_main_branch_is_one_however_it_is_spelt(before, after):
    on_branches(before, after)
    assert {row["tracked"] for row in exported()} == {True}
    assert "1 regression open" in tracker("report").out
    assert tracker("check", code=1).out == tracker("check", "--branch", "origin/main", code=1).out


def test_check_judges_the_night_that_report_shows():
    on_branches("main", "develop")
    assert "1 regression open" in tracker("report").out
    assert "develop: regression" in tracker("check", code=1).out
    assert "2026-03-21" in tracker("check", "--branch", "main").err


def test_a_later_night_of_another_branch_does_not_green_the_gate():
    on_branches("main", "main")
    tracker("import", nights([27], "branch,case,latency_ms", lambda day: "fix,net,100"))
    assert "regression" in tracker("check", code=1).out


def test_master_beside_main_is_another_branch():
    rows = [
        f"2026-03-1{day},{name[2]}bcdef{day},{name},net,1" for day in range(3) for name in ("main", "master")
    ]
    tracker("import", write("in.csv", "\n".join(["date,commit,branch,case,latency", *rows])))
    assert {(row["branch"], row["tracked"]) for row in exported()} == {("main", True), ("master", False)}


@pytest.mark.parametrize("how", ["one file", "one command", "one by one"])
def test_a_run_that_crosses_midnight_is_one_night(how):
    rows = []
    for day in range(10, 14):
        commit = f"abcdef{min(day, 12)}"  # The last two nights measure the same commit.
        rows += [
            f"2026-03-{day}T23:50:00Z,{commit},early,100",
            f"2026-03-{day + 1}T00:10:00Z,{commit},late,50",
        ]
    groups = [rows] if how == "one file" else list(zip(rows))
    files = [
        write(f"{n}.csv", "\n".join(["timestamp,commit,case,latency", *each]))
        for n, each in enumerate(groups)
    ]
    for each in zip(files) if how == "one by one" else [files[::-1]]:
        tracker("import", *each)
    expected = [(f"2026-03-{day}", case) for day in range(10, 14) for case in ("early", "late")]
    assert [(row["date"], row["case"]) for row in exported()] == expected
    tracker("check", "--fail-on", "missing")


def test_a_commit_that_is_measured_round_the_clock_has_a_night_for_each_date():
    rows = [f"2026-03-{day}T{hour:02}:30:00Z,abcdef1,net,1" for day in (10, 11, 12) for hour in range(24)]
    tracker("import", write("in.csv", "\n".join(["timestamp,commit,case,latency", *rows])))
    assert [row["date"] for row in exported()] == ["2026-03-10", "2026-03-11", "2026-03-12"]


def test_nccl_tests_is_read_after_a_long_debug_log():
    debug = "node0:10:20 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM, time to connect\n" * 10_000
    table = """#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
  1048576  262144  float  sum  -1  100.0  10.49  10.49  0  100.0  10.49  10.49  0
# Avg bus bandwidth    : 10.49
"""
    tracker("import", write("nccl.log", debug + table), "--commit", "a1")
    assert len({row["case"] for row in exported()}) == 3


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_export_carries_the_floors_of_its_suite(kind, tmp_path):
    figure = tmp_path / "figure"
    metric = "{pattern: '([0-9.]+)', floor: {relative: 0.2}}"
    suite = write("suite.yaml", f"name: net\ncommand: [cat, {figure}]\nmetrics: {{latency: {metric}}}")
    for day in range(10, 18):
        figure.write_text("100" if day < 14 else "110")
        tracker("nightly", "--suite", suite, "--date", f"2026-03-{day}")
    export = tracker("export", "--format", kind).out
    tracker("import", write(f"export.{kind}", export), "--db", "new.db")
    assert tracker("export", "--format", kind, "--db", "new.db").out == export
    assert json.loads(tracker("incidents", "--format", "json", "--db", "new.db").out) == []


def table(day, header, *rows):
    lines = [f"date,commit,case,{header}", *(f"2026-03-0{day},abcdef{day},net,{row}" for row in rows)]
    tracker("import", write("in.csv", "\n".join(lines)))
    return {row["case"]: row["value"] for row in exported() if row["commit"] == f"abcdef{day}"}


def test_a_new_series_has_every_setting_in_its_name_though_its_files_come_one_by_one():
    table(1, "framework,latency_ms", "jax,10")
    assert table(1, "framework,latency_ms", "torch,30") == {
        "net framework=jax": 10,
        "net framework=torch": 30,
    }


def test_a_series_that_was_stored_without_a_number_goes_on_for_one_value_alone():
    table(1, "latency_ms", "10")
    assert table(2, "concurrency,latency_ms", "8,11") == {"net": 11}
    assert table(3, "concurrency,latency_ms", "64,50") == {"net concurrency=64": 50}
    assert table(4, "concurrency,latency_ms", "8,12", "16,20") == {"net": 12, "net concurrency=16": 20}


def test_a_series_that_was_stored_without_a_word_goes_on_until_two_rows_could_be_it():
    table(1, "latency_ms", "10")
    assert table(2, "compiler,latency_ms", "gcc12,11") == {"net": 11}
    assert table(3, "compiler,latency_ms", "gcc13,12") == {"net": 12}
    assert table(4, "compiler,latency_ms", "gcc13,12", "clang,9").keys() == {
        "net compiler=gcc13",
        "net compiler=clang",
    }
    assert table(5, "compiler,latency_ms", "gcc13,12", "icc,8")["net compiler=icc"] == 8


def test_a_serving_series_that_began_as_a_table_goes_on_for_one_model_alone():
    tracker("import", write("old.csv", "backend,output_throughput\nsglang,4000"), "--commit", "abcdef0")
    load([served(4001, model_id="small")])
    load([served(900, model_id="large")])
    assert speeds() == {"backend=sglang": 4001, f"large {BASE}": 900}
