"""A git repository in which a benchmark plants its changes."""

import shutil
import subprocess
from pathlib import Path

from tracker import bundled
from tracker.measure.launchers.local import Local

HAS_GPU = bool(Local().machine.gpus)


class PlantedRepository:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    @classmethod
    def of_wide_and_deep(cls, path: Path, suite: str) -> "PlantedRepository":
        """It has its own copy of the built-in workload, and settings that name the suite."""
        repository = cls(path)
        shutil.copy(bundled.SUITES / "workloads" / "wdl.py", path)
        shutil.copytree(bundled.SUITES / "workloads" / "training", path / "training")
        (path / "suite.yaml").write_text(suite)
        (path / "tracker.yaml").write_text("{repo: ., suites: suite.yaml}")
        return repository

    def git(self, *words: str) -> str:
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        return subprocess.check_output(["git", *who, *words], cwd=self.path, text=True).strip()

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        assert text.count(old) == 1, old
        (self.path / name).write_text(text.replace(old, new))

    def commit(self, subject: str) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")
