"""Describe the Python under test: probe.py OUTPUT.json [--import-torch] [MODULE...] [--try=MODULE...]"""

from __future__ import annotations

import importlib.metadata
import importlib.util
import json
import platform
import re
import runpy
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any


def installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except Exception:  # a parent package may fail in any way
        return False


def top_modules(distribution: importlib.metadata.Distribution) -> list[str]:
    listed = distribution.read_text("top_level.txt") or distribution.read_text("RECORD") or ""
    return sorted(set(re.findall(r"(?m)^(?!__)(\w+)(?:/|\.py,|$)", listed)))


def packages() -> dict[str, dict[str, Any]]:
    """Of two with one name, the first on the path is the one that is imported."""
    found: dict[str, dict[str, Any]] = {}
    for each in importlib.metadata.distributions():
        try:
            metadata = each.metadata
            about = {
                "version": metadata["Version"].strip(),
                "folder": str(each.locate_file("")),
                "origin": json.loads(each.read_text("direct_url.json") or "{}"),
                "has_installer": each.read_text("INSTALLER") is not None,
                "modules": top_modules(each),
            }
            found.setdefault(re.sub(r"[-_.]+", "-", metadata["Name"]).lower(), about)
        except Exception:  # An interrupted installation leaves a folder with nothing readable in it.
            continue
    return found


def site_folders() -> list[str]:
    folders = {*site.getsitepackages(), site.getusersitepackages()}
    return [folder for folder in sys.path if folder in folders]


def torch_version() -> dict[str, Any]:
    """Read without importing torch, so that a torch that crashes still has a name."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None or not Path(spec.origin).with_name("version.py").exists():
        return {}
    version = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return {
        "torch": version["__version__"],
        "commit": version.get("git_version"),
        "cuda": version.get("cuda"),
    }


def why_no_cuda() -> str:
    """In torch's own words, which name a driver that is too old or a build without CUDA."""
    import torch

    try:
        torch.cuda.init()
    except Exception as error:
        return str(error).strip().partition("\n")[0][:200]
    return ""


def torch_libraries() -> dict[str, Any]:
    import torch

    if not torch.cuda.is_available():
        return {"gpus": 0, "cuda_error": why_no_cuda()}
    found: dict[str, Any] = {"gpus": torch.cuda.device_count(), "cudnn": torch.backends.cudnn.version()}
    if torch.distributed.is_available() and torch.distributed.is_nccl_available():
        found["nccl"] = ".".join(map(str, torch.cuda.nccl.version()))
    return found


def main() -> None:
    del sys.path[0]  # the workloads beside this file are not installed modules
    output, *words = sys.argv[1:]
    facts: dict[str, Any] = {
        "python": platform.python_version(),
        "headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "modules": [word for word in words if not word.startswith("-") and installed(word)],
        "broken": {},
        "packages": packages(),
        "site_folders": site_folders(),
        "path": sys.path,
        **torch_version(),
    }
    tried = [name for name in facts["modules"] if f"--try={name}" in words]
    if "--import-torch" in words:
        tried.insert(0, "torch")
    for name in tried:
        # If the import ends the process, this is what the tracker finds.
        Path(output).write_text(json.dumps(facts | {"importing": name}))
        try:
            importlib.import_module(name)
            if name == "torch":
                facts |= torch_libraries()
        except Exception as error:
            facts["broken"][name] = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    Path(output).write_text(json.dumps(facts))


if __name__ == "__main__":
    main()
