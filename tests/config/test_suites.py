import csv
import json

import pytest

from helpers import SHARED, light_suite, needs_shared, tracker, write
from tracker.config.cases import load_suite
from tracker.config.settings import load
from tracker.errors import TrackerError


def cases(extra):
    return {plan.case.name: plan for plan in load_suite(light_suite(extra=extra))}


def plan(*args):
    return {row["case"]: row for row in json.loads(tracker("plan", "--format", "json", *args).out)}


@needs_shared
def test_the_default_suites_hold_oneflows_22_dlperf_cases():
    with (SHARED / "oneflow/2022-06.csv").open() as file:
        wanted = {row["case"] for row in csv.DictReader(file) if "_dlperf_" in row["case"]}
    assert len(wanted) == 22 and wanted <= set(plan())


def test_without_a_gpu_only_cpu_cases_run_and_both_modes_are_among_them():
    rows = plan()
    runnable = [name for name, row in rows.items() if row["runnable"]]
    assert {name.rpartition("_")[2] for name in runnable} == {"1n1c", "1n2c"}
    assert {"ResNet50_ddp", "WDL_ddp"} <= {name.partition("_dlperf")[0] for name in runnable}
    assert "WDL_graph_dlperf_vs100000_devs16_hun2_b512_1n1c" in rows
    assert {row["reason"] for name, row in rows.items() if name.endswith("g")} == {"this machine has no GPU"}


def test_graph_on_a_cpu_needs_a_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "/no/such/compiler")
    [row] = plan("--only", "WDL_graph*1n1c").values()
    assert not row["runnable"] and "C++ compiler" in row["reason"]


def test_include_extends_or_adds_and_exclude_removes():
    found = cases(
        """
        params: {width: 1}
        matrix: {mode: [a, b], size: [1, 2]}
        exclude: [{mode: b, size: 2}]
        include: [{mode: a, width: 8}, {mode: c, size: 3}]
        overrides: [{when: {mode: c}, trials: 4, timing: {measure_s: 2}}]
        """
    )
    assert {name: each.case.params["width"] for name, each in found.items()} == {
        "toy_a_1": 8,
        "toy_a_2": 8,
        "toy_b_1": 1,
        "toy_c_3": 1,
    }
    assert [each.trials for each in found.values()] == [1, 1, 1, 4]
    assert found["toy_c_3"].timing == {"measure_s": 2}


def test_values_keep_their_spelling_and_get_their_plain_meaning():
    found = cases("matrix: {v: [no, on, 3.10, 1e3, 007, true, '8', 12e4567, 2022-06-01]}\ntimeout_s: 1e3")
    assert {name: each.case.params["v"] for name, each in found.items()} == {
        "toy_no": "no",
        "toy_on": "on",
        "toy_3.10": 3.1,
        "toy_1e3": 1000,
        "toy_007": "007",
        "toy_true": True,
        "toy_8": "8",
        "toy_12e4567": "12e4567",
        "toy_2022-06-01": "2022-06-01",
    }
    assert found["toy_no"].timeout_s == 1000


def test_identity_follows_parameters_and_version_only():
    def identity(extra):
        return cases(f"case: net\n{extra}")["net"].case.identity

    assert identity("params: {a: 1, b: 2}") == identity("params: {b: 2, a: 1}\ntrials: 3")
    assert (
        len({identity("params: {a: 1}"), identity("params: {a: 2}"), identity("params: {a: 1}\nversion: 2")})
        == 3
    )


BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n" for old, new in zip("abcdefg", "bcdefgh", strict=True)
)


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("trails: 3", "suite.yaml:4: trails: unknown key. Did you mean 'trials'?"),
        ("trials: three", "suite.yaml:4: trials: must be a whole number, not 'three'."),
        ("trials: 0", "suite.yaml:4: trials: must be greater than or equal to 1"),
        ("timeout_s: .nan", "suite.yaml:4: timeout_s: must be a number"),
        ("timing:\n  measure: 3", "suite.yaml:5: timing.measure: unknown key. Did you mean 'measure_s'?"),
        ("matrix: [a]", "suite.yaml:4: matrix: must be a mapping"),
        ("matrix:\n  size: []", "suite.yaml:5: matrix.size: is empty"),
        ("matrix:\n  size:\n    - 1\n    - [2]", "suite.yaml:7: matrix.size[1]: must be a single word"),
        (
            "matrix: {size: [1]}\ncase: 'n{sise}'",
            "suite.yaml:5: case: unknown placeholder {sise}. Did you mean 'size'",
        ),
        ("matrix: {size: [1, 2]}\ncase: net", "two cases the name 'net'. Add {size} to it."),
        ("matrix: {size: [1]}\ncase: {size}", "Put quotes round text"),
        (
            "matrix: {mode: [ddp]}\nexclude: [{mode: dpp}]",
            "exclude[0].mode: is never 'dpp'. Did you mean 'ddp'?",
        ),
        (
            "matrix: {a: [1], b: [1]}\ninclude: [{a: 2}]\ncase: '{a}{b}'",
            "uses {b}, which the case (a: 2) lacks",
        ),
        ("matrix:\n  topology: [8gpu]", "suite.yaml:5: matrix.topology: cannot be '8gpu'"),
        ("needs: [{machine: gpus}]", "Did you mean 'gpu'?"),
        ("trials: 1\ntrials: 2", "suite.yaml:5: 'trials' is already set on line 4"),
        ("matrix:\n\tsize: [1]", "suite.yaml:5: is indented with a tab"),
        ("trials:\xa01\ntimeout_s: 1", "suite.yaml:4: holds a no-break space"),
        ("matrix: {n: [1]}\ncase: 'x{n:03d}'", "{n} takes no format"),
        ("command: [echo]", "either `workload`"),
        (
            "matrix: {" + ", ".join(f"{a}: [0,1,2,3,4,5,6,7,8,9]" for a in "abcdefghi") + "}",
            "the limit is 20,000",
        ),
        ("params: " + "[" * 50 + "]" * 50, "nested deeper than the limit"),
        (BOMB, "aliases expanded"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_refused_with_its_place_and_fix(extra, expected):
    light_suite(extra=extra)
    assert expected in tracker("plan", "--suite", "suite.yaml", code=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "gbk"])
def test_a_suite_may_be_saved_in_any_usual_encoding(encoding):
    path = light_suite(extra="case: 训练速度")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_suite(path)[0].case.name == "训练速度"


def test_an_unknown_suite_or_case_gets_the_nearest_name():
    assert "Did you mean 'resnet50'?" in tracker("plan", "--suite", "resnet", code=2).err
    assert "Did you mean '*WDL*'?" in tracker("plan", "--only", "WDL", code=2).err


def test_flags_beat_the_environment_which_beats_the_file(monkeypatch, tmp_path):
    config = write("conf/tracker.yaml", "db: file.db\nref: 0123456\ngithub: {author: me}")
    assert load(config).db == str(tmp_path / "conf/file.db")
    monkeypatch.setenv("TRACKER_DB", "env.db")
    assert load(config).db == str(tmp_path / "env.db")
    settings = load(config, db="flag.db")
    assert (settings.db, settings.ref, settings.github.author) == (str(tmp_path / "flag.db"), "0123456", "me")


def test_a_bad_setting_is_named_where_it_was_given(monkeypatch):
    write("tracker.yaml", "lang: en\ntimezone: Asia/Shangai")
    with pytest.raises(TrackerError, match=r"tracker.yaml:2: timezone: .* Did you mean 'Asia/Shanghai'"):
        load()
    write("tracker.yaml", "")
    monkeypatch.setenv("TRACKER_LANG", "fr")
    with pytest.raises(TrackerError, match="TRACKER_LANG: cannot be 'fr'"):
        load()


@pytest.mark.parametrize(
    ("data", "expected"), [("images: nowhere", "not a folder"), ("image: .", "'images'?")]
)
def test_a_mistyped_data_folder_does_not_fall_back_to_generated_data(data, expected):
    write("tracker.yaml", f"data: {{{data}}}")
    assert expected in tracker("plan", code=2).err
