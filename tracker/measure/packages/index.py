"""Ask pip what its index has, and fetch from it. Nothing is installed into the user's environment."""

import contextlib
import importlib.metadata
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from tracker.domain import reasons
from tracker.domain.packages import Packages
from tracker.measure.packages.sources import Sources
from tracker.measure.process import child
from tracker.measure.revisions.base import Unavailable
from tracker.measure.revisions.workspace import Workspace
from tracker.text import placeholders

TORCH_INDEXES = "https://download.pytorch.org/whl"
OLDEST_PIP = Version(
    "23.2"
)  # Earlier ones refuse packages in an index that serves metadata, as PyTorch's does.


def parsed(version: str | None) -> Version | None:
    """It is None for a version that no index has, such as one from git."""
    try:
        return Version(version or "")
    except InvalidVersion:
        return None


def as_listed(versions: Sequence[str], version: Version) -> Version | None:
    """PyPI lists as 2.11.0 the wheel that calls itself 2.11.0+cu130. So no label matches any label."""
    alike = [
        each
        for each in map(Version, versions)
        if each.public == version.public
        and (each.local == version.local or None in (each.local, version.local))
    ]
    return version if version in alike else max(alike, default=None)


def between(versions: Sequence[str], first: str | None, last: str | None) -> list[str]:
    """Those that lie between two others, in order from the first to the last.

    They are built as the last is, such as for the same CUDA. Pre-releases count only if an end is one.
    """
    start, end = parsed(first), parsed(last)
    if start is None or end is None:
        return []
    with_pre_releases = start.is_prerelease or end.is_prerelease
    found = (
        text
        for text in versions
        if min(start, end) < (version := Version(text)) < max(start, end)
        and version.local == end.local
        and (with_pre_releases or not version.is_prerelease)
    )
    return sorted(found, key=Version, reverse=start > end)


def requirements(folder: Path, name: str) -> list[Requirement]:
    """What the package in this folder needs, apart from its extras."""
    found = []
    for distribution in importlib.metadata.distributions(name=name, path=[str(folder)]):
        for line in distribution.requires or ():
            try:
                found.append(Requirement(line))
            except InvalidRequirement:
                continue
    return [each for each in found if each.marker is None or each.marker.evaluate({"extra": ""})]


@dataclass(frozen=True)
class Index:
    """As the Python of one workspace sees it."""

    workspace: Workspace
    installed: Packages
    sources: Sources
    timeout_s: float

    def versions(self, name: str) -> list[str]:
        """Oldest first, with the pre-releases."""
        return self._versions(name, self._options_for(name))

    def fetch(self, name: str, version: str, folder: Path) -> None:
        words = ("--quiet", "--no-deps", "--no-compile", "--target", str(folder), _pin(name, version))
        self._pip(self._options_for(name), "install", *words)

    def resolve(self, wanted: dict[str, str]) -> dict[str, str]:
        """All that installing these versions would change. It asks every index, so it builds nothing."""
        first = (word for url in self.sources.first for word in ("--extra-index-url", url))
        options = ("--only-binary", ":all:", *self._options(), *first)
        with tempfile.NamedTemporaryFile(prefix="tracker-") as report:
            pins = (_pin(name, version) for name, version in wanted.items())
            self._pip(options, "install", "--quiet", "--dry-run", "--report", report.name, *pins)
            entries = [each["metadata"] for each in json.loads(Path(report.name).read_bytes())["install"]]
        return {canonicalize_name(each["name"]): each["version"] for each in entries}

    def _versions(self, name: str, options: Sequence[str]) -> list[str]:
        output = self._pip(options, "index", "versions", "--pre", name)
        listed = re.search(r"^Available versions: (.*)", output, re.M)
        return sorted(filter(parsed, listed[1].split(", ")), key=Version) if listed else []

    def _options(self) -> list[str]:
        """The label of the installed torch tells which index uv's `auto` chose."""
        backend: str | None = self.sources.torch_backend
        if backend == "auto":
            backend = torch.local if (torch := parsed(self.installed.get("torch"))) else None
        return [
            *self.sources.options,
            *(["--extra-index-url", f"{TORCH_INDEXES}/{backend}"] if backend else []),
        ]

    def _options_for(self, name: str) -> list[str]:
        for url in self.sources.first:
            options = [*self._options(), "--index-url", url]  # Of two, pip takes the last.
            with contextlib.suppress(Unavailable):
                if self._versions(name, options):
                    return options
        return self._options()

    def _pip(self, options: Sequence[str], *words: str) -> str:
        workspace = self.workspace
        folder = workspace.checkout or Path.cwd()
        places = {"cache": str(workspace.cache), "checkout": str(folder)}
        pip = [workspace.python, "-m", "pip"]
        if (own := parsed(self.installed.get("pip"))) is None or own < OLDEST_PIP:
            pip = [sys.executable, "-m", "pip", "--python", workspace.python]
        options = [placeholders.fill(option, places) for option in options]
        command = [*pip, "--disable-pip-version-check", "--no-input", *words, *options]
        with tempfile.NamedTemporaryFile(prefix="tracker-") as file:
            log = Path(file.name)
            ended = child.run(command, cwd=folder, env=workspace.env, log=log, timeout_s=self.timeout_s)
            output = child.tail(log, size=1 << 20)
        if not ended.ok:
            why = re.sub(r"://[^/@\s]+@", "://", str(child.explain(ended, output, self.timeout_s)))
            raise Unavailable(reasons.say("pip_failed", text=why))
        return output


def _pin(name: str, version: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or parsed(version) is None:
        raise Unavailable(reasons.say("not_in_index", text=f"{name} {version}"))
    return f"{name}=={version}"
