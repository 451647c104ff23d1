"""The packages that are installed in the Python under test."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date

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


def night_of(version: str) -> date | None:
    """The date of a nightly wheel, whose version is written as 2.14.0.dev20260301."""
    match = re.search(r"\.dev(\d{8})\b", version)
    try:
        return date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None
