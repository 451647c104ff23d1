"""The packages that are installed in the Python under test."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

Packages = Mapping[str, str]  # versions, by normalised name
Swaps = Mapping[str, str | None]  # the versions to put in place of the installed ones; None removes one


@dataclass(frozen=True)
class PackageChange:
    name: str
    before: str | None  # None where it was not installed
    after: str | None


def changes(before: Packages, after: Packages) -> tuple[PackageChange, ...]:
    """Nothing is known to differ unless both sides were recorded."""
    names = sorted({*before, *after}) if before and after else []
    return tuple(
        PackageChange(name, before.get(name), after.get(name))
        for name in names
        if before.get(name) != after.get(name)
    )


def swapped(packages: Packages, swaps: Swaps) -> Packages:
    return {name: version for name, version in {**packages, **swaps}.items() if version is not None}


def without(packages: Packages, names: Collection[str]) -> Packages:
    return {name: version for name, version in packages.items() if name not in names}


def digest(packages: Packages) -> str:
    return hashlib.sha256(json.dumps(dict(packages), sort_keys=True).encode()).hexdigest()[:16]
