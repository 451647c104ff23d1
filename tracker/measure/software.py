"""Ask the Python under test what it has installed."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tracker import bundled
from tracker.domain.packages import Packages
from tracker.domain.plans import CasePlan
from tracker.domain.reasons import Reason
from tracker.measure.process import child
from tracker.measure.process.secrets import Secrets
from tracker.text import sanitise

PROBE_TIMEOUT_S = 300


@dataclass(frozen=True)
class Installed:
    folder: Path  # the one that holds its modules
    source: Path | None  # the folder or file that it was installed from, if it came from no index
    is_editable: bool
    modules: tuple[str, ...]  # at the top level


@dataclass(frozen=True)
class Software:
    versions: Mapping[str, str] = field(default_factory=dict)
    torch_commit: str | None = None
    modules: frozenset[str] = frozenset()
    headers: bool = True
    gpus: int | None = None  # how many torch can use; None if torch was not asked, or crashed
    cuda_error: str = ""  # why it can use none
    broken: Mapping[str, str] = field(default_factory=dict)  # why a module that was tried does not import
    error: Reason | None = None  # the Python itself did not run
    packages: Packages = field(default_factory=dict)
    installed: Mapping[str, Installed] = field(default_factory=dict)  # where each package is
    site_folders: tuple[Path, ...] = ()
    path: tuple[Path, ...] = ()  # where it looks for modules


def probe(
    python: str,
    env: Mapping[str, str],
    plans: Sequence[CasePlan] = (),
    import_torch: bool = False,
    import_modules: Sequence[str] = (),
    checkout: Path | None = None,
) -> Software:
    """It looks for the modules that the plans need. Importing is slow, so only what is asked is imported."""
    words = sorted(modules_of(plans))
    if import_torch and any(plan.workload for plan in plans):
        words.append("--import-torch")
    words += [f"--try={name}" for name in import_modules]
    with tempfile.TemporaryDirectory(prefix="tracker-") as scratch:
        output, log = Path(scratch, "facts.json"), Path(scratch, "log")
        command = [python, str(bundled.PROBE), str(output), *words]
        ended = child.run(command, cwd=Path(scratch), env=env, log=log, timeout_s=PROBE_TIMEOUT_S)
        if not output.exists():
            return Software(error=child.explain(ended, child.tail(log), PROBE_TIMEOUT_S))
        facts = json.loads(output.read_text())
        secrets = Secrets(env)
        broken = {name: secrets.mask(why) for name, why in facts["broken"].items()}
        if "importing" in facts:
            broken[facts["importing"]] = str(child.explain(ended, child.tail(log), PROBE_TIMEOUT_S))
    commit = facts.get("commit") or ""
    installed = {name: _installed(about) for name, about in facts["packages"].items()}
    installed = {name: each for name, each in installed.items() if not _is_the_code(each, checkout)}
    return Software(
        packages={sanitise.one_line(name): _version(facts["packages"][name]) for name in installed},
        installed=installed,
        path=tuple(Path(each).resolve() for each in facts["path"]),
        site_folders=tuple(map(Path, facts["site_folders"])),
        versions={
            key: str(facts[key]) for key in ("python", "torch", "cuda", "cudnn", "nccl") if facts.get(key)
        },
        torch_commit=commit if re.fullmatch(r"[0-9a-f]{7,64}", commit) else None,
        modules=frozenset(facts["modules"]),
        headers=facts["headers"],
        gpus=facts.get("gpus"),
        cuda_error=secrets.mask(facts.get("cuda_error", "")),
        broken=broken,
    )


def _installed(about: Mapping[str, Any]) -> Installed:
    """A package with no installer, as after `setup.py develop`, is taken to lie where its source does."""
    folder, origin = Path(about["folder"]), about["origin"]
    source = folder.resolve() if not about["has_installer"] and "-packages" not in folder.name else None
    is_editable = source is not None or bool(origin.get("dir_info", {}).get("editable"))
    if origin.get("url", "").startswith("file://"):
        source = Path(unquote(origin["url"]).removeprefix("file://")).resolve()
    return Installed(folder, source, is_editable, tuple(about["modules"]))


def _is_the_code(installed: Installed, checkout: Path | None) -> bool:
    """The project's own package was made from this checkout. It is the code under test, and no dependency."""
    return bool(checkout and installed.source and installed.source.is_relative_to(checkout.resolve()))


def _version(about: Mapping[str, Any]) -> str:
    """A package from git may change and keep its version. Its address is left out: it may hold a token."""
    commit = about["origin"].get("vcs_info", {}).get("commit_id")
    return sanitise.one_line(f"{about['version']} @ {commit[:12]}" if commit else about["version"])


def modules_of(plans: Sequence[CasePlan]) -> set[str]:
    return {module for plan in plans for group in plan.needs.modules for module in group}
