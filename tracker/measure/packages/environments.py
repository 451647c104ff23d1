"""Copy the Python under test, with other versions of some packages.

A copy is a virtual environment whose files are symbolic links, so it takes seconds and no space. Putting
a package first on the path would be simpler, but could remove none, and torch finds NVIDIA's libraries by
their place beside it.
"""

import contextlib
import importlib.metadata
import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.domain import packages, reasons
from tracker.domain.packages import Swaps
from tracker.measure import software
from tracker.measure.packages.index import Index, parsed
from tracker.measure.packages.sources import Sources
from tracker.measure.revisions.base import Unavailable
from tracker.measure.revisions.copies import MOST_WATCHED
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.software import Software
from tracker.text.sanitise import file_name

ABANDONED_AFTER_S = 7 * 86400
MARK = "made-by-tracker"


@dataclass
class Environments:
    home: Path
    sources: Sources
    timeout_s: float
    _folder: Path | None = None
    _installed: dict[str, Software] = field(default_factory=dict)

    def installed(self, workspace: Workspace) -> Software:
        if workspace.python not in self._installed:
            self._installed[workspace.python] = _probe(workspace)
        return self._installed[workspace.python]

    def index(self, workspace: Workspace) -> Index:
        return Index(workspace, self.installed(workspace).packages, self.sources, self.timeout_s)

    def fetch(self, workspace: Workspace, name: str, version: str) -> Path:
        """A folder that holds this version and nothing else. Raises Unavailable."""
        folder = self._own_folder() / file_name(f"{name}-{version}")
        if not folder.is_dir():
            partial = Path(tempfile.mkdtemp(dir=self._own_folder()))
            self.index(workspace).fetch(name, version, partial)
            shutil.rmtree(partial / "bin", ignore_errors=True)
            partial.rename(folder)
        return folder

    def make(self, workspace: Workspace, swaps: Swaps) -> Workspace:
        """Raises Unavailable, also if the copy turns out to have other packages than were asked for."""
        base = _probe(workspace)
        fetched = {name: self.fetch(workspace, name, version) for name, version in swaps.items() if version}
        folder = Path(tempfile.mkdtemp(prefix="python-", dir=self._own_folder()))
        venv = ("{python}", "-m", "venv", "--without-pip", str(folder).replace("{", "{{").replace("}", "}}"))
        if failure := workspace.run(venv, folder.with_suffix(".log"), self.timeout_s):
            raise Unavailable(failure.reason)
        target = next(folder.glob("lib/*/site-packages"))
        folders = {name: each.folder for name, each in base.installed.items()}
        replaced = {path for name in swaps if name in folders for path in _files(folders[name], name)}
        for source in (*fetched.values(), *base.site_folders):
            _link(source, target, replaced)
        _wrap_scripts(
            Path(shutil.which(workspace.python, path=workspace.env.get("PATH")) or ""), folder / "bin"
        )
        # A package that came from elsewhere on the path would still be found before the copy's.
        elsewhere = [
            str(path)
            for name, path in fetched.items()
            if name in folders and folders[name] not in base.site_folders
        ]
        env = _with_first(_with_first(workspace.env, "PYTHONPATH", elsewhere), "PATH", [str(folder / "bin")])
        modules = sorted(
            (Path(each) for each in replaced if each.endswith(".py")), key=lambda p: len(p.parts)
        )
        redirects = replace(
            workspace.redirects,
            forbidden=(*workspace.redirects.forbidden, *modules[:MOST_WATCHED]),
            usual_packages=base.site_folders,
            swapped_packages=target,
        )
        copy = replace(workspace, python=str(folder / "bin" / "python"), env=env, redirects=redirects)
        found = self.installed(copy).packages
        for change in packages.changes(packages.swapped(base.packages, swaps), found):
            if parsed(change.before) is None or parsed(change.before) != parsed(change.after):
                raise Unavailable(reasons.say("not_swapped", text=change.name))
        return copy

    def clear(self) -> None:
        """pip's own cache keeps the downloads."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._installed = None, {}

    def _own_folder(self) -> Path:
        if self._folder is None:
            self.home.mkdir(parents=True, exist_ok=True)
            for mark in self.home.glob(f"*/{MARK}"):  # A tracker that was killed has left its folder.
                if mark.parent.stat().st_mtime < time.time() - ABANDONED_AFTER_S:
                    shutil.rmtree(mark.parent, ignore_errors=True)
            self._folder = Path(tempfile.mkdtemp(dir=self.home))
            (self._folder / MARK).touch()
        return self._folder


def _probe(workspace: Workspace) -> Software:
    found = software.probe(workspace.python, workspace.env, checkout=workspace.checkout)
    if found.error:
        raise Unavailable(found.error)
    return found


def _files(folder: Path, name: str) -> list[str]:
    for distribution in importlib.metadata.distributions(name=name, path=[str(folder)]):
        if distribution.read_text("RECORD"):
            return [str(folder / file) for file in distribution.files or ()]
    raise Unavailable(reasons.say("not_swapped", text=name))  # as when the system's own tools installed it


def _link(source: Path, target: Path, left_out: Collection[str]) -> None:
    """Link each file that the target lacks. Bytecode follows its source, so that nothing is compiled anew."""
    linked = set()
    for parent, folders, files in os.walk(source):
        here, there = Path(parent), target / Path(parent).relative_to(source)
        if not there.resolve().is_relative_to(target.resolve()):
            continue  # It lies in a folder that is a link, and so is the user's own.
        for name in [*files, *(name for name in folders if (here / name).is_symlink())]:
            is_bytecode = here.name == "__pycache__"
            if is_bytecode and here.parent / f"{name.partition('.')[0]}.py" not in linked:
                continue
            if str(here / name) not in left_out and not os.path.lexists(there / name):
                there.mkdir(parents=True, exist_ok=True)
                (there / name).symlink_to(here / name)
                linked.add(here / name)


def _wrap_scripts(python: Path, folder: Path) -> None:
    """A script such as `pytest` names its Python in its first line, so it would never see the copy."""
    for script in python.parent.iterdir():
        with contextlib.suppress(OSError), script.open("rb") as file:
            if re.match(rb"#!.*python", file.readline(500)) and not (folder / script.name).exists():
                command = shlex.join([str(folder / "python"), str(script)])
                (folder / script.name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
                (folder / script.name).chmod(0o755)


def _with_first(env: Mapping[str, str], name: str, folders: Sequence[str]) -> Mapping[str, str]:
    return {**env, name: os.pathsep.join(filter(None, [*folders, env.get(name)]))} if folders else env
