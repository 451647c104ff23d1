"""The packages that are built for one torch, such as torchvision, and so must be swapped along with it."""

from collections.abc import Sequence
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from tracker.domain.packages import night_of
from tracker.measure.packages.environments import Environments
from tracker.measure.packages.index import parsed, requirements
from tracker.measure.revisions.base import Unavailable
from tracker.measure.revisions.workspace import Workspace

MOST_TRIED = 12  # versions of one package, since each is a download
DAYS_APART = 3  # Nightly wheels that were installed together may be of different nights.


def of_torch(environments: Environments, workspace: Workspace, torch: str) -> dict[str, str]:
    """The versions that go with this torch. A package that has none stays as it is installed.

    What a wheel requires decides, since the torchvision of one night may be built for the torch of the night
    before. A nightly wheel that requires no particular torch, as TorchCodec's, goes by its date.
    """
    software, found = environments.installed(workspace), {}
    present = software.packages.get("torch", "")
    for name, version in software.packages.items():
        if name == "torch" or parsed(version) is None:
            continue
        if pin := _pin(software.installed[name].folder, name):
            must_move = not pin.contains(torch, prereleases=True)
        else:
            apart = _days_apart(version, present)
            must_move = apart is not None and apart <= DAYS_APART and night_of(torch) is not None
        if not must_move:
            continue
        try:
            listed = environments.index(workspace).versions(name)
            for each in _nearest_first(listed, Version(version), torch, present)[:MOST_TRIED]:
                own = _pin(environments.fetch(workspace, name, each), name)
                if own.contains(torch, prereleases=True) and (own or not pin):
                    found[name] = each
                    break
        except Unavailable:  # It came from no index, and the cases may not need it.
            continue
    return found


def _pin(folder: Path, name: str) -> SpecifierSet:
    """It is empty if any torch will do."""
    needs = (each for each in requirements(folder, name) if canonicalize_name(each.name) == "torch")
    return SpecifierSet(",".join(str(each.specifier) for each in needs))


def _nearest_first(listed: Sequence[str], installed: Version, torch: str, present: str) -> list[str]:
    alike = [each for each in listed if Version(each).local == installed.local]
    if night_of(torch):
        apart = {each: days for each in alike if (days := _days_apart(each, torch)) is not None}
        return sorted(apart, key=apart.__getitem__)
    releases = [each for each in alike if not Version(each).is_prerelease]
    if Version(torch) > (parsed(present) or Version(torch)):
        return [each for each in releases if Version(each) > installed]
    return [each for each in reversed(releases) if Version(each) < installed]


def _days_apart(one: str, other: str) -> int | None:
    first, second = night_of(one), night_of(other)
    return abs((first - second).days) if first and second else None
