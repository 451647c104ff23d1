"""A trial is one experiment, whether a night, a search or a comparison makes it."""

import json
from pathlib import Path

import pytest

from helpers import exported, slow, tracker, values, write
from histories import incidents, mark
from teams import Team, only_incident

CACHING = """
import os, prepare
print("took", 60 + (0 if os.path.exists("data.cache") else prepare.MS))
open("data.cache", "w")
"""
# Its time is the next word of a file that no checkout holds. The last word stays.
SCRIPTED = """
import os
words = open(os.environ["FIGURES"]).read().split()
open(os.environ["FIGURES"], "w").write(" ".join(words[1:] or words))
print("took", words[0])
"""


def test_a_cache_that_a_trial_leaves_does_not_refute_the_next():
    team = Team({"train.py": CACHING, "prepare.py": "MS = 40"})
    team.quiet_nights()
    culprit = team.slow_down({"prepare.py": "MS = 140"})
    assert team.night().startswith("### 🔴")
    assert only_incident()["culprit"] == culprit
    assert not any((checkout / "data.cache").exists() for checkout in team.checkouts())


def test_every_trial_finds_the_checkout_as_it_was_built():
    script = """
        import hashlib, os, pathlib, shutil
        paths = sorted(each for each in pathlib.Path().rglob("*") if ".git" not in each.parts)
        files = [(each, each.lstat().st_mode, each.lstat().st_mtime_ns) for each in paths if each.is_file()]
        state = repr([paths, files, [each.read_bytes() for each, *_ in files]])
        open(os.environ["STATES"], "a").write(hashlib.sha1(state.encode()).hexdigest() + "\\n")
        for name in ("config [1].txt", "built/library"):
            open(name, "a").write("changed")
        os.chmod("train.py", 0o777)
        shutil.rmtree("data")
        open("data", "w")
        os.remove("built/link")
        os.makedirs("out/checkpoints")
        os.symlink(os.environ["OUTSIDE"], "out/checkpoints/latest")
        os.chmod("out/checkpoints", 0o500)
        print("took 1")
    """
    outside = write("outside/mine", "mine").resolve()
    Team(
        {"train.py": script, "config [1].txt": "a", "data/set/one": "b"},
        suite="trials: 3",
        build="mkdir built; echo x > built/library; ln -s library built/link; echo y >> data/set/one",
        env={"STATES": str(Path("states").resolve()), "OUTSIDE": str(outside.parent)},
    ).night()
    states = Path("states").read_text().split()
    assert len(states) == 3 and len(set(states)) == 1 and outside.read_text() == "mine"


def test_what_a_killed_tracker_left_is_gone_before_the_next_trial():
    team = Team({"train.py": CACHING, "prepare.py": "MS = 40"})
    team.night()
    write(team.checkouts()[0] / "data.cache", "")
    team.night()
    assert [row["value"] for row in exported()] == [100, 100]


def test_a_script_keeps_a_lasting_cache_in_the_trackers():
    script = "import os, sys\nprint('took', 1 if os.path.exists(sys.argv[1]) else 9)\nopen(sys.argv[1], 'w')"
    team = Team({"train.py": script}, ["{python}", "train.py", "{cache}/tokens"])
    team.night()
    team.night()
    assert [row["value"] for row in exported()] == [9, 1]


def test_a_parameter_that_is_called_cache_keeps_its_value():
    Team({}, ["echo", "took", "{cache}"], suite="params: {cache: 7}").night()
    assert values("latency") == {"net": 7}


def test_a_command_that_compiles_every_night_compiles_when_it_is_measured_again():
    script = """
        import os, compiler
        cache = os.environ["TORCHINDUCTOR_CACHE_DIR"]
        print("took", 60 + (0 if os.path.exists(cache) else compiler.MS))
        os.makedirs(cache, exist_ok=True)
    """
    team = Team({"train.py": script, "compiler.py": "MS = 40"})
    team.quiet_nights()
    culprit = team.slow_down({"compiler.py": "MS = 140"})
    team.night()
    assert only_incident()["culprit"] == culprit


@pytest.fixture
def scripted():
    team = Team({"train.py": SCRIPTED}, env={"FIGURES": str(write("figures", "100").resolve())})
    team.quiet_nights()

    def night(figure, afterwards=100):
        """Only the night's own trial gives the figure."""
        write("figures", f"{figure} {afterwards}")
        team.commit()
        return team.night()

    return night


def test_a_refuted_jump_that_shows_again_opens_and_says_that_it_does_not_repeat(scripted):
    assert "did not repeat when measured again" in scripted(200)
    text = scripted(200)
    assert text.startswith("### 🔴") and "100% slower" in text and "does not repeat on demand" in text
    for _ in range(2):
        assert "🔴 +100%" in scripted(200)
    first, second = incidents()
    assert first["closed_because"] == "refuted"
    assert (second["state"], second["cause"], second["culprit"]) == ("open", None, None)
    tracker("check", code=1)
    scripted(100)
    assert incidents()[1]["state"] == "recovered"


def test_refuted_spikes_that_lie_far_apart_open_nothing_and_enter_no_baseline(scripted):
    for figure in (200, 102, 102, 102, 200):
        scripted(figure)
    assert {each["closed_because"] for each in incidents() if each["changes"][0]["after"] == 200} == {
        "refuted"
    }
    # The median of three points at 100 and three at 102. With the spikes it would be 102.
    assert "| 0.0% |" in scripted(101) and mark() == "🟢"


SERVER = """
import http.server, sys, engine
seen = set()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"took {engine.WARM if seen else engine.COLD}".encode())
        seen.add(self.path)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
LOAD = """
import socket, sys
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
connection.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
print(connection.makefile().read())
"""


def serving(suite):
    files = {"serve.py": SERVER, "load.py": LOAD, "engine.py": "COLD, WARM = 100, 10"}
    server = 'server: {command: ["{python}", serve.py, "{port}"]}\n'
    return Team(files, ["{python}", "load.py", "{port}"], suite=server + suite)


@pytest.mark.parametrize(
    ("engine", "metric"), [("COLD, WARM = 100, 20", "latency"), slow("COLD, WARM = 200, 10", "latency_first")]
)
def test_a_server_is_as_warm_in_a_search_as_in_the_night(engine, metric):
    team = serving("trials: 3")
    team.quiet_nights()
    culprit = team.commit(files={"engine.py": engine})
    team.night()
    incident = only_incident()
    assert incident["culprit"] == culprit and [each["metric"] for each in incident["changes"]] == [metric]


def test_a_case_that_is_measured_alone_finds_the_server_as_the_earlier_cases_leave_it():
    team = serving("matrix: {users: [1, 2]}")
    suite = team.path / "suite.yaml"
    base = team.commit(files={"suite.yaml": suite.read_text().replace("case: net\n", "")})
    team.night("--only", "net_2")
    assert values("latency") == {"net_2": 10}
    head = team.commit(files={"engine.py": "COLD, WARM = 100, 20"})
    rows = json.loads(tracker("compare", base, head, "--measure", "--only", "net_2", "--format", "json").out)
    assert [(row["case"], row["verdict"]) for row in rows] == [("net_2", "slower")]


def test_trials_that_match_neither_night_do_not_blame_the_machine(scripted):
    assert "far from that of either night" in scripted(150, afterwards=900)
    assert only_incident()["cause"] is None


def test_a_backfill_runs_each_commits_own_training_script():
    team = Team({"train.py": "print('took 100')"})
    first = team.git("rev-parse", "HEAD")
    culprit = team.slow_down({"train.py": "print('took 150')"})
    assert culprit[:7] in tracker("backfill", "--from", first, "--points", "2").out
    assert [row["value"] for row in exported()] == [100, 150]
