"""How this folder was made. In an empty folder, with the tracker and tests of 1962942 on the path:

PYTHONPATH=OLD:OLD/tests python make.py OUTPUT_FOLDER
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from fake_github import FakeGitHub
from helpers import Repo, light_suite, tracker, write

# A file `spike` beside the repository doubles one trial of the case `refuted`.
MEASURED = """
level = float(open(params["k"]).read())
assert level, "it broke"
if params["k"] == "refuted" and os.path.exists(os.environ["SPIKE"]):
    os.remove(os.environ["SPIKE"])
    level *= 2
report("latency", level)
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
CASES = ["steady", "accepted", "dismissed", "fixed", "failing", "refuted", "open", "faster", "retired"]
CHANGES = {
    4: {"accepted": "13"},
    5: {"fixed": "15"},
    6: {"dismissed": "12"},
    7: {"fixed": "10", "dismissed": "10"},
    8: {"failing": "0"},
    10: {"open": "12"},
    11: {"faster": "7"},
}


def incident_of(case):
    listed = json.loads(tracker("incidents", "--format", "json").out)
    return next(each["id"] for each in listed if each["changes"][0]["case"] == case)


def main(output):
    hub = FakeGitHub()
    hub.permissions["lead"] = "write"
    os.environ.update(GITHUB_API_URL=hub.url, GITHUB_REPOSITORY="team/models", GITHUB_TOKEN="notARealToken")
    os.environ.update(TRACKER_CACHE=str(Path("cache").resolve()), TRACKER_LOCK=str(Path("lock").resolve()))
    write("tracker.yaml", SETTINGS + f"env: {{SPIKE: {Path('spike').resolve()}}}")
    repo = Repo("project")
    light_suite(MEASURED, f"matrix: {{k: {CASES}}}", folder="project")
    repo.commit("Add the benchmarks", dict.fromkeys(CASES, "10"))
    for night in range(1, 14):
        for number in range(3):
            repo.commit(f"Change {night}.{number}", CHANGES.get(night) if number == 1 else None)
        if night == 9:
            write("spike", "")
        tracker("nightly", "--date", f"2026-03-{night:02}", "--post")
        if night == 5:
            command = f"/tracker accept {incident_of('toy_accepted')} The larger cache is meant"
            hub.add_comment(1, command, login="lead")
            tracker("respond")
        if night == 6:
            tracker("dismiss", incident_of("toy_dismissed"), "--note", "It is being reverted", "--by", "lead")
    tracker("exclude", "--date", "2026-03-02", "--only", "toy_steady", "--note", "A fan", "--by", "lead")
    tracker("retire", "toy_retired", "--note", "No longer used", "--by", "lead")
    tracker("publish")

    def keep(name, text):
        """Without this machine's folder and port."""
        text = text.replace(hub.url, "http://hub.invalid").replace(str(Path.cwd()), "/home/team")
        write(output / name, text.rstrip("\n") + "\n")

    keep("incidents.json", tracker("incidents", "--format", "json").out)
    keep("export.csv", tracker("export").out)
    with closing(sqlite3.connect("tracker.db")) as connection:
        keep("tracker.sql", "\n".join(connection.iterdump()))
    posted = {"issues": hub.issues, "comments": hub.comments}
    keep("posted.json", json.dumps(posted, indent=1, ensure_ascii=False))
    keep("tracker.yaml", SETTINGS)
    repo.git("bundle", "create", str(output / "project.bundle"), "main", "HEAD")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
