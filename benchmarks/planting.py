"""A repository into which a benchmark plants its commits, and the nights that measure them."""

import json
import os
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Any

PLANTED = Path(__file__).resolve().with_name("planted")


def edited(text: str, old: str, new: str) -> str:
    assert text.count(old) == 1, old
    return text.replace(old, new)


class Planting:
    """It has a lock of its own, so several can share the machine. That does no harm to a loss."""

    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        self.folder, self.repo, self.night = folder, folder / "project", date(2026, 1, 1)
        self.repo.mkdir(parents=True)
        own = {"repo": "project", "suites": "project/suite.yaml", "db": "tracker.db", "cache": "cache"}
        (folder / "tracker.yaml").write_text(json.dumps(own | {"shared_gpu": True, "busy_wait_s": 0}))
        self._git("init", "-q", "-b", "main")
        self.commit("Begin", files)

    def commit(self, subject: str = "Edit the notes", files: dict[str, str] | None = None) -> str:
        for name, text in (files or {}).items():
            (self.repo / name).write_text(text)
        self._git("add", "-A")
        self._git("commit", "-q", "--allow-empty", "-m", subject)
        return self._git("rev-parse", "HEAD")

    def measure(self) -> tuple[str, str]:
        """The next night's report, and what it said of its progress."""
        self.night += timedelta(1)
        done = self._tracker("nightly", "--date", str(self.night))
        return done.stdout, done.stderr

    def incidents(self) -> list[dict[str, Any]]:
        return list(json.loads(self._tracker("incidents", "--format", "json").stdout))

    def _tracker(self, *words: str) -> subprocess.CompletedProcess[str]:
        env = os.environ | {"TRACKER_LOCK": str(self.folder / "lock")}
        command = [sys.executable, "-m", "tracker", *words]
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done

    def _git(self, *words: str) -> str:
        command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *words]
        return subprocess.run(
            command, cwd=self.repo, check=True, capture_output=True, text=True
        ).stdout.strip()
