"""Remember a checkout as it was built, and put it back that way, whatever a trial has left in it.

Files are told by their size and time, so a large checkout costs no more than a small one with as many
files. Git restores the files that it has. Each of the others has a spare copy.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracker.measure.revisions.git import Repository

State = list[int]  # a file's mode, size and time of change; a folder has only its mode


@dataclass
class Snapshot:
    checkout: Path
    spares: Path
    record: Path
    repository: Repository  # the user's
    sha: str

    def take(self) -> int:
        """Returns the bytes that the checkout and its spare copies hold."""
        states = dict(_walk(self.checkout))
        in_git = Repository(self.checkout).unchanged_files(self.sha)
        own = {name: each for name, each in states.items() if name not in in_git}
        self.spares.mkdir(exist_ok=True)
        for name in _clear(self.spares, own, []):
            _copy(self.checkout / name, self.spares / name, own[name])
        self.record.write_text(json.dumps(states))
        self.__dict__.pop("_states", None)
        return sum(each[1] for each in (*states.values(), *own.values()) if len(each) > 1)

    def restore(self) -> list[str]:
        """Returns the files that were new."""
        from_git: list[str] = []
        new: list[str] = []
        for name in _clear(self.checkout, self._states, new):
            if os.path.lexists(self.spares / name):
                _copy(self.spares / name, self.checkout / name, self._states[name])
            else:
                from_git.append(name)
        if from_git:
            Repository(self.checkout).restore(self.sha, from_git)
            self.repository.fetch_lfs_files(self.checkout)
            for name in from_git:
                _set_state(self.checkout / name, self._states[name])
        return new

    @cached_property
    def _states(self) -> dict[str, State]:
        return dict(json.loads(self.record.read_bytes()))


def remove(path: Path) -> None:
    """It follows no link, and also removes what a program has made read-only."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    for _ in _walk(path, ignored=""):  # Walking opens each folder up.
        pass
    shutil.rmtree(path)


def _walk(root: Path, ignored: str = ".git") -> Iterator[tuple[str, State]]:
    """Each folder comes before what is in it. The caller may remove it meanwhile."""
    folders = [""]
    while folders:
        folder = folders.pop()
        path = f"{root}/{folder}"
        if not os.path.isdir(path):  # noqa: PTH112 (Path objects would double the time)
            continue
        if not os.access(path, os.R_OK | os.W_OK | os.X_OK):
            Path(path).chmod(Path(path).stat().st_mode | stat.S_IRWXU)
        with os.scandir(path) as entries:
            found = [
                (each.name, each.stat(follow_symlinks=False)) for each in entries if each.name != ignored
            ]
        for name, about in found:
            if stat.S_ISDIR(about.st_mode):
                folders.append(f"{folder}{name}/")
                yield folder + name, [stat.S_IFDIR]
            else:
                yield folder + name, [about.st_mode, about.st_size, about.st_mtime_ns]


def _clear(root: Path, wanted: dict[str, State], new: list[str]) -> list[str]:
    """Remove all that is not as wanted, and add the files that were not wanted at all to `new`.

    Returns what is then lacking, with folders before their files.
    """
    kept = set()
    for name, state in _walk(root):
        if wanted.get(name) == state:
            kept.add(name)
            continue
        if name not in wanted and stat.S_ISDIR(state[0]):
            new += [f"{name}/{inner}" for inner, own in _walk(root / name) if not stat.S_ISDIR(own[0])]
        elif name not in wanted:
            new.append(name)
        remove(root / name)
    return [name for name in wanted if name not in kept]


def _copy(source: Path, target: Path, state: State) -> None:
    if stat.S_ISDIR(state[0]):
        target.mkdir()
        return
    if stat.S_ISREG(state[0]) or stat.S_ISLNK(state[0]):
        shutil.copyfile(source, target, follow_symlinks=False)
    else:
        os.mknod(target, state[0])  # a pipe or a socket
    _set_state(target, state)


def _set_state(path: Path, state: State) -> None:
    """Python's bytecode and make both go by a file's time."""
    mode, _, time_ns = state
    if not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(mode))
    os.utime(path, ns=(time_ns, time_ns), follow_symlinks=False)
