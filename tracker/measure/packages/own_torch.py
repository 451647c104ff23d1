"""The environment with torch that the tracker makes in its cache, for a machine that has none."""

import hashlib
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.measure import locks, software
from tracker.measure.packages.pythons import OLDEST_TORCH, has_torch
from tracker.measure.process import child
from tracker.measure.software import Software

# The extra `models` is these two.
TORCH = f"torch>={OLDEST_TORCH}"
DECODER = "torchcodec>=0.16; sys_platform == 'linux' and platform_machine in 'x86_64 aarch64'"
OTHERS = ("numpy", "pillow", "pip")
MODULES = frozenset({"torch", "triton", "torchcodec", "numpy", "PIL"})  # that they bring


@dataclass(frozen=True)
class OwnTorch:
    """It is made once for each choice of torch, and never upgraded, so that the baselines hold."""

    cache: Path
    wanted: str | None = None  # what pip is asked for
    index: str | None = None

    @property
    def folder(self) -> Path:
        choice = f"{self.wanted or ''} {self.index or ''}"
        return self.cache / "pythons" / hashlib.sha256(choice.encode()).hexdigest()[:12]

    @property
    def python(self) -> str:
        return str(self.folder / "bin" / "python")

    @property
    def is_made(self) -> bool:
        """An upgrade of the system's Python leaves an environment without its packages."""
        return self._mark.exists() and has_torch(self.python)

    @property
    def what(self) -> str:
        return f"{self.wanted or 'torch'} into {self.folder}"

    def make(self, env: Mapping[str, str], timeout_s: float, progress: Progress) -> None:
        """One that is there is kept. One that was left unfinished is made anew."""
        with locks.held(self.folder.with_suffix(".lock"), "installing torch", progress):
            if self.is_made:
                return
            log = self.folder.with_suffix(".log")
            progress.note(f"Installing {self.what}, once. It may take some GB and minutes (log: {log}).")
            log.unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)
            for command in self._commands():
                ended = child.run(command, cwd=self.folder.parent, env=env, log=log, timeout_s=timeout_s)
                if not ended.ok:
                    raise self._failure(str(child.explain(ended, child.tail(log), timeout_s)), log)
            if not has_torch(self.python):
                raise self._failure("what was installed holds no torch", log)
            self._mark.touch()

    def expected(self, plans: Sequence[CasePlan]) -> Software:
        """What it will have, for a command that must install nothing."""
        found = software.probe(sys.executable, child.child_environment())
        return replace(found, modules=MODULES & software.modules_of(plans))

    def _commands(self) -> list[list[str]]:
        """The tracker's own pip installs, since that of an older system cannot read PyTorch's index."""
        pip = [sys.executable, "-m", "pip", "--python", self.python, "install", "--no-input"]
        torch = self.wanted.split() if self.wanted else [TORCH]
        commands = [[sys.executable, "-m", "venv", "--without-pip", str(self.folder)]]
        if self.index:
            commands.append([*pip, "--index-url", self.index, *torch])
        # Naming torch again keeps the others from replacing it.
        return [*commands, [*pip, *torch, DECODER, *OTHERS]]

    def _failure(self, why: str, log: Path) -> TrackerError:
        shutil.rmtree(self.folder, ignore_errors=True)
        return TrackerError(
            f"torch could not be installed: {why} (log: {log}). Check the settings `torch` and "
            "`torch_index`, and this machine's access to the index. Or set `python` to one that has torch."
        )

    @property
    def _mark(self) -> Path:
        return self.folder / "made-by-tracker"
