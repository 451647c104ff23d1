"""A package index in a folder, with wheels that hold one small module each.

Like PyTorch's, it serves each wheel's metadata as a file of its own.
"""

import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from helpers import ROOT, write

OLD_PIP = next(Path("/usr/share/python-wheels").glob("pip-23.0*.whl"), None)
needs_old_pip = pytest.mark.skipif(OLD_PIP is None, reason="needs Debian 12's python3-pip-whl")


class Index:
    def __init__(self, monkeypatch, folder="index"):
        self.path = Path(folder).resolve()
        self.path.mkdir()
        monkeypatch.delenv("PIP_NO_INDEX", raising=False)
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
        monkeypatch.setenv("PIP_INDEX_URL", self.path.as_uri())

    def release(self, name, version, cost=0, requires=(), files=None):
        about = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
        content = {
            f"{name}/__init__.py": f"COST = {cost}\n",
            **(files or {}),
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        content[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in [*content, f"{about}/RECORD"])
        file = self.path / name.lower() / f"{name}-{version}-py3-none-any.whl"
        file.parent.mkdir(exist_ok=True)
        Path(f"{file}.metadata").write_text(content[f"{about}/METADATA"])
        with zipfile.ZipFile(file, "w") as wheel:
            for path, text in content.items():
                wheel.writestr(path, text)
        self._list(name.lower())

    def release_models(self, torch):
        """All that the tracker installs for itself, where there is no torch."""
        self.release("torch", torch, files=torch_files(torch))
        for name in ("torchcodec", "numpy", "pillow", "pip"):
            self.release(name, "1.0")

    def withdraw(self, name, version):
        (self.path / name / f"{name}-{version}-py3-none-any.whl").unlink()
        self._list(name)

    def _list(self, name):
        links = (
            f'<a href="{each.name}" data-dist-info-metadata="true" data-core-metadata="true">{each.name}</a>'
            for each in (self.path / name).glob("*.whl")
        )
        (self.path / name / "index.html").write_text("<!DOCTYPE html>" + "".join(links))


def torch_files(version):
    return {
        "torch/__init__.py": "class cuda:\n is_available = init = lambda: False\n",
        "torch/version.py": f"__version__ = '{version}'\n",
    }


def site_folders():
    return [Path(folder) for folder in sys.path if folder.endswith("site-packages")]


def packages_without_torch(folder):
    """A folder of links to the tracker and to the tests' packages, as a plain install would leave them."""
    Path(folder).mkdir()
    packages = {path.name: path for site in site_folders() for path in site.iterdir()}
    for name, path in (packages | {"tracker": ROOT / "tracker"}).items():
        if not name.startswith("torch"):
            Path(folder, name).symlink_to(path)
    return Path(folder).resolve()


def environment(folder, *packages):
    """The Python of a new virtual environment that finds its packages in these folders."""
    folder = Path(folder).absolute()
    venv.create(folder, symlinks=True)
    if packages:
        write(next(folder.glob("lib/*/site-packages")) / "dependencies.pth", "\n".join(map(str, packages)))
    return str(folder / "bin/python")


def own_environment():
    """The Python of a virtual environment that the user looks after."""
    return environment("box")


def pip(python, *words):
    command = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def with_old_pip(python):
    pip(python, "install", "--no-compile", str(OLD_PIP))
