"""The folders, Python and environment in which one revision is built and measured."""

import math
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.domain.plans import Command
from tracker.domain.progress import Progress
from tracker.domain.results import BuildFailure
from tracker.measure.process import child
from tracker.text import placeholders


@dataclass(frozen=True)
class Redirects:
    """What a trial's Python must import in place of what it would find by itself."""

    # The other copies of the project, each with its counterpart in the checkout.
    copies: Mapping[Path, Path] = field(default_factory=dict)
    absent: frozenset[Path] = frozenset()  # modules that the working tree has, and the checkout lacks
    forbidden: tuple[Path, ...] = ()  # modules that a trial opens only if it runs something else
    # In a search for a package, one folder of packages takes the place of the usual ones.
    usual_packages: tuple[Path, ...] = ()
    swapped_packages: Path | None = None


@dataclass(frozen=True)
class Workspace:
    cache: Path
    checkout: Path | None
    python: str
    env: Mapping[str, str]
    redirects: Redirects = field(default_factory=Redirects)
    restore: Callable[[], None] = lambda: None  # puts the checkout back as it was built
    holds_only_suites: bool = False  # The checkout is of the suites' repository, and the revision is torch's.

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


@dataclass(frozen=True)
class Recipe:
    """The settings that say how any revision is set up, built and run. Each has its setting's name."""

    cache: Path
    python: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    pass_env: Sequence[str] = ()
    setup: Command | None = None
    build: Command | None = None
    build_timeout_s: float = math.inf
    shared_build: bool | None = None
    build_cache_gb: float = 0

    def workspace(self, checkout: Path | None) -> Workspace:
        places = {"cache": str(self.cache), "checkout": str(checkout or Path.cwd())}
        extra = {name: placeholders.fill(value, places) for name, value in self.env.items()}
        python = placeholders.fill(self.python, places) if self.python else sys.executable
        return Workspace(self.cache, checkout, python, child.child_environment(self.pass_env) | extra)

    def set_up(self, workspace: Workspace, log: Path, progress: Progress) -> BuildFailure | None:
        """Run the `setup` command, if there is one. It runs in the user's folder, not in the checkout."""
        if not self.setup:
            return None
        progress.note(f"Setting up (log: {log}).")
        return replace(workspace, checkout=None).run(self.setup, log, self.build_timeout_s)
