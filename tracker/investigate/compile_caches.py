"""The compile caches of a search's trials, and what one commit may take from another's.

A kernel's binary is filed under a hash of its whole source and its compiler's options, so one that is found
is the same code. A graph's entry is filed under the traced graph, which leaves out a project's own lowerings,
decompositions and operators. So commits share their kernels, and each compiles its own graphs down to them.
"""

import itertools
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tracker.domain.findings import Variant

# Inductor files a kernel under two letters of its hash. Whatever is not known to be a kernel stays apart.
_KERNELS = re.compile(r"triton|inductor|inductor/([a-z0-9]{2}|locks)")


class CompileCaches:
    def __init__(self, scratch: Path) -> None:
        self._new_folders = (scratch / f"compiled-{number}" for number in itertools.count())
        # Where each variant's trials of a case run, and where its graphs are kept between them.
        self._folders: dict[tuple[Variant, str], tuple[Path, Path]] = {}
        self._first_folders: dict[Hashable, Path] = {}

    @contextmanager
    def lent(self, variant: Variant, case: str, toolchain: Hashable, may_share: bool) -> Iterator[Path]:
        """With `may_share`, a new variant finds the kernels of those that have had the same `toolchain`."""
        if (variant, case) not in self._folders:
            own = next(self._new_folders)
            first = self._first_folders.setdefault((case, toolchain), own)
            self._folders[variant, case] = first if may_share else own, next(self._new_folders)
        folder, kept = self._folders[variant, case]
        _move_graphs(kept, folder)
        try:
            yield folder
        finally:
            _move_graphs(folder, kept)

    def forget(self, sha: str) -> None:
        self._folders = {key: each for key, each in self._folders.items() if key[0].sha != sha}


def _move_graphs(source: Path, target: Path) -> None:
    for path in [*source.glob("*"), *source.glob("inductor/*")]:
        name = path.relative_to(source)
        if not _KERNELS.fullmatch(str(name)):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(target / name)
