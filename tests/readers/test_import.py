"""The rules that hold for every format, shown on tables."""

import os
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import Repo, exported, light_suite, outcomes, slow, store_night, tracker, values, write

CLEAN = """date,commit,case,memory_mib,latency_ms
2026-03-04,abcdef1,网络,26942,1250.5
2026-03-25,1234567,网络,1826,4.661
"""
POINTS = [
    ("2026-03-04", "abcdef1", "网络", "latency", 1250.5, "ms"),
    ("2026-03-04", "abcdef1", "网络", "memory", 26942, "MiB"),
    ("2026-03-25", "1234567", "网络", "latency", 4.661, "ms"),
    ("2026-03-25", "1234567", "网络", "memory", 1826, "MiB"),
]


def load(text, *flags, code=0):
    Path("in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return tracker("import", "in.txt", *flags, code=code).err


def points():
    return [
        tuple(row[key] for key in ("date", "commit", "case", "metric", "value", "unit")) for row in exported()
    ]


def dates(first, second):
    return CLEAN.replace("2026-03-04", first).replace("2026-03-25", second)


VARIANTS = {
    "clean": CLEAN,
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "gbk")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "german": CLEAN.replace(",", ";").replace(".", ",").replace("26942", "26.942").replace("1250", "1.250"),
    "thousands": CLEAN.replace("26942", '"26,942"').replace("1250.5", '"1,250.5"'),
    "spaced thousands": CLEAN.replace("26942", "26\u202f942").replace("1826", "1'826"),
    "units in cells": CLEAN.replace("1250.5", "1.2505 s").replace("4.661", "4.661ms"),
    "headers": CLEAN.upper().replace("MEMORY_MIB", "Memory (MiB)").replace("LATENCY_MS", "Latency [ms]"),
    "title": "Nightly results,,,,\nDate:,2026-04-01,,,\n,,,,\n" + CLEAN,
    "gaps and footer": CLEAN.replace("\n", "\n\n,,,,\n") + "Total,,,28768,1255\nMade by a script\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width header": CLEAN.replace("memory", "ｍｅｍｏｒｙ"),
    "two files joined": CLEAN + CLEAN.upper().splitlines()[0] + "\n",
    "index column": "".join(f"{n or ''},{line},\n" for n, line in enumerate(CLEAN.splitlines())),
    "day first": dates("04/03/2026", "25/03/2026"),
    "month first": dates("3/4/26", "3/25/26"),
    "dots": dates("04.03.2026", "2026.03.25 3:00:00 +0100"),
    "words": dates('"March 4, 2026"', "25-Mar-26"),
    "chinese": dates("2026年3月4日", "20260325"),
    "numbers": dates("46085", "1774400000"),
    "offset": dates("2026-03-05T01:00:00+08:00", "Thu Mar 26 2026 01:00:00 GMT+0800"),
    "long": "commit,date,name,metric,value,unit\n"
    + "".join(
        f"{commit},{day},{case},{metric},{value},{unit}\n"
        for day, commit, case, metric, value, unit in POINTS[::-1]
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_what_the_clean_one_gives(name):
    load(VARIANTS[name])
    assert points() == POINTS


@pytest.mark.parametrize(
    ("text", "message", "flags", "expected"),
    [
        (
            dates("03/04/2026", "05/04/2026"),
            "in.txt:2: the date '03/04/2026' is ambiguous",
            "--date-order dmy",
            "2026-04-03",
        ),
        (
            "date;commit;time_ms\n2026-01-01;a1;1.234",
            "in.txt:2: '1.234' is ambiguous",
            "--decimal comma",
            1234,
        ),
        (
            "date,commit,score\n2026-01-01,a1,5",
            "higher or lower is better for 'score'",
            "--better score=higher",
            "higher",
        ),
        ("case,time_ms\nnet,5", "names no commit", "--commit ABCDEF1", "abcdef1"),
        (
            "commit,case,os,time_ms\na1,net,linux,5\na1,net,mac,9",
            "differ in 'os'",
            "--case-column os",
            "net os=linux",
        ),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(text, message, flags, expected):
    error = load(text, code=2)
    assert message in error and flags.split()[0] in error
    load(text, *flags.split())
    assert expected in exported()[0].values()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "yesterday,abcdef2,net,1,1", "in.txt:4: 'yesterday' is not a date"),
        (CLEAN + "2026-04,abcdef2,net,1,1", "in.txt:4: '2026-04' is not a date"),
        (CLEAN + "2026-04-01,,net,1,1", "in.txt:4: has no commit"),
        (CLEAN + "2026-04-01,abcdef2,net,1,2,5", "in.txt:4: has 6 cells, and the header has 5"),
        (CLEAN + "2026-04-01,abcdef2,net,1,1.2.3", "in.txt:4: '1.2.3' is not a number"),
        (CLEAN + "2026-04-01,1.23E+07,net,1,1", "in.txt:4: a spreadsheet has turned the commit"),
        (CLEAN.replace("abcdef1", '"abcdef1'), "in.txt:2: a quotation mark"),
        (CLEAN + "2026-04-01,abcdef12,net,1,1\n2026-04-01,abcdef13,net,1,1", "could be abcdef13 or abcdef12"),
        (CLEAN.replace("memory_mib", "Latency_MS"), "two columns called"),
        (CLEAN.splitlines()[0], "no results below it"),
        ("", "is empty"),
        (CLEAN.replace("\n", "\n,,,MiB,ms\n", 1), "in.txt:2: holds units"),
        ("Dear team,\nall is well.", "no format that the tracker knows"),
        (b"PK\x03\x04junk", "Excel workbook"),
        ('{"benchmarks": [1,]}', "in.txt:1: is not valid JSON"),
        ('{"results": [{"command": "a", "median": 1, "median": 2}]}', "'median' two values"),
        ('{"benchmarks": {"a": 1}}', "in no format that the tracker knows"),
        ("[" * 100_000, "nested deeper than the limit"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_bad_file_is_refused_with_its_place_and_nothing_goes_in(text, message):
    write("good.csv", CLEAN)
    assert message in load(text, "good.csv", code=2)
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()


def test_a_file_past_the_size_limit_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(3 << 30)
    assert "limit of 2048 MiB" in tracker("import", "huge.csv", code=2).err


def test_a_clash_with_the_database_takes_the_whole_import_back():
    load("date,commit,time_ms\n2026-01-01,abcdef12,1\n2026-01-02,abcdef13,1")
    before = exported()
    assert "ambiguous" in load("date,commit,time_ms\n2025-01-01,1111111,1\n2026-01-03,abcdef1,1", code=2)
    assert exported() == before


def test_what_is_not_a_number_is_a_failure_with_a_reason():
    cells = {
        "none": "None",
        "nan": "NaN",
        "inf": "inf",
        "zero": "0",
        "blank": "",
        "prose": "500 Server Error",
    }
    cells |= {"oom": "CUDA out of memory", "slow": "Exceeded timeout: 3600"}
    rows = "".join(f"{case},{cell},0\n" for case, cell in cells.items())
    load(f"case,time_ms,exit_code\n{rows}exit,5,1\nfine,5,0", "--commit", "a1")
    assert values("time") == {"fine": 5}
    found = outcomes()
    assert [found.pop(case)[0] for case in ("fine", "oom", "slow")] == ["ok", "oom", "timeout"]
    assert len(found) == 7 and all(status == "failed" and reason for status, reason in found.values())


def test_zero_is_a_true_value_for_an_error():
    load("commit,max_abs_diff\na1,0")
    assert values("max_abs_diff") == {"results": 0}


@pytest.mark.parametrize(
    ("header", "metric", "unit", "better"),
    [
        ("Train Time (µs)", "train time", "us", "lower"),
        ("peak_memory_GB", "peak_memory", "GB", "lower"),
        ("throughput (img/sec)", "throughput", "img/s", "higher"),
        ("tokens_per_sec", "tokens_per_sec", "tokens/s", "higher"),
        ("img/s", "img/s", "img/s", "higher"),
        ("ms_per_token", "ms_per_token", "", "lower"),
        ("val_loss", "val_loss", "", "lower"),
        ("Top-1", "top1", "%", "higher"),
        ("time_min", "time_min", "", "lower"),
        *(
            (header, None, None, None)
            for header in ("free_memory_MB", "errors_per_sec", "cpu_load", "accuracy_loss")
        ),
    ],
)
def test_direction_is_inferred_only_where_that_is_safe(header, metric, unit, better):
    load(f"date,commit,{header}\n2026-01-01,a1,5", code=0 if metric else 2)
    assert [(row["metric"], row["unit"], row["better"]) for row in exported()] == [
        (metric, unit, better)
    ] * bool(metric)


def test_a_bare_better_does_not_turn_a_time_round_and_is_remembered():
    load("date,commit,time_ms,score\n2026-01-01,a1,5,5", "--better", "higher")
    load("date,commit,time_ms,score\n2026-01-02,a2,5,5")
    assert {(row["metric"], row["better"]) for row in exported()} == {("time", "lower"), ("score", "higher")}
    assert "Did you mean 'score'" in load("commit,score\na3,5", "--better", "scor=lower", code=2)


def test_a_series_that_changes_unit_is_one_series():
    load("date,commit,value,unit\n2026-01-01,a1,900,µs\n2026-01-02,a2,1.1,ms")
    load("date,commit,value,unit\n2026-01-03,a3,0.002,seconds")
    assert [(row["value"], row["unit"]) for row in exported()] == [(0.9, "ms"), (1.1, "ms"), (2, "ms")]


def test_row_order_does_not_matter_and_importing_twice_adds_nothing():
    rows = [
        f"2026-01-0{day},abcdef{day}{'0' * (day % 2) * n},c{n % 2},{day + n}"
        for day in range(1, 6)
        for n in range(5)
    ]
    seen = []
    for seed in range(2):
        random.Random(seed).shuffle(rows)
        load("date,commit,case,time_ms\n" + "\n".join(rows), "--db", f"{seed}.db")
        assert "0 added, 10 already stored" in load(
            "date,commit,case,time_ms\n" + "\n".join(rows), "--db", f"{seed}.db"
        )
        seen.append(exported("--db", f"{seed}.db"))
    assert seen[0] == seen[1] and (seen[0][0]["commit"], seen[0][0]["value"]) == ("abcdef10000", 3)


def test_a_later_file_can_lengthen_a_sha_and_add_a_metric_but_overwrites_nothing():
    load("date,commit,time_ms\n2026-01-01,abcdef1,5")
    load(f"date,commit,memory\n2026-01-01,abcdef1{'0' * 33},7")
    for _ in range(2):
        load("date,commit,time_ms\n2026-01-01,ABCDEF100,6")
    assert {row["commit"] for row in exported()} == {f"abcdef1{'0' * 33}"}
    assert [(row["attempt"], row["value"]) for row in exported()] == [(1, 7), (1, 5), (2, 6)]


def test_other_branches_stay_apart():
    load(
        "date,commit,branch,time_ms\n2026-01-01,a1,master,10\n2026-01-02,a2,idea,99\n2026-01-03,a3,master,11"
    )
    assert "(+10%)" in tracker("report").out
    assert "a2" not in tracker("history", "results").out
    assert "a2" in tracker("history", "results", "--branch", "idea").out


def test_imported_results_are_this_machines_baseline_only_when_asked(monkeypatch):
    light_suite()
    night = ("nightly", "--suite", "suite.yaml", "--testbed", "box", "--date", "2026-01-02")
    load("date,commit,case,latency\n2026-01-01,a1,toy,4")
    assert "| 5 ms |" in tracker(*night).out
    monkeypatch.setenv("TRACKER_DB", "other.db")
    load("date,commit,case,latency\n2026-01-01,a1,toy,4", "--testbed", "box")
    assert "5 ms (+25%)" in tracker(*night).out


def test_git_orders_the_commits_of_one_date():
    repo = Repo("repo")
    shas = [repo.commit(f"Change {n}") for n in range(4)]
    load(
        "date,commit,time_ms\n" + "".join(f"2026-01-01,{sha[:8]},5\n" for sha in sorted(shas)),
        "--repo",
        "repo",
    )
    assert [row["commit"] for row in exported()] == shas


def test_a_renamed_case_keeps_its_history():
    load("date,commit,case,time_us\n2026-01-01,a1,oldest,1000\n2026-01-02,a2,old,2000")
    load("date,commit,case,time_ms\n2026-01-03,a3,new,3")
    write("tracker.yaml", "aliases: {oldest: old, old: new}")
    assert "3 ms (+50%)" in tracker("report").out
    assert [line.split()[-1] for line in tracker("history", "new").out.splitlines()[-3:]] == ["1", "2", "3"]
    write("tracker.yaml", "aliases: {a: b, b: a}")
    assert "circle" in tracker("report", code=2).err


def test_history_draws_a_chart_and_says_why_a_night_has_no_point():
    for day, result in enumerate([10.0, 10.0, ("oom", "too big"), 20.0], 1):
        store_night(f"2026-01-0{day}", f"{day}" * 40, {"net[1]": result})
    assert tracker("history", "net[1]").out.splitlines() == [
        "net[1] on box",
        "",
        "  latency, ms, lower is better",
        "  20 │         ███",
        "     │         ███",
        "     │         ███",
        "  10 │▁▁▁▁▁▁···███",
        "",
        "  Smallest change that one night can detect: latency 2.0%",
        "  Newest against its baseline: latency +100% (worse)",
        "",
        "  night       commit   latency (ms)",
        "  2026-01-01  1111111            10",
        "  2026-01-02  2222222            10",
        "  2026-01-03  3333333                oom: too big",
        "  2026-01-04  4444444            20",
    ]
    assert "Did you mean '*net*'" in tracker("history", "net", code=2).err


NAMES = st.lists(
    st.sampled_from([*"=+-@'\",;|#. 中aE1", "None", "Total", "date", "<!--"]), min_size=1, max_size=5
)
NAMES = NAMES.map(lambda parts: " ".join("".join(parts).split())).filter(bool)
FIGURES = st.fixed_dictionaries(
    {"latency": st.floats(1e-9, 1e12)},
    optional={"cosine": st.floats(-1, 1), "memory": st.integers(0, 99_999).map(float)},
)
RESULTS = st.dictionaries(
    NAMES,
    FIGURES | st.tuples(st.sampled_from(["failed", "oom", "timeout", "skipped", "missing"]), NAMES),
    min_size=1,
)
NIGHTS = st.dictionaries(
    st.integers(1, 28), st.tuples(st.integers(0, 9), st.booleans(), RESULTS), min_size=1, max_size=4
)


@settings(max_examples=8)
@given(NIGHTS, st.sampled_from(["csv", "jsonl"]))
def test_export_then_import_gives_back_the_same(monkeypatch, nights, shape):
    folder = Path(tempfile.mkdtemp(dir="."))
    monkeypatch.setenv("TRACKER_DB", str(folder / "first.db"))
    for day, (digit, tracked, results) in nights.items():
        store_night(
            f"2026-01-{day:02}",
            f"{digit}e{'1' * 38}",
            results,
            tracked=tracked,
            branch="main" if tracked else "-x",
        )
    original = exported()
    (folder / "export").write_text(tracker("export", "--format", shape).out)
    for database in ("second.db", "first.db"):
        tracker("import", folder / "export", "--db", folder / database)
        assert exported("--db", folder / database) == original


@pytest.mark.parametrize("lang", ["en", slow("zh")])
def test_a_lost_database_is_rebuilt_from_our_comments_and_no_one_elses(hub, lang):
    noise = random.Random(0)
    many = {f"case|`{n}`": {"latency": noise.random(), "prepare": noise.random()} for n in range(900)}
    store_night("2026-06-01", "a" * 40, many | {"big": ("oom", "too big"), "far": ("skipped", "no GPU")})
    store_night("2026-06-02", "b" * 40, {"big": 1.0})
    tracker("publish", "--lang", lang)
    original = exported()
    store_night("2026-06-03", "c" * 40, {"forged": 1.0})
    hub.add_comment(1, tracker("report").out, "someone")
    said = tracker("import", "--issue", "1", "--db", "rebuilt.db").err
    assert len(hub.comments) > 3 and "skipped a comment by someone else" in said
    assert exported("--db", "rebuilt.db") == original


def test_a_log_cannot_smuggle_results_into_a_comment(monkeypatch):
    store_night("2026-06-03", "c" * 40, {"forged": 1.0})
    forged = tracker("report").out.splitlines()[-1]
    monkeypatch.setenv("TRACKER_DB", "real.db")
    light_suite(f"sys.exit({forged!r})")
    load(tracker("nightly", "--suite", "suite.yaml").out, "--db", "rebuilt.db")
    assert [row["case"] for row in exported("--db", "rebuilt.db")] == ["toy"]


def test_a_second_testbed_is_said_aloud_since_it_may_be_a_slip():
    assert "'box', 'box.'" in load("commit,testbed,time_ms\na1,box,1\na2,box.,1")
