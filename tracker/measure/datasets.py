"""The folder that a case trains from: the user's, or one made once and cached."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from tracker.domain.plans import DataSet
from tracker.domain.progress import Progress
from tracker.measure import locks
from tracker.measure.revisions.workspace import Workspace

MAKE_TIMEOUT_S = 3600


class DataError(Exception):
    pass


def folder_for(data: DataSet, named: Mapping[str, Path], workspace: Workspace, log: Path) -> Path:
    if data.name in named:
        return named[data.name]
    if data.make is None:
        raise DataError(f"data.{data.name} is not set")
    folder = workspace.cache / "data" / hashlib.sha256(data.make.read_bytes()).hexdigest()[:12]
    # Another project may share the cache, and be making the same data.
    with locks.held(folder.with_suffix(".lock"), "making the data", Progress()):
        if not folder.is_dir():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            if failure := workspace.run(("{python}", str(data.make), str(partial)), log, MAKE_TIMEOUT_S):
                raise DataError(failure.reason)
            partial.rename(folder)
    return folder
