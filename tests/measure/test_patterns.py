"""A figure is the whole number that stands in the output, however the program prints it."""

import re
import tempfile

import pytest

from helpers import SHARED, needs_shared, outcomes, tracker, values, write
from tracker.domain.metrics import Metric
from tracker.domain.plans import MetricSource
from tracker.measure import patterns
from tracker.measure.process.secrets import Secrets
from tracker.measure.readings import Readings

LOGS = SHARED / "formats" / "training-logs"
BAR = "1/3 [00:02<00:04,  2.00s/it]\r2/3 [00:02<00:01,  1.25it/s, loss=3]\r3/3 [00:03<00:00,  4.00it/s]\n"


def samples(pattern, output, unit="", better="lower"):
    source = MetricSource(Metric("m", unit, better), re.compile(pattern, re.MULTILINE))
    readings = Readings()
    with tempfile.TemporaryFile() as raw:
        raw.write(output.encode())
        raw.flush()
        patterns.read([source], raw, readings, Secrets({}), 60)
    return [each.value for each in readings.samples([source])]


@pytest.mark.parametrize(
    "pattern",
    ["tps: ([0-9.]+)", "([0-9.]+) tokens", "tps: ([0-9.]+) tokens", r"(\d+) tok", ".*([0-9.]+) tok"],
)
@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("11503", 11_503),
        ("11,503", 11_503),
        ("1,211,503.5", 1_211_503.5),
        ("1_200", 1200),
        ("1'200", 1200),
        ("1\u202f200", 1200),
        ("12,5", 12.5),
        ("12.5k", 12_500),
        ("1.2M", 1_200_000),
        ("5.8e+07", 58_000_000),
        ("1.5E-03", 0.0015),
        ("-0.5", -0.5),
    ],
)
def test_a_pattern_of_digits_gives_the_whole_number(pattern, printed, value):
    output = f"tps: 950 tokens\n20:34:24,804 tps: {printed} tokens\ntps: 7 tokens\n"
    assert samples(pattern, output, "tokens/s", "higher") == pytest.approx([950, value, 7])


@pytest.mark.parametrize("pattern", ["took ([0-9.]+)", r"took (\S+?)s?$", "([0-9.]+)s?$", "took ([0-9:.]+)"])
@pytest.mark.parametrize(
    ("printed", "seconds"),
    [("1:02:38.43", 3758.43), ("0:02:38", 158), ("02:38", 158), ("2m38.4s", 158.4), ("1h2m3s", 3723)],
)
def test_a_clock_is_a_duration(pattern, printed, seconds):
    assert samples(pattern, f"took {printed}\n", "s") == pytest.approx([seconds])
    assert samples(pattern, f"took {printed}\n", "ms") == pytest.approx([seconds * 1000])


@pytest.mark.parametrize(
    ("pattern", "output", "unit", "expected"),
    [
        ("took ([0-9.]+)", "took 1 day, 2:00:00", "h", [26]),
        (r"^\d+,(\d+)", "5,100\n6,250\n", "ms", [100, 250]),
        (r"^(\d+),", "5,100\n", "ms", [5]),
        (r",([0-9.]+)$", "1,100,0.5\n", "ms", [0.5]),
        ("loss ([0-9.]+)", "loss 3.50,100 steps. loss 2. loss .5", "", [3.5, 2, 0.5]),
        ("loss ([0-9.]+),", "loss 1,234, lr 3", "", [1234]),
        ("([0-9.]+) ms", "step 3:12.5 ms, rank0:14 ms, 10-12 ms, layer_1_200 ms", "ms", [12.5, 14, 12, 200]),
        ("mem ([0-9.]+)", "mem 900M, mem 1.5G, mem 2GB, mem 3", "GB", [0.9, 1.5, 2, 3]),
        ("mem ([0-9.]+)", "mem 1.5G", "MiB", [1536]),
        ("size ([0-9.]+)M", "size 124.4M", "", [124.4]),
        ("n=([0-9.]+)", "n=12:30", "items", [12]),
        ("loss ([0-9.]+)", "loss info, loss 3, loss nanoGPT, nan iterations: 0", "", [3]),
        (r"a ([0-9.]+)\nb", "a 1,200\nb\na 3\nc", "", [1200]),
    ],
)
def test_what_stands_beside_a_number_is_no_part_of_it(pattern, output, unit, expected):
    assert samples(pattern, output, unit) == pytest.approx(expected)


@pytest.mark.parametrize("word", ["nan", "NaN", "-nan", "inf", "-inf", "Infinity", "1.0e999"])
@pytest.mark.parametrize(
    "pattern", ["loss ([0-9.]+)", r"loss (\d+\.\d+),", r"loss (\S+),", "([0-9.]+), time"]
)
def test_a_figure_that_is_not_finite_is_never_passed_over(pattern, word):
    with pytest.raises(patterns.Unmatched, match=f"reported .*{word}.* in place of a number"):
        samples(pattern, f"loss 3.5, time 1\nloss {word}, time 1\nloss 3.5, time 1\n")


@pytest.mark.parametrize(
    "pattern",
    ["(?P<value>[0-9.]+)(?P<unit>it/s|s/it)", "([0-9.]+)(it/s|s/it)", "([0-9.]+)it/s", "([0-9.]+)s/it"],
)
def test_a_progress_bar_may_turn_round(pattern):
    assert samples(pattern, BAR, "it/s", "higher") == [0.5, 1.25, 4]
    assert samples(pattern, BAR, "ms", "lower") == [2000, 800, 250]


def test_a_number_may_lie_across_two_pieces_of_the_output():
    filler = "x" * ((patterns.AT_ONCE - 1) * patterns.LONGEST_MATCH - 9)
    output = "".join(f"{filler[n:]}\ntps: 11,503 \n" for n in range(4))
    assert samples("([0-9.]+) ", output) == [11_503] * 4


def test_a_loss_that_turns_to_nan_fails_the_case():
    write("log", "loss 3.50, time 100ms\nloss nan, time 100ms\n")
    write(
        "s.yaml", "name: k\ncommand: [cat, log]\nmetrics: {loss: {better: lower, pattern: 'loss ([0-9.]+)'}}"
    )
    tracker("nightly", "--suite", "s.yaml")
    assert outcomes() == {"k": ("failed", "reported loss nan in place of a number")}


def test_a_command_is_told_its_data_folder():
    write("images/log", "took 4 ms")
    write("tracker.yaml", "data: {images: images}")
    suite = "name: k\ncommand: [cat, '{data}/log']\nmetrics: {latency: {pattern: 'took ([0-9.]+)'}}\n"
    write("s.yaml", suite)
    assert "the suite names no data" in tracker("plan", "--suite", "s.yaml", code=2).err
    write("s.yaml", suite + "data: {name: images}")
    tracker("nightly", "--suite", "s.yaml")
    write("t.yaml", suite.replace("name: k", "name: own") + "params: {data: images}")
    tracker("nightly", "--suite", "t.yaml")
    assert values("latency") == {"k": 4, "own": 4}


@needs_shared
@pytest.mark.parametrize(
    ("log", "metric", "expected"),
    [
        ("torchtitan-16b", "unit: tokens/s, better: higher, pattern: 'tps: ([0-9.]+)', skip: 1", 11_503),
        ("torchtitan-16b", "better: lower, pattern: 'loss: +([0-9.]+)', stat: last", 6.4956),
        (
            "megatron-345m",
            r"unit: ms, better: lower, pattern: 'iteration \(ms\): ([0-9.]+)', skip: 1",
            1057.15,
        ),
        ("megatron-345m", "better: lower, pattern: 'lm loss: ([0-9.]+)', stat: last", 2.117708),
        ("hf-trainer-stdout", "better: higher, pattern: 'train_samples_per_second += +([0-9.]+)'", 108.184),
        ("hf-trainer-stdout", "unit: s, better: lower, pattern: 'train_runtime += +([0-9.]+)'", 158.43),
    ],
)
def test_real_training_logs(log, metric, expected):
    write("s.yaml", f"name: k\ncommand: [cat, '{LOGS / log}.log']\nmetrics: {{m: {{{metric}}}}}")
    tracker("nightly", "--suite", "s.yaml")
    assert values("m") == {"k": pytest.approx(expected)}


@pytest.mark.parametrize(
    ("pattern", "output"),
    [
        ("loss:  ([0-9.]+)", "loss:  2.5000 | x\nloss:     nan | x\n"),
        (r"val (\d+\.\d{4})", "loss 2.5000 val 2.5000\nloss nan val nan\n"),
        ("time ([0-9.]+)ms", "time nanms\ntime 2.5ms\n"),
        ("loss ([0-9.]+)", "loss 2.5/2.6\nloss nan/nan\n"),
        (r"loss [0-9.]+/(\d\.\d)", "loss 2.5/2.6\nloss inf/inf\n"),
    ],
)
def test_a_nan_fails_whatever_shape_the_pattern_expects(pattern, output):
    with pytest.raises(patterns.Unmatched, match="in place of a number"):
        samples(pattern, output)


def test_a_nan_of_another_figure_and_words_like_it_do_not():
    output = "info nano\nloss 2.5000 norm inf\nbest loss was nan, 5 inf/s\nloss 2.4000 norm 1.0\n"
    assert samples(r"loss (\d\.\d{4})", output) == [2.5, 2.4]


@pytest.mark.parametrize(
    ("printed", "seconds"), [("1h 2m", 3720), ("1 min 30 s", 90), ("2 hours, 1 minute, 1.5 seconds", 7261.5)]
)
def test_a_duration_in_words(printed, seconds):
    assert samples("took ([0-9.]+)", f"took 45 s\ntook {printed}\n", "s") == [45, seconds]


def test_a_time_for_each_step_may_change_its_unit():
    output = "10/10 - 9s/epoch - 900ms/step\n10/10 - 20s/epoch - 2s/step\n10/10 - 1s/epoch - 500us/step\n"
    assert samples("([0-9.]+)ms/step", output, "ms") == [900, 2000, 0.5]
