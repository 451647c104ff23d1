"""The Pythons that may be under test where none is named: the tracker's own, and the shell's."""

import importlib.metadata
import importlib.util
import os
import shutil
import sys
from pathlib import Path

from tracker.measure import software
from tracker.measure.packages.index import parsed
from tracker.measure.process import child

OLDEST_TORCH = "2.11"  # that the built-in suites run on


def is_a_tool() -> bool:
    """Whether pipx or uv keeps the tracker in an environment of its own, which has nothing of the user's."""
    prefix = Path(sys.prefix)
    is_run_by_uvx = prefix.parent.name.startswith("archive-v")
    return is_run_by_uvx or any(
        (prefix / name).exists() for name in ("pipx_metadata.json", "uv-receipt.toml")
    )


def in_shell(*names: str) -> str | None:
    """The program that the user's shell would start. uvx puts the tool's own folder first on the PATH."""
    folders = os.get_exec_path()
    if is_a_tool():
        folders = [folder for folder in folders if Path(folder) != Path(sys.prefix, "bin")]
    found = (shutil.which(name, path=os.pathsep.join(folders)) for name in names or ("python", "python3"))
    return next((str(Path(path).absolute()) for path in found if path), None)


def own_has_torch(for_built_in_suites: bool = False) -> bool:
    """It starts no process, so a tracker that is installed beside torch loses no time."""
    if importlib.util.find_spec("torch") is None:
        return False
    versions = (each.version for each in importlib.metadata.distributions(name="torch"))
    return not for_built_in_suites or _is_new_enough(next(versions, OLDEST_TORCH))


def has_torch(python: str, for_built_in_suites: bool = False) -> bool:
    found = software.probe(python, child.child_environment())
    version = found.versions.get("torch")
    if version and for_built_in_suites:
        return _is_new_enough(version) and {"numpy", "pillow"} <= found.packages.keys()
    return version is not None


def _is_new_enough(torch: str) -> bool:
    version = parsed(torch)
    return version is None or version.release >= tuple(map(int, OLDEST_TORCH.split(".")))
