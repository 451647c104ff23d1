"""Nothing from the environment is posted or stored, unless it is known to be harmless."""

import base64
import gzip
import io
import json
import os
import random
import re
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import exported, outcomes, tracker, values, write
from teams import Team
from tracker.domain import stats
from tracker.domain.metrics import BUILT_IN
from tracker.domain.plans import MetricSource
from tracker.measure import patterns, readings
from tracker.measure.process import logs
from tracker.measure.process.secrets import Secrets

FORMS = {
    "WANDB_KEY": "%s",
    "HARMLESS_SOUNDING": "%s",
    "DATABASE_URL": "postgresql://user:%s@db.invalid/x",
    "UV_INDEX_URL": "https://me@corp.invalid:%s@pypi.invalid/simple",
    "SENTRY_DSN": "https://%s@sentry.invalid/1",
    "WEBHOOK": "https://hooks.invalid/services/T/B/%s",
    "STORAGE": "AccountName=a;AccountKey=%s",
    "DOCKER_AUTH_CONFIG": '{"auths": {"r.invalid": {"auth": "%s"}}}',
    "SSH_KEY": "first line of a key\n%s\nlast line of a key",
}
SECRETS = {name: f"MadeUp{number}x9Qz7Lm" for number, name in enumerate(FORMS)}
LEAKY = """
import json, os, sys
everything = "".join(f"{name}={os.environ[name]}\\n" for name in NAMES)
spec, way = json.load(open(os.environ["TRACKER_TRIAL"])), sys.argv[1]
def emit(**record):
    print(json.dumps({"v": 1, "at": 0, **record}), file=open(spec["output"] + "/rank0.jsonl", "a"))
print(everything, os.environ)
emit(type="note", name="settings", value=everything[:200])
if way == "exits":
    print(everything)
    sys.exit("Error: " + os.environ["WANDB_KEY"])
if way == "raises":
    emit(type="error", status="failed", reason=everything[-290:])
print("took", os.environ["WANDB_KEY"] if way == "garbles" else 5)
"""


def test_no_value_reaches_a_comment_a_log_the_database_an_export_or_the_dashboard(hub, monkeypatch):
    for name, form in FORMS.items():
        monkeypatch.setenv(name, form % SECRETS[name])
    team = Team({"train.py": LEAKY.replace("NAMES", repr(list(FORMS)))}, ["{python}", "train.py", "{way}"])
    suite = (team.path / "suite.yaml").read_text().replace("case: net\n", "").replace("[0-9.]+", r"\S{1,12}")
    team.commit(files={"suite.yaml": suite + "matrix: {way: [exits, raises, garbles, passes]}"})
    text = team.night("--post")
    assert [status for status, _ in outcomes().values()].count("failed") == 3 and "Error: ***" in text
    tracker("site", "site")
    files = [*Path("site").rglob("*"), *Path(os.environ["XDG_DATA_HOME"]).rglob("*")]
    kept = "".join(file.read_bytes().decode("latin1") for file in files if file.is_file())
    assert "WANDB_KEY=***" in kept
    assert "MadeUp" not in kept + text + json.dumps([hub.issues, hub.comments, exported()])


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("postgresql://user:p%40ss%2Fword@db.invalid/x", "p@ss/word"),
        ("postgresql://user:hunter2@db.invalid/x", "hunter2"),
        ("postgresql://user:sesame@db.invalid/x", "sesame"),
        ("p@ss w/rd+1", quote("p@ss w/rd+1", safe="")),
        ("p@ss w/rd+1", "p%40ss+w%2Frd%2B1"),
        ("host=db password=correcthorse", "correcthorse"),
        ("pässword-1", r"p\u00e4ssword-1"),
        ("hunter2", "hunter2"),
        ("/9j+AbCdEf/12345678", "/9j+AbCdEf/12345678"),
        ("123456789012", "123456789012"),
    ],
)
def test_a_secret_is_masked_however_it_is_printed(value, printed):
    assert Secrets({"SETTING": value}).mask(f"it was '{printed}', sadly") == "it was '***', sadly"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_secret_in_an_authorization_header_is_masked(user):
    header = base64.b64encode(f"{user}:MadeUpx9Qz7LmMadeUp".encode()).decode()
    assert len(Secrets({"SETTING": "MadeUpx9Qz7LmMadeUp"}).mask(header)) <= 15


def test_what_is_harmless_stays_readable(tmp_path):
    env = {"DATA": str(tmp_path / "sets"), "VERBOSITY": "error", "MODE": "train", "NCCL_IB_HCA": "mlx5_0"}
    line = f"error: train.py found nothing in {tmp_path}/sets over mlx5_0"
    assert Secrets(env).mask(line) == line and Secrets(env).mask("MODE=train") == "MODE=***"


def test_masking_changes_no_figure(monkeypatch):
    monkeypatch.setenv("MODEL", "resnet50-v1.5")
    monkeypatch.setenv("SEED", "12345678")
    team = Team({}, ["sh", "-c", "echo $MODEL took $SEED"])
    team.commit(files={"suite.yaml": (team.path / "suite.yaml").read_text().replace("'took", "'v1.5 took")})
    team.night()
    assert values("latency") == {"net": 12345678}


def test_a_benchmark_that_is_named_by_its_command_line_is_masked(monkeypatch):
    monkeypatch.setenv("KEY", "MadeUpx9Qz7Lm")
    script = 'printf "case,latency_ms\\nget $KEY,1\\nput,2\\n" > {scratch}/out.csv'
    write(
        "suite.yaml",
        json.dumps({"name": "s", "command": ["sh", "-c", script], "results": "{scratch}/out.csv"}),
    )
    tracker("nightly", "--suite", "suite.yaml")
    masked, plain = values("latency")
    assert re.fullmatch(r"s/get \*\*\* \w{4}", masked) and plain == "s/put"


def test_a_message_that_empties_the_output_is_still_logged():
    Team(
        {}, ["sh", "-c", "echo starting up; sleep 0.2; echo Error: no more disk > /dev/stderr; exit 1"]
    ).night()
    assert outcomes()["net"][1] == "exit code 1: Error: no more disk"


@given(st.lists(st.sampled_from(["MadeUpx9Qz7Lm", "\n", "x" * 700, "Made"])), st.integers(1, 900))
def test_masking_in_pieces_is_masking_the_whole(words, size):
    secrets, target, content = Secrets({"KEY": "MadeUpx9Qz7Lm"}), io.BytesIO(), " ".join(words).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logs, "PIECE", 10)
        masking = logs.Masking(target, secrets)
        for start in range(0, len(content), size):
            masking.write(content[start : start + size])
        masking.finish()
    assert target.getvalue() == content.replace(b"MadeUpx9Qz7Lm", b"***")


def test_a_trace_is_masked_inside_its_compression():
    Path("raw.json.gz").write_bytes(gzip.compress(b'{"key": "MadeUpx9Qz7Lm"}'))
    logs.copy_masked(Path("raw.json.gz"), Path("kept.json.gz"), Secrets({"KEY": "MadeUpx9Qz7Lm"}))
    assert gzip.decompress(Path("kept.json.gz").read_bytes()) == b'{"key": "***"}'


@given(st.lists(st.integers(1, 10**6), min_size=1), st.integers(1, 50), st.sampled_from(["\n", "\r\n", "\r"]))
def test_patterns_find_the_same_in_pieces_as_in_the_whole(figures, size, line_end):
    source = MetricSource(BUILT_IN["latency"], re.compile(r"^é\ntook ([0-9.]+)$", re.MULTILINE))
    found = readings.Readings()
    with pytest.MonkeyPatch.context() as patch, logs.raw_output(Path("log")) as raw:
        patch.setattr(logs, "PIECE", size)
        patch.setattr(patterns, "LONGEST_MATCH", 20)
        raw.write("".join(f"é{line_end}took \x1b[32m{each}\x1b[0m{line_end}" for each in figures).encode())
        patterns.read([source], raw, found, Secrets(), 60)
    assert [each.value for each in found.samples([source])] == figures


@pytest.mark.parametrize("stat", ["median", "mean", "min", "max", "p99"])
def test_very_many_samples_are_thinned_and_keep_their_figure(stat):
    draw, found = random.Random(0), readings.Readings()
    every = [draw.lognormvariate(0, 1) for _ in range(100_001)]
    for value in every:
        found.add("latency", value)
    assert found.extremes("latency") == [min(every), max(every)]
    kept = [each.value for each in found.samples([MetricSource(BUILT_IN["latency"], stat=stat)])]
    assert len(kept) == readings.MOST_KEPT
    assert stats.figure(stat, kept) == pytest.approx(stats.figure(stat, every))


KEY = "0f3c9a7d51e24b68aa90c1d2e3f4a5b6c7d8e9f0"


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("DSN", "host=db user=bob password=tiger42", "tiger42"),
        ("LOGIN", "bob:correcthorse", "correcthorse"),
        ("HEADER", "Bearer abcdefghijklmnopqrst", "abcdefghijklmnopqrst"),
        ("REDIS_PW", "hunter", "hunter"),
        ("NEPTUNE", KEY, KEY[:30]),
        ("NEPTUNE", KEY, KEY[27:]),
    ],
)
def test_a_part_of_a_value_is_masked_too(name, value, printed):
    assert Secrets({name: value}).mask(f"got {printed} here") == "got *** here"
