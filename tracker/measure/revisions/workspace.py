"""The folders, Python and environment in which one revision is built and measured."""

import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tracker.domain.plans import Command
from tracker.domain.results import BuildFailure
from tracker.measure.process import child
from tracker.text import placeholders


@dataclass(frozen=True)
class Workspace:
    cache: Path
    checkout: Path | None
    python: str
    env: Mapping[str, str]

    @classmethod
    def of(
        cls,
        cache: Path,
        checkout: Path | None,
        python: str | None,
        env: Mapping[str, str],
        pass_env: list[str],
    ) -> "Workspace":
        places = {"cache": str(cache), "checkout": str(checkout or Path.cwd())}
        extra = {name: placeholders.fill(value, places) for name, value in env.items()}
        python = placeholders.fill(python, places) if python else sys.executable
        return cls(cache, checkout, python, child.child_environment(pass_env) | extra)

    def run(self, command: Command, log: Path, timeout_s: float) -> BuildFailure | None:
        """Run a set-up or build command."""
        folder = self.checkout or Path.cwd()
        values = {
            "python": self.python,
            "host_python": sys.executable,
            "cache": str(self.cache),
            "checkout": str(folder),
        }
        if isinstance(command, str):
            quoted = {name: shlex.quote(value) for name, value in values.items()}
            words = ["sh", "-ec", placeholders.fill(command, quoted)]
        else:
            words = [placeholders.fill(word, values) for word in command]
        log.unlink(missing_ok=True)
        ended = child.run(words, cwd=folder, env=self.env, log=log, timeout_s=timeout_s)
        if ended.ok:
            return None
        output = child.tail(log)
        return BuildFailure(child.explain(ended, output, timeout_s), output)

    def packages_stamp(self) -> list[int]:
        """Changes when something is installed into `python`'s environment."""
        prefix = Path(shutil.which(self.python, path=self.env.get("PATH")) or self.python).parent.parent
        return [folder.stat().st_mtime_ns for folder in sorted(prefix.glob("lib*/python*/*-packages"))]
