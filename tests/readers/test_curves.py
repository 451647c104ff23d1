"""A curve over steps or epochs gives its final loss or accuracy, and a training log is no table."""

import json
from pathlib import Path

import pytest

from helpers import exported, outcomes, tracker, write

SHARED = Path(__file__).parents[3] / "shared/data/formats/training-logs"
LIGHTNING = """epoch,lr-Adam,step,train_loss,val_acc,val_loss,step_time_s
,0.1,0,,,,
0,,49,3.5,,,0.9
0,,99,3.1,,,0.2
0,,99,,0.4,3.0,
,0.01,100,,,,
1,,149,2.5,,,0.3
1,,199,2.1,,,0.2
1,,199,,0.7,2.0,
"""


def imported(content, *flags, name="metrics.csv"):
    tracker("import", write(name, content), "--commit", "abcdef1", *flags)
    assert {row["status"] for row in exported()} == {"ok"}
    return {(row["case"], row["metric"]): row["value"] for row in exported()}


@pytest.mark.parametrize("order", [1, -1])
def test_a_curve_gives_its_final_loss_and_its_median_speed(order):
    header, *rows = LIGHTNING.splitlines()
    assert imported("\n".join([header, *rows[::order]])) == {
        ("results", "train_loss"): 2.1,
        ("results", "val_acc"): 0.7,
        ("results", "val_loss"): 2.0,
        ("results", "step_time"): 0.25,
    }


@pytest.mark.parametrize(
    "table",
    [
        "Epoch,Loss\n1,9.5\n2,1.5",
        "epoch,step,loss\n1,10,9.5\n1,20,8.5\n1,30,7.5\n2,10,1.5",
        'step,loss\n"1,000",9.5\n"2,000",8.5\n"10,000",1.5\n900,9.9',
        "epoch;loss\n0,5;9,5\n1,0;8,5\n1,5;1,5",
        "iter,lr,grad_norm,loss\n0,0.1,7.5,9.5\n10,0.05,3.5,8.5\n20,0.01,0.5,1.5",
        "\n".join(json.dumps({"step": n, "loss": loss}) for n, loss in enumerate([9.5, 8.5, 1.5])),
    ],
)
def test_a_curve_ends_at_its_last_step_however_it_counts(table):
    assert imported(table) == {("results", "loss"): 1.5}


def test_curves_of_a_sweep_stay_apart_and_curves_of_seeds_are_repeats():
    rows = [
        f"{lr},{seed},{step},{lr * 10 + seed + 3 - step}"
        for lr in (0.1, 0.2)
        for seed in (0, 1, 2)
        for step in range(4)
    ]
    assert imported("\n".join(["lr,seed,step,loss", *rows])) == {
        ("lr=0.1", "loss"): 2,
        ("lr=0.2", "loss"): 3,
    }


def test_curves_that_differ_in_an_unknown_column_are_not_merged():
    rows = [f"{dropout},{step},{9 - step}" for dropout in (0.1, 0.5) for step in range(4)]
    path = write("in.csv", "\n".join(["dropout,step,loss", *rows]))
    assert "--case-column dropout" in tracker("import", path, "--commit", "a1", code=2).err


def test_results_that_name_their_best_epoch_are_no_curve():
    table = "case,lr,epoch,acc\nnet,0.1,12,70\nnet,0.01,31,75\nnet,0.001,88,72"
    assert len(imported(table)) == 3


def test_a_loss_that_was_not_a_number_on_the_way_fails():
    tracker("import", write("in.csv", "step,loss\n1,3.5\n2,nan\n3,2.5"), "--commit", "a1")
    assert [row["status"] for row in exported()] == ["failed"]


@pytest.mark.parametrize(
    ("name", "figures", "expected"),
    [
        ("run-a-tag-Loss_val (1).csv", (2.5, 3.5, 4.5, 9.5), ("loss_val", 9.5, "lower")),
        ("a.csv", (50.5, 60.5, 72.5, 71.5), ("value", 71.5, "higher")),
        ("a.csv", (5.5, 4.5, 3.5, 2.5), ("value", 2.5, "lower")),
    ],
)
def test_a_tensorboard_export_is_one_run_however_long_it_took(name, figures, expected):
    rows = [f"{1772400000.5 + step * 18000},{step},{value}" for step, value in enumerate(figures)]
    imported("\n".join(["Wall time,Step,Value", *rows]), name=name)
    assert [(row["metric"], row["value"], row["better"], row["date"]) for row in exported()] == [
        (*expected, "2026-03-01")
    ]


def test_a_curve_with_no_name_and_no_trend_is_asked_about():
    path = write("a.csv", "Step,Value\n0,5.5\n1,7.5\n2,3.5\n3,6.5")
    assert "--better" in tracker("import", path, "--commit", "a1", code=2).err


def test_a_wandb_export_is_dated_by_created():
    table = """"Name","State","Created","Runtime","momentum","val_acc"
"wide","finished","2026-03-01T10:00:00.000Z","45","0.9","71.5"
"deep","crashed","2026-03-02T10:00:00.000Z","5","0.9","3.5"
"""
    tracker("import", write("wandb.csv", table), "--commit", "a1")
    assert [(r["date"], r["case"], r["status"], r["metric"], r["unit"]) for r in exported()] == [
        ("2026-03-01", "wide", "ok", "runtime", "s"),
        ("2026-03-01", "wide", "ok", "val_acc", ""),
        ("2026-03-02", "deep", "failed", None, None),
    ]


@pytest.mark.parametrize(
    ("metrics", "content", "expected"),
    [
        ("{val_loss: {better: lower}}", LIGHTNING, {"val_loss": 2.0}),
        ("{step_time: {better: lower, stat: last}}", LIGHTNING, {"step_time": 0.2}),
        ("{latency: {stat: last}}", "case,latency\nresults,5\nresults,9\nresults,1", {"latency": 1}),
        ("{val_loss: {better: lower}}", "Step,Val Loss\n1,5.5\n2,4.5", {"val_loss": 4.5}),
    ],
)
def test_a_suite_reads_a_curve_as_an_import_does(metrics, content, expected):
    source = Path(write("curve.csv", content)).resolve()
    suite = f"name: net\ncommand: [cp, {source}, '{{scratch}}/m.csv']\nresults: '{{scratch}}/m.csv'\n"
    tracker("nightly", "--suite", write("suite.yaml", f"{suite}metrics: {metrics}"))
    assert {row["metric"]: row["value"] for row in exported()} == expected


@pytest.mark.parametrize(
    "line",
    [
        "[rank0]: 2026-03-01 10:00:0{n},{n}00 - INFO - step: {n}  loss: 7.{n}  tps: 11,{n}50  mfu: 20.0%",
        " iteration {n}/ 50 | elapsed time per iteration (ms): 90{n}.0 | lm loss: 7.{n}E+00 |",
        "{{'loss': 0.{n}, 'epoch': {n}.0}}",
        "iter {n}: loss 4.{n}, time 10{n}.5ms, mfu 20.0%",
        "step {n} | loss 4.{n} | time 10{n}.5ms",
        "Epoch {n}, train loss 0.{n}, accuracy 9{n}.5",
    ],
)
@pytest.mark.parametrize("lines", [1, 5])
def test_a_training_log_is_sent_to_a_suite(line, lines):
    path = write("train.log", "".join(line.format(n=n + 1) + "\n" for n in range(lines)))
    assert "run it from a suite" in tracker("import", path, "--commit", "a1", code=2).err
    assert not outcomes()


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public excerpts are absent")
class TestPublicExcerpts:
    def test_lightning(self):
        assert imported((SHARED / "lightning-a.csv").read_text()) == {
            ("results", "val_loss"): pytest.approx(1.8768, abs=1e-4)
        }

    def test_tensorboard(self):
        assert imported((SHARED / "tensorboard-scalar.csv").read_text()) == {
            ("results", "value"): pytest.approx(71.08)
        }

    def test_wandb(self):
        imported((SHARED / "wandb-runs.csv").read_text())
        found = [(row["date"], row["value"]) for row in exported() if row["metric"] == "quant_test_acc"]
        assert sorted(found) == [("2025-12-13", value) for value in (10.34, 61.08, 85.78)]

    @pytest.mark.parametrize("name", ["torchtitan-16b", "megatron-345m", "hf-trainer-stdout"])
    def test_logs(self, name):
        assert (
            "run it from a suite" in tracker("import", SHARED / f"{name}.log", "--commit", "a1", code=2).err
        )


@pytest.mark.parametrize(
    "table", [",loss,val_loss\n0,9,9\n1,5,5\n2,3,3\n3,1,1", "epoch,loss\n1/12,9\n2/12,5\n3/12,3\n12/12,1"]
)
def test_other_ways_to_count_epochs(table):
    assert set(imported(table).values()) == {1}


def test_a_curve_whose_last_cells_pandas_left_empty_fails():
    tracker("import", write("in.csv", "epoch,loss,acc\n0,3,1\n1,2,2\n2,1,3\n3,,0\n4,,0"), "--commit", "a1")
    assert {row["status"] for row in exported()} == {"failed"}


def test_a_test_after_the_training_is_no_nan():
    table = "step,train_loss,test_loss\n1,3,\n2,2,\n3,1,\n4,,1.5"
    assert imported(table) == {("results", "train_loss"): 1, ("results", "test_loss"): 1.5}


def test_ultralytics_scores_are_no_bytes_and_its_time_is_a_total():
    rows = [f"{epoch},{epoch * 51.5},{epoch / 10}" for epoch in range(1, 8)]
    assert imported("\n".join(["epoch,time,metrics/mAP50(B)", *rows])) == {
        ("results", "time"): 360.5,
        ("results", "metrics/map50(b)"): 0.7,
    }
