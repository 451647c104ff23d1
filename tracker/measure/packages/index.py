"""Ask pip what its index has, and fetch from it. Nothing is installed into the user's environment."""

import importlib.metadata
import json
import re
import shlex
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from tracker.domain import reasons
from tracker.domain.plans import Command
from tracker.measure.process import child
from tracker.measure.revisions.base import Unavailable
from tracker.measure.revisions.workspace import Workspace
from tracker.text import placeholders

_INDEX_OPTION = re.compile(
    r"""\s(--index-url|--extra-index-url|--find-links|--trusted-host|-i|-f)[\s=]+("[^"]*"|'[^']*'|\S+)"""
    r"|\s(--no-index)\b"
)


def options_in(commands: Iterable[Command | None]) -> list[str]:
    """Where the user's own calls of pip look for packages. An option that the shell fills in is left out."""
    scripts = (each if isinstance(each, str) else shlex.join(each) for each in commands if each)
    parts = (part for script in scripts for part in re.split(r"[\n;&|]", script.replace("\\\n", " ")))
    found = []
    for call in (part for part in parts if re.search(r"\bpip3?\b.* install ", part)):
        for option, value, flag in _INDEX_OPTION.findall(call):
            if "$" not in value:
                found += [flag] if flag else [option, value.strip("\"'")]
    return found


def parsed(version: str | None) -> Version | None:
    """It is None for a version that no index has, such as one from git."""
    try:
        return Version(version or "")
    except InvalidVersion:
        return None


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
    has_pip: bool
    options: Sequence[str]
    timeout_s: float

    def versions(self, name: str) -> list[str]:
        """Oldest first, with the pre-releases."""
        listed = re.search(r"^Available versions: (.*)", self._pip("index", "versions", "--pre", name), re.M)
        return sorted(filter(parsed, listed[1].split(", ")), key=Version) if listed else []

    def fetch(self, name: str, version: str, folder: Path) -> None:
        self._pip(
            "install", "--quiet", "--no-deps", "--no-compile", "--target", str(folder), _pin(name, version)
        )

    def resolve(self, wanted: dict[str, str]) -> dict[str, str]:
        """All that installing these versions would change."""
        with tempfile.NamedTemporaryFile(prefix="tracker-") as report:
            pins = (_pin(name, version) for name, version in wanted.items())
            self._pip("install", "--quiet", "--dry-run", "--report", report.name, *pins)
            entries = [each["metadata"] for each in json.loads(Path(report.name).read_bytes())["install"]]
        return {canonicalize_name(each["name"]): each["version"] for each in entries}

    def _pip(self, *words: str) -> str:
        workspace = self.workspace
        folder = workspace.checkout or Path.cwd()
        places = {"cache": str(workspace.cache), "checkout": str(folder)}
        pip = [workspace.python, "-m", "pip"]
        if not self.has_pip:
            pip = [sys.executable, "-m", "pip", "--python", workspace.python]
        options = [placeholders.fill(option, places) for option in self.options]
        command = [*pip, "--disable-pip-version-check", "--no-input", *words, *options]
        with tempfile.NamedTemporaryFile(prefix="tracker-") as file:
            log = Path(file.name)
            ended = child.run(command, cwd=folder, env=workspace.env, log=log, timeout_s=self.timeout_s)
            output = child.tail(log, size=1 << 20)
        if not ended.ok:
            why = re.sub(r"://[^/@\s]+@", "://", child.explain(ended, output, self.timeout_s))
            raise Unavailable(reasons.say("pip_failed", text=why))
        return output


def _pin(name: str, version: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or parsed(version) is None:
        raise Unavailable(reasons.say("not_in_index", text=f"{name} {version}"))
    return f"{name}=={version}"
