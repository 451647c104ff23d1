"""An order in which packages can be upgraded one after another, with every step on the way consistent."""

from collections.abc import Mapping, Sequence

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from tracker.domain.packages import PackageChange

Requirements = Mapping[str, Sequence[Requirement]]  # of each package, by its name


def groups(moved: Sequence[PackageChange], old: Requirements, new: Requirements) -> list[list[PackageChange]]:
    """Packages that each require the other's version, as torch and NVIDIA's libraries do, move together."""
    by_name = {change.name: change for change in moved}
    first = {name: {name} for name in by_name}  # what must have moved by the time that each does
    for name in by_name:
        for requirement in new.get(name, ()):
            other = by_name.get(canonicalize_name(requirement.name))
            if other and not _meets(other.before, requirement):
                first[name].add(other.name)
        for requirement in old.get(name, ()):
            other = by_name.get(canonicalize_name(requirement.name))
            if other and not _meets(other.after, requirement):
                first[other.name].add(name)
    for middle in by_name:
        for needed in first.values():
            if middle in needed:
                needed |= first[middle]
    together: dict[frozenset[str], list[PackageChange]] = {}
    for name in sorted(by_name, key=lambda name: len(first[name])):
        together.setdefault(frozenset(first[name]), []).append(by_name[name])
    return list(together.values())


def _meets(version: str | None, requirement: Requirement) -> bool:
    try:
        return version is not None and requirement.specifier.contains(version, prereleases=True)
    except InvalidVersion:
        return True
