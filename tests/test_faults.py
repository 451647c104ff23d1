"""Kills, floods, secrets and many writers, with real processes."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from helpers import ROOT, exported, light_suite, outcomes, tracker, values, write
from tracker.config.settings import load
from tracker.measure import logs


def test_eight_processes_writing_at_once_lose_nothing():
    code = (
        "import sys; from helpers import store_night\n"
        "for day in range(1, 6): store_night(f'2026-01-0{day}', f'{day}' * 7, {sys.argv[1]: float(day)})"
    )
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    writers = [subprocess.Popen([sys.executable, "-c", code, f"case{n}"], env=env) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert {(row["case"], row["value"]) for row in exported()} == {
        (f"case{n}", d) for n in range(8) for d in range(1, 6)
    }


def test_secrets_that_a_workload_prints_are_masked_before_anything_is_stored(monkeypatch):
    secrets = ["correct-horse-battery", "ghp_" + "a1" * 18, "hunter2"]
    monkeypatch.setenv("DATA_TOKEN", secrets[0])
    write("tracker.yaml", "pass_env: DATA_TOKEN")
    write("netrc", f"{secrets[1]} https://me:{secrets[2]}@example.invalid")
    body = """
        said = os.environ["DATA_TOKEN"] + " " + open("netrc").read()
        emit(type="note", name="seen", value=said)
        sys.exit("error: " + said)
    """
    done = tracker("nightly", "--suite", light_suite(body))
    assert "error: *** *** https://***@example.invalid" in done.out
    stored = b"".join(path.read_bytes() for path in Path(load().db).parent.rglob("*") if path.is_file())
    assert not [each for each in secrets if each.encode() in stored or each in done.out + done.err]


def test_a_flood_of_binary_output_is_cut_to_size_and_the_result_is_kept(monkeypatch):
    monkeypatch.setattr(logs, "MOST_BYTES", 1 << 20)
    monkeypatch.setattr(logs, "KEPT_BYTES", 1 << 10)
    body = """
        os.write(1, bytes(range(256)) * 40_000)
        while os.fstat(1).st_size > 1 << 20:
            time.sleep(0.01)
        report("latency", 5)
    """
    tracker("nightly", "--suite", light_suite(body, "timeout_s: 20"))
    assert outcomes() == {"toy": ("ok", None)}


def test_pruning_removes_old_samples_and_logs_and_keeps_every_point():
    tracker("nightly", "--suite", light_suite(), "--date", "2020-01-01")
    tracker("nightly", "--suite", "suite.yaml")
    home, before = Path(load().db).parent, exported()
    write(home / "logs/mine/notes.txt", "not the tracker's")
    assert "1 folders" in tracker("prune").err
    assert exported() == before and values("latency") == {"toy": 5}
    assert sorted(path.name for path in (home / "logs").iterdir()) == [str(load().today()), "mine"]
    with closing(sqlite3.connect(load().db)) as connection:
        assert connection.execute("SELECT DISTINCT trial_id FROM sample").fetchall() == [(2,)]
