"""How this folder was made. In an empty folder, with the tracker and tests of adb0d69 on the path:

PYTHONPATH=OLD:OLD/tests python make.py OUTPUT_FOLDER
"""

import json
import os
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from fake_github import FakeGitHub
from helpers import Repo, light_suite, tracker, write

MEASURED = """
level = float(open(params["k"]).read())
assert level, "it broke"
report("latency", level)
"""
# It counts its launches in the checkpoint, and waits to be paused unless the file `go` exists.
TRAINED = """
saved = os.path.join(spec["checkpoint"], "count")
count = int(open(saved).read()) + 1 if os.path.exists(saved) else 1
open(saved, "w").write(str(count))
while not os.path.exists(os.environ["GO"]):
    if os.path.exists(spec["stop"]):
        emit(type="error", status="missing", reason="paused")
        sys.exit()
    time.sleep(0.02)
report("latency", count)
"""
SETTINGS = """
repo: project
suites: [project/suite.yaml]
db: tracker.db
testbed: box
floors: {latency: {relative: 0.03}}
owners: model-team
github: {max_wait_s: 0}
"""
CHANGES = {
    5: {"accepted": "13"},
    7: {"bisected": "15"},
    9: {"failing": "0"},
    10: {"open": "12"},
    12: {"late": "14"},
}


def imported_history():
    """Many commits a night of pure noise, in which this release opens a regression."""
    draw = random.Random(6)
    rows = [
        f"2026-03-{night:02},{night:02}{commit:05},pool,noise,{draw.gauss(100, 1.5):.3f}"
        for night in range(11, 14)
        for commit in range(25)
    ]
    return write("noise.csv", "\n".join(["date,commit,testbed,case,latency_ms", *rows]))


def incident_of(case):
    listed = json.loads(tracker("incidents", "--format", "json").out)
    return next(each["id"] for each in listed if each["changes"][0]["case"] == case)


def main(output):
    hub = FakeGitHub()
    os.environ.update(GITHUB_API_URL=hub.url, GITHUB_REPOSITORY="team/models", GITHUB_TOKEN="notARealToken")
    os.environ.update(TRACKER_CACHE=str(Path("cache").resolve()), TRACKER_LOCK=str(Path("lock").resolve()))
    write("tracker.yaml", SETTINGS + f"env: {{GO: {Path('go').resolve()}}}")
    repo = Repo("project")
    names = ["steady", "accepted", "bisected", "failing", "open", "late"]
    light_suite(MEASURED, f"matrix: {{k: {names}}}", folder="project")
    light_suite(TRAINED, "long: true", folder="project/long")
    repo.commit("Add the benchmarks", dict.fromkeys(names, "10"))
    for night in range(1, 14):
        for number in range(3):
            repo.commit(f"Change {night}.{number}", CHANGES.get(night) if number == 1 else None)
        if night == 13:
            tracker("import", imported_history())
        budget = 600 if night in (7, 8) else 0
        tracker("nightly", "--date", f"2026-03-{night:02}", "--post", "--budget-s", budget)
        if night == 6:
            tracker("accept", incident_of("toy_accepted"), "--note", "The larger cache is meant")
    tracker("train", "--suite", "project/long/suite.yaml", "--budget-s", "2")
    write(output / "incidents.json", tracker("incidents", "--format", "json").out)
    write(output / "export.csv", tracker("export").out)
    # Last, so that the release has stored this acceptance and not yet applied it.
    tracker("accept", incident_of("toy_late"), "--note", "Accepted just before the upgrade")

    def keep(name, text):
        """Without this machine's folder and port."""
        write(
            output / name,
            text.replace(hub.url, "http://hub.invalid").replace(str(Path.cwd()), "/home/team") + "\n",
        )

    with closing(sqlite3.connect("tracker.db")) as connection:
        keep("tracker.sql", "\n".join(connection.iterdump()))
    keep(
        "posted.json",
        json.dumps({"issues": hub.issues, "comments": hub.comments}, indent=1, ensure_ascii=False),
    )
    keep("tracker.yaml", SETTINGS.rstrip())
    for path in Path("checkpoints").rglob("*"):
        if path.is_file():
            keep(path, path.read_text())
    repo.git("bundle", "create", str(output / "project.bundle"), "main", "HEAD")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
