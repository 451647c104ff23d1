"""What installing the tracker costs, and whether it leaves the environment that it measures with unchanged.

    python benchmarks/install.py PYTHON

PYTHON belongs to an environment with another torch. The tracker is installed from a wheel by pip, and from a
git address by uv and by pipx, if they are on the PATH. Each starts with an empty cache.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """
import torch

model = torch.nn.Linear(256, 256)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
while True:
    model(torch.randn(64, 256)).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
"""


def run(*command: object, cwd: Path, env: dict[str, str] | None = None) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def digest(folder: Path) -> str:
    """Any import may write bytecode, so that is left out."""
    facts = [
        (path, path.stat().st_size, path.stat().st_mtime_ns)
        for path in files(folder)
        if path.suffix != ".pyc"
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def install(installer: str, folder: Path) -> float:
    """Puts the tracker in folder/packages, and its command in folder/bin. Returns the seconds."""
    packages, source = folder / "packages", f"git+{ROOT.as_uri()}"
    env = {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1", "UV_PYTHON": sys.executable}
    env |= dict.fromkeys(("UV_TOOL_DIR", "PIPX_HOME"), str(packages))
    env |= dict.fromkeys(("UV_TOOL_BIN_DIR", "PIPX_BIN_DIR"), str(folder / "bin"))
    command: list[object] = (
        ["uv", "tool", "install", source] if installer == "uv" else ["pipx", "install", source]
    )
    if installer == "pip":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
        run(sys.executable, "-m", "venv", packages, cwd=folder)
        (folder / "bin").mkdir()
        (folder / "bin" / "tracker").symlink_to(packages / "bin" / "tracker")
        command = [packages / "bin" / "pip", "install", *folder.glob("*.whl")]
    start = time.monotonic()
    run(*command, cwd=folder, env=env)
    return time.monotonic() - start


def track(folder: Path, python: Path) -> str:
    """A night's report, as a user gets it with the environment activated."""
    project = folder / "project"
    project.mkdir()
    (project / "train.py").write_text(SCRIPT)
    env = {
        "PATH": os.pathsep.join([str(python.parent), str(folder / "bin"), os.environ["PATH"]]),
        **{f"TRACKER_{name.upper()}": str(folder / name) for name in ("db", "cache", "lock")},
    }
    run("git", "init", "-q", cwd=project)
    run("tracker", "init", "--", "python", "train.py", cwd=project, env=env)
    run("git", "add", ".", cwd=project)
    run(
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-qm",
        "Train",
        cwd=project,
    )
    return run("tracker", "nightly", "--trials", "1", cwd=project, env=env)


def main() -> None:
    python = Path(sys.argv[1]).absolute()
    torch = run(python, "-c", "import torch; print(torch.__version__)", cwd=ROOT).strip()
    before = digest(python.parents[1])
    for installer in ("pip", *filter(shutil.which, ("uv", "pipx"))):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            seconds = install(installer, folder)
            megabytes = sum(path.stat().st_size for path in files(folder / "packages")) / 1e6
            report = track(folder, python)
            is_measured = "1 case measured" in report and f"`{torch}`" in report
            is_unchanged = digest(python.parents[1]) == before
            print(
                f"{installer}: {seconds:.0f} s, {megabytes:.0f} MB; "
                f"measured with torch {torch}: {is_measured}; its environment is unchanged: {is_unchanged}",
                flush=True,
            )


if __name__ == "__main__":
    main()
