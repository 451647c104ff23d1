"""Launching, watching and storing trials, with real processes."""

import json
import os
import pty
import signal
import sqlite3
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import pytest

from helpers import exported, light_suite, outcomes, slow, start, tracker, values, wait_for, write
from tracker.config.settings import Settings, load
from tracker.jobs import nightly

NIGHT = ("nightly", "--suite", "suite.yaml")

HANG_WITH_DAEMON = """
if params["n"] == 2 and not os.path.exists("pids"):
    daemon = subprocess.Popen("sleep 600 & echo $!", shell=True, start_new_session=True, stdout=-1)
    open("pids.tmp", "w").write(f"{os.getpid()} {int(daemon.stdout.readline())}")
    os.rename("pids.tmp", "pids")
    time.sleep(600)
open("ran", "a").write(str(params["n"]))
report("latency", 1)
"""


def survivors():
    return [pid for pid in map(int, Path("pids").read_text().split()) if psutil.pid_exists(pid)]


def query(sql):
    connection = sqlite3.connect(load().db)
    try:
        return connection.execute(sql).fetchall()
    finally:
        connection.close()


def test_a_point_is_the_median_of_fresh_trials_without_their_warm_up():
    light_suite(
        """
        open("pids", "a").write(f"{os.getpid()}\\n")
        trial = len(open("pids").readlines())
        report("latency", 1000, warmup=True)
        for value in {1: [1, 2, 9], 2: [4], 3: [30, 31, 32, 33, 34]}[trial]:
            report("latency", value)
        cache = os.environ["TORCHINDUCTOR_CACHE_DIR"]
        report("prepare", 1 if os.path.exists(cache) else 60)
        os.makedirs(cache, exist_ok=True)
        """,
        "trials: 3",
        metrics="[latency, prepare]",
    )
    tracker(*NIGHT)
    assert len(set(Path("pids").read_text().split())) == 3
    assert (values("latency"), values("prepare")) == ({"toy": 4}, {"toy": 60})
    assert query("SELECT warmup, count(*) FROM sample WHERE metric = 'latency' GROUP BY 1") == [
        (0, 9),
        (1, 3),
    ]
    assert query("SELECT value FROM sample WHERE metric = 'prepare'") == [(60,), (1,), (1,)]


def test_each_way_to_fail_has_a_status_a_reason_and_a_log_and_the_rest_still_run():
    light_suite(
        """
        print("started", params["how"])
        match params["how"]:
            case "raise": raise RuntimeError("broken kernel")
            case "segfault": os.kill(os.getpid(), signal.SIGSEGV)
            case "memory": bytearray(1 << 60)
            case "zero": report("latency", 0)
            case "nan": report("latency", float("nan"))
            case "early": emit(type="begin"); report("latency", 1)
            case "future": emit(v=2)
            case "hang": time.sleep(600)
            case "fine": report("latency", 1)
        """,
        """
        matrix: {how: [raise, segfault, memory, silent, zero, nan, early, future, hang, fine]}
        case: "{how}"
        overrides: [{when: {how: hang}, timeout_s: 1.5}]
        """,
    )
    report = tracker(*NIGHT).out
    found = outcomes()
    assert "format version 2" in found.pop("future")[1]
    assert found == {
        "raise": ("failed", "exit code 1: RuntimeError: broken kernel"),
        "segfault": ("failed", "killed by SIGSEGV"),
        "memory": ("oom", "MemoryError"),
        "silent": ("failed", "reported no value for latency"),
        "zero": ("failed", "reported an impossible value: latency = 0"),
        "nan": ("failed", "reported an impossible value: latency = nan"),
        "early": ("failed", "rank 0 ended without finishing"),
        "hang": ("timeout", "still running after 1.5 s"),
        "fine": ("ok", None),
    }
    assert "broken kernel" in report
    assert all("started" in Path(log).read_text() for (log,) in query("SELECT log FROM trial"))


def test_no_process_outlives_a_trial_that_timed_out():
    light_suite(HANG_WITH_DAEMON, "matrix: {n: [2]}\ntimeout_s: 3")
    tracker(*NIGHT)
    assert outcomes()["toy_2"][0] == "timeout" and survivors() == []


@pytest.mark.parametrize("number", [slow(signal.SIGINT), signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_night_leaves_no_worker_and_resumes(number):
    light_suite(HANG_WITH_DAEMON, "matrix: {n: [1, 2, 3]}")
    with start(*NIGHT) as process:
        wait_for(Path("pids").exists)
        process.send_signal(number)
        assert process.wait() == (-9 if number == signal.SIGKILL else 128 + number)
    wait_for(lambda: not survivors())
    assert [status for status, _ in outcomes().values()] == ["ok", "missing", "missing"]
    assert "2 missing" in tracker("report").out
    tracker(*NIGHT)
    assert Path("ran").read_text() == "123"
    assert {status for status, _ in outcomes().values()} == {"ok"}


@pytest.mark.parametrize(("hours", "nights"), [(1, 1), (24, 2)])
def test_a_run_resumed_after_midnight_keeps_its_night_but_the_next_night_is_its_own(
    hours, nights, monkeypatch
):
    light_suite(HANG_WITH_DAEMON, "matrix: {n: [2]}")
    with start(*NIGHT) as process:
        wait_for(Path("pids").exists)
        process.terminate()

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(hours=hours)

    monkeypatch.setattr(nightly, "datetime", Later)
    monkeypatch.setattr(Settings, "today", lambda _: datetime.now(UTC).date() + timedelta(days=1))
    tracker(*NIGHT)
    assert len({row["date"] for row in exported()}) == nights


def test_the_night_is_a_date_in_the_configured_zone():
    write("tracker.yaml", "timezone: Pacific/Kiritimati")
    east = load().today()
    write("tracker.yaml", "timezone: Pacific/Pago_Pago")  # 25 hours behind
    assert load().today() < east


def test_running_twice_adds_nothing_and_again_keeps_both():
    light_suite('open("ran", "a").write("x"); report("latency", 111.0 * os.path.getsize("ran"))')
    tracker(*NIGHT)
    tracker(*NIGHT)
    assert [row["value"] for row in exported()] == [111]
    report = tracker(*NIGHT, "--again").out
    assert [(row["attempt"], row["value"]) for row in exported()] == [(1, 111), (2, 222)]
    assert "222 ms" in report and "111 ms" not in report


def test_a_skipped_case_runs_once_it_can(monkeypatch):
    light_suite(extra="needs: [{module: late_comer}]")
    tracker(*NIGHT)
    assert outcomes() == {"toy": ("skipped", "needs the Python package late_comer")}
    monkeypatch.setenv("PYTHONPATH", str(write("lib/late_comer.py", "").parent.resolve()))
    tracker(*NIGHT)
    assert outcomes() == {"toy": ("ok", None)}


def test_no_token_reaches_a_child(monkeypatch):
    for name in ("GITHUB_TOKEN", "COPY", "ACTIONS_RUNTIME_TOKEN", "HF_TOKEN", "RUNNER_TRACKING_ID"):
        monkeypatch.setenv(name, "x:ghs_secret123" if name in ("GITHUB_TOKEN", "COPY") else "other")
    write("tracker.yaml", "pass_env: [HF_TOKEN, GITHUB_TOKEN]")
    light_suite('json.dump(dict(os.environ), open("env.json", "w")); report("latency", 1)')
    tracker(*NIGHT)
    seen = json.loads(Path("env.json").read_text())
    assert {"GITHUB_TOKEN", "COPY", "ACTIONS_RUNTIME_TOKEN"}.isdisjoint(seen)
    assert {"HF_TOKEN", "RUNNER_TRACKING_ID"} <= set(seen)


def test_memory_without_a_gpu_is_peak_rss():
    light_suite(
        'block = b"x" * (params["mib"] << 20); del block', "matrix: {mib: [100, 300]}", metrics="[memory]"
    )
    tracker(*NIGHT)
    found = values("memory")
    assert found["toy_300"] - found["toy_100"] == pytest.approx(200, abs=5)


def test_the_report_goes_to_the_step_summary_and_the_database_to_the_data_folder(monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    light_suite()
    assert tracker(*NIGHT).out == Path("summary.md").read_text()
    assert Path(os.environ["XDG_DATA_HOME"], "tracker/tracker.db").is_file()


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    light_suite()
    lines = tracker(*NIGHT).err
    assert "[1/1] toy: ok" in lines and "\x1b" not in lines
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "tracker", *NIGHT, "--again"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert "━" in os.read(screen, 65536).decode(errors="ignore")


def test_a_workloads_words_cannot_command_the_actions_runner(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    light_suite('sys.exit("::error::one\\n##[error]two")')
    done = tracker(*NIGHT)
    text = done.out + done.err
    assert "two" in text and "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tracker", "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "numpy", "sqlalchemy", "pydantic", "rich", "github", "jinja2"})
