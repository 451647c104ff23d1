"""The folders, Python and environment in which one revision is built and measured."""

import hashlib
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tracker import placeholders
from tracker.domain.plans import Command
from tracker.domain.results import BuildFailure
from tracker.measure import process
from tracker.measure.git import Repository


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
        return cls(cache, checkout, python, process.child_environment(pass_env) | extra)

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
        ended = process.run(words, cwd=folder, env=self.env, log=log, timeout_s=timeout_s)
        if ended.ok:
            return None
        output = process.tail(log)
        return BuildFailure(process.explain(ended, output, timeout_s), output)


class Checkout:
    """A commit's own folder.

    Only the latest build counts as done: a build may install into an environment that all revisions
    share, and the next one overwrites it.
    """

    def __init__(self, cache: Path, repository: Repository, sha: str, recipe: object) -> None:
        self.repository, self.sha = repository, sha
        self.path = cache / "checkouts" / sha[:12]
        self._stamp = self.path.parent / "built"
        self._key = hashlib.sha256(repr((sha, recipe)).encode()).hexdigest()

    @property
    def is_built(self) -> bool:
        return self.path.is_dir() and self._stamp.exists() and self._stamp.read_text() == self._key

    def refresh(self) -> None:
        self._stamp.unlink(missing_ok=True)
        shutil.rmtree(self.path.parent, ignore_errors=True)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.repository.check_out(self.sha, self.path)

    def mark_built(self) -> None:
        self._stamp.write_text(self._key)
