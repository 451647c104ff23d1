"""Kills, floods, secrets and many writers, with real processes."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from helpers import ROOT, exported, light_suite, outcomes, start, tracker, values, write
from tracker.config.settings import load
from tracker.measure.process import logs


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
    write("netrc", f"{secrets[1]} https://:{secrets[2]}@example.invalid")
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


def test_when_the_disk_fills_what_was_stored_stays_and_the_night_is_finished_later():
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if subprocess.run([*small_disk, "mkdir disk; mount -t tmpfs tmpfs disk"], capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")
    body = """
        if params["n"] == 2 and not os.path.exists("said"):
            subprocess.run("cat /dev/zero > disk/filler", shell=True)
        report("latency", 5)
    """
    light_suite(body, "matrix: {n: [1, 2, 3]}")
    run = f"{sys.executable} -m tracker nightly --suite suite.yaml --db disk/t.db"
    script = f"""
        mount -t tmpfs -o size=4m tmpfs disk
        {run} 2> first || echo $? > said
        rm disk/filler
        {run} 2> second
        cp disk/t.db .
    """
    subprocess.run([*small_disk, script], check=True)
    assert Path("said").read_text() == "3\n" and "Traceback" not in Path("first").read_text()
    assert "2 to measure" in Path("second").read_text()
    assert values("latency", "--db", "t.db") == {"toy_1": 5, "toy_2": 5, "toy_3": 5}


def test_half_a_line_from_a_killed_workload_spoils_nothing_else():
    body = """
        open(spec["output"] + "/rank1.jsonl", "w").write('{"v": 1, "type": "sam')
        report("latency", 5) if params["n"] else os.kill(os.getpid(), signal.SIGKILL)
    """
    tracker("nightly", "--suite", light_suite(body, "matrix: {n: [0, 1]}"), "--budget-s", "0")
    assert outcomes() == {"toy_0": ("failed", "killed by SIGKILL"), "toy_1": ("ok", None)}


def test_a_rank_that_hangs_times_its_case_out_and_no_rank_stays():
    body = 'open("pids", "a").write(f"{os.getpid()} "); time.sleep(600 * int(os.environ["RANK"]))'
    suite = light_suite(body, "params: {topology: 1n2c}\ntimeout_s: 12")
    tracker("nightly", "--suite", suite, "--budget-s", "0")
    pids = Path("pids").read_text().split()
    assert outcomes()["toy"][0] == "timeout" and len(pids) == 2
    assert not any(Path("/proc", pid).exists() for pid in pids)


def test_two_trackers_never_measure_at_once():
    light_suite('os.mkdir("busy"); time.sleep(0.3); os.rmdir("busy"); report("latency", 5)', "trials: 4")
    jobs = [start("nightly", "--suite", "suite.yaml", "--db", f"{name}.db") for name in "ab"]
    assert all("toy: ok" in job.communicate()[1] for job in jobs)


def test_a_report_of_5000_cases_is_posted_whole_within_githubs_limit(hub):
    names = [f"Model_ddp_dlperf_b{n}_1n1g" for n in range(5000)]
    write(
        "big.csv", "\n".join(["date,commit,case,latency_ms", *(f"2026-01-01,abcdef1,{n},5" for n in names)])
    )
    tracker("import", "big.csv")
    tracker("publish", "--date", "2026-01-01")
    bodies = [each["body"] for each in hub.comments]
    assert max(len(body.encode()) for body in bodies) < 65_536
    assert sorted(re.findall(r"^\| (Model\w+) ", "\n".join(bodies), re.MULTILINE)) == sorted(names)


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
