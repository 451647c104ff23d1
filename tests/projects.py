"""A small repository whose commits set the level that its one case reports."""

import json
import venv
from pathlib import Path

from helpers import Repo, light_suite, tracker, write

# The commit's `level` times a word of `machine`, which has one for each trial; its last stays.
WORK = """
lines = open(HOME + "/machine").read().split()
open(HOME + "/machine", "w").write(" ".join(lines[1:] or lines))
open(HOME + "/trials", "a").write(".")
level = float(open("level").read()) * float(lines[0])
assert level, "it broke"
report("latency", level)
report("throughput", 1000 / level)
report("memory", 1000 * float(open("memory").read()))
"""


class Project(Repo):
    def __init__(self):
        super().__init__("project")
        venv.create(
            "bare", symlinks=True
        )  # Every build lists its packages, which is quick if there are none.
        self.python = Path.cwd() / "bare/bin/python"
        light_suite(
            WORK.replace("HOME", repr(str(Path.cwd()))),
            folder="project",
            metrics="[memory, latency, throughput]",
        )
        self.shas, self.day = [self.commit(files={"level": "10", "memory": "1"})], 0
        self.git("remote", "add", "origin", "https://git.example.invalid/team/models.git")
        self.settings()
        write("machine", "1")

    def settings(self, **more):
        own = {"repo": "project", "suites": "project/suite.yaml", "python": str(self.python)}
        write("tracker.yaml", json.dumps(own | more))

    def grow(self, count, **changes):
        """A change is `at7={"level": "12"}`."""
        for number in range(len(self.shas), len(self.shas) + count):
            self.shas.append(self.commit(f"Change {number} (#{100 + number})", changes.get(f"at{number}")))

    def night(self, *flags):
        self.day += 1
        return tracker("nightly", "--date", f"2026-03-{self.day:02}", *flags).out

    def quiet_nights(self):
        for _ in range(3):
            self.grow(1)
            self.night()

    def slow_night(self, *flags):
        """Returns the culprit. Of its two changes, only that of `level` makes it slower."""
        self.quiet_nights()
        self.grow(3, at5={"level": "15\n", "notes": "other\n"})
        self.night(*flags)
        return self.shas[5]
