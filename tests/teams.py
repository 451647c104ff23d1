"""A team's own repository, whose one case is a command that prints its time."""

import json
import os
import venv
from pathlib import Path

from helpers import Repo, tracker, write
from histories import incidents

SUITE = """
name: net
case: net
command: COMMAND
metrics: {latency: {pattern: 'took ([0-9.]+)'}}
"""


class Team(Repo):
    def __init__(self, files, command=("{python}", "train.py"), suite="", **settings):
        """A setting that is None is left out."""
        super().__init__("repo")
        venv.create("env", symlinks=True)
        self.python, self.day = Path.cwd() / "env/bin/python", 0
        self.site = next(Path.cwd().glob("env/lib/*/site-packages"))
        own = {"repo": "repo", "suites": "repo/suite.yaml", "python": str(self.python)} | settings
        write("tracker.yaml", json.dumps({key: value for key, value in own.items() if value is not None}))
        suite = SUITE.replace("COMMAND", json.dumps(list(command))) + suite
        self.commit(files={"suite.yaml": suite, **files})

    def night(self, *flags, **options):
        self.day += 1
        return tracker("nightly", "--date", f"2026-03-{self.day:02}", *flags, **options).out

    def quiet_nights(self, *flags):
        for _ in range(3):
            self.commit()
            self.night(*flags)

    def slow_down(self, files):
        """Returns the culprit, which lies between two innocent commits."""
        self.commit()
        culprit = self.commit("Slow it down", files)
        self.commit()
        return culprit

    def install(self, name, files, source=None, is_editable=False):
        """Leave in the Python under test what pip does."""
        about = f"{name}-1.0.dist-info"
        files = {**files, f"{about}/METADATA": f"Name: {name}\nVersion: 1.0\n", f"{about}/INSTALLER": "pip"}
        if source:
            origin = {"url": Path(source).resolve().as_uri(), "dir_info": {"editable": is_editable}}
            files[f"{about}/direct_url.json"] = json.dumps(origin)
        for path, text in {**files, f"{about}/RECORD": "".join(f"{each},,\n" for each in files)}.items():
            write(self.site / path, text)

    def checkouts(self):
        folder = Path(os.environ["XDG_CACHE_HOME"], "tracker", "checkouts")
        return [path for path in folder.iterdir() if path.is_dir() and not path.suffix]


def only_incident():
    [found] = incidents()
    return found
