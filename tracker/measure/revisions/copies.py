"""Find the other copies of the project that the Python under test would import in place of a checkout."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker import bundled
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.software import Installed, Software

MOST_WATCHED = 200  # modules, from the top of each copy down. Importing any part of a package opens its top.
_NAME = re.compile(r"""^[^#\n]*?\bname\s*=\s*["']?([\w.-]+)""", re.MULTILINE)


def installs_of_the_project(
    software: Software, root: Path, checkout: Path, has_build: bool
) -> dict[str, Installed]:
    """The packages that are the project itself, and were installed from somewhere other than the checkout."""
    definitions = (checkout / name for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    text = "\n".join(file.read_text(errors="replace") for file in definitions if file.is_file())
    names = {re.sub(r"[-_.]+", "-", name).lower() for name in _NAME.findall(text)}

    def is_the_project(name: str, installed: Installed) -> bool:
        source = installed.source
        if source and source.is_relative_to(root) and (checkout / source.relative_to(root)).is_dir():
            return True
        # A build may install it in a way that leaves no record of where from.
        is_ours = name in names and (source is not None or not has_build)
        return is_ours and any(_place_in(checkout, module) for module in installed.modules or [name])

    return {name: each for name, each in software.installed.items() if is_the_project(name, each)}


def redirected(
    workspace: Workspace, software: Software, installs: dict[str, Installed], root: Path
) -> Workspace:
    """The user's working tree is always such a copy, since a path may lead into it in many ways."""
    checkout = workspace.checkout
    assert checkout is not None
    installed = dict(pair for each in installs.values() for pair in _copies(each, root, checkout))
    is_on_the_path = any(
        folder.is_relative_to(root) and (checkout / folder.relative_to(root)).is_dir()
        for folder in software.path
    )
    modules = sorted(Repository(root).tracked_files("*.py"), key=lambda module: len(module.parts))
    absent = {checkout / module for module in modules if not (checkout / module).exists()}
    present = [checkout / module for module in modules if checkout / module not in absent]
    forbidden = []
    for copy, own in (({root: checkout} if is_on_the_path else {}) | installed).items():
        theirs = (copy / each.relative_to(own) for each in present if each.is_relative_to(own))
        forbidden += [each for each in theirs if not bundled.is_the_trackers(each)][:MOST_WATCHED]
    redirects = replace(
        workspace.redirects,
        copies={root: checkout} | installed,
        absent=frozenset(absent),
        forbidden=(*workspace.redirects.forbidden, *forbidden),
    )
    return replace(workspace, redirects=redirects)


def _copies(installed: Installed, root: Path, checkout: Path) -> Iterator[tuple[Path, Path]]:
    """Each folder or file of an install, with its counterpart in the checkout."""
    source = installed.source
    if source and installed.is_editable:
        yield source, checkout / source.relative_to(root) if source.is_relative_to(root) else checkout
        return
    project = checkout / source.relative_to(root) if source and source.is_relative_to(root) else checkout
    for module in installed.modules:
        if own := _place_in(project, module):
            yield (installed.folder / own.name).resolve(), own


def _place_in(project: Path, module: str) -> Path | None:
    """A top-level module lies at a project's root, or in a folder such as `src`."""
    name = module.replace("-", "_")
    if not name.isidentifier():
        return None
    for pattern in (f"{name}/__init__.py", f"{name}.py", f"*/{name}/__init__.py", f"*/{name}.py"):
        if found := min(project.glob(pattern), default=None):
            return found.parent if found.name == "__init__.py" else found
    return None
