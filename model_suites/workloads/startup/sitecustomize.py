"""Every Python of a trial imports this file as it starts. It makes that Python run the revision under test.

The project may be installed from the user's working tree, and a command may name its Python by a full
path. tracker/measure/imports.py writes the orders that this file follows, and reads its notes. It also has
`perfattach` measure a script, once that has imported torch.

It imports next to nothing, since every trial pays for its time and its memory.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any


class NamespacePath(list):  # type: ignore[type-arg]
    """`importlib.resources` knows the folders of such a package by this name in their text."""

    def __repr__(self) -> str:
        return f"NamespacePath({super().__repr__()})"


class Redirect:
    """Finds a module as the other finders do, and takes the checkout's in place of a copy from elsewhere."""

    def __init__(self, orders: dict[str, Any]) -> None:
        self.notes, self.absent = orders["notes"], set(orders["absent"])
        # A folder that stays, such as an environment inside the working tree, has no counterpart.
        staying = (sys.prefix, sys.base_prefix, *orders["staying"])
        places = {**{os.path.realpath(each): "" for each in staying}, **orders["copies"]}
        self.places: list[tuple[str, str]] = sorted(places.items(), reverse=True)  # the innermost first
        self.real_folders: dict[str, str] = {}
        self.redirected: dict[str, list[str]] = {}  # the folders in which each package was found
        self.searching: set[str] = set()

    def counterpart(self, path: str) -> str:
        """The place in the checkout. It is empty for a path that is in no copy of the project."""
        folder, name = os.path.split(path)
        if folder not in self.real_folders or not os.path.isabs(folder):
            self.real_folders[folder] = os.path.realpath(folder)
        real = os.path.realpath(path) if os.path.islink(path) else f"{self.real_folders[folder]}/{name}"
        for copy, own in self.places:
            if f"{real}/".startswith(f"{copy}/"):
                return own and own + real[len(copy) :]
        return ""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self.searching:  # Another finder asks all the others too.
            return None
        self.searching.add(name)
        try:
            spec = found_by_any(name, path, target)
        finally:
            self.searching.discard(name)
        if spec is None:
            # The revision may have a module that has since been deleted, or lack one that is generated.
            own = [place for each in path or sys.path if (place := self.counterpart(str(each)))]
            spec = PathFinder.find_spec(name, [*own, *self.redirected.get(name.rpartition(".")[0], ())])
        if spec and spec.has_location:
            return self._of_the_revision(spec)
        # A package with no `__init__.py` may hold files that are read, such as configurations.
        folders = list(spec.submodule_search_locations or ()) if spec else []
        if spec and (own := [each for each in map(self.counterpart, folders) if os.path.isdir(each)]):
            spec.submodule_search_locations = NamespacePath([*own, *folders])
        return spec

    def _of_the_revision(self, spec: ModuleSpec) -> ModuleSpec | None:
        name, origin = spec.name, str(spec.origin)
        own, is_package = self.counterpart(origin), spec.submodule_search_locations is not None
        if own:
            from importlib.util import spec_from_file_location

            folder = os.path.dirname(os.path.dirname(own) if is_package else own)
            if os.path.isfile(own):
                found = spec_from_file_location(name, own)
            else:
                found = PathFinder.find_spec(name, [folder])
            if found and found.has_location:
                self.redirected[name] = list(spec.submodule_search_locations or ())
                return found
            if own in self.absent and not self._belongs_to_a_newer_script(origin):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        is_of_the_project = os.path.isdir(os.path.dirname(own)) or name.partition(".")[0] in self.redirected
        if origin.endswith(tuple(EXTENSION_SUFFIXES)) and is_of_the_project and not self._is_built(origin):
            note(self.notes, f"compiled {origin}")
            raise ImportError(f"{origin} was not built from the commit under test", name=name)
        return spec

    def _is_built(self, origin: str) -> bool:
        return any(own and origin.startswith(f"{own}/") for _, own in self.places)

    def _belongs_to_a_newer_script(self, origin: str) -> bool:
        """A benchmark that the revision lacks is run from the working tree, with the modules beside it."""
        script = sys.argv[0]
        return self.counterpart(script) in self.absent and origin.startswith(f"{os.path.dirname(script)}/")


class OnImport:
    """Has `run` load one module, so that it can act before and after. It finds none by itself."""

    def __init__(self, name: str, run: Callable[[Callable[[], None]], None]) -> None:
        self.name, self.run, self.is_searching = name, run, False
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = found_by_any(name, path, target)
        finally:
            self.is_searching = False
        if spec and spec.has_location:
            loader: Any = spec.loader
            load = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                vars(loader).pop("exec_module", None)
                sys.meta_path[:] = [each for each in sys.meta_path if each is not self]
                self.run(lambda: load(module))

            # Asking whether a module exists finds it too, so only its loading counts.
            loader.exec_module = exec_module
        return spec


def found_by_any(name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
    finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
    return next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)


def note(notes: str, line: str) -> None:
    with open(notes, "ab") as file:
        file.write(os.fsencode(f"{line}\n"))


def run_the_revisions_script(redirect: Redirect) -> None:
    """The command may name its script by a path into the working tree."""
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    if os.path.isfile(script) and os.path.isfile(own := redirect.counterpart(script)):
        words = getattr(sys, "orig_argv", [sys.executable, *sys.argv])
        os.execv(sys.executable, [sys.executable, *words[1 : -len(sys.argv)], own, *sys.argv[1:]])


def swap_packages(orders: dict[str, Any]) -> None:
    """In a search for a package, the Python under test gets the search's packages, however it was started."""
    if swapped := orders["swapped_packages"]:
        paths = (swapped if each in orders["usual_packages"] else each for each in sys.path)
        sys.path[:] = dict.fromkeys(paths)
        if swapped in sys.path:
            note(orders["notes"], "swapped")


def share_one_gpu() -> None:
    """For `tracker rehearse`. NCCL refuses two ranks on one GPU, unless it believes them on two hosts."""
    if "TRACKER_REHEARSAL" in os.environ and "RANK" in os.environ:
        os.environ["NCCL_HOSTID"] = f"rehearsal-{os.environ['RANK']}"
        os.environ["LOCAL_RANK"] = "0"  # Scripts choose their GPU by it.


def attach(import_torch: Callable[[], None]) -> None:
    """tracker/measure/attaching.py makes the folder, and reads what is left in it."""
    import_torch()
    folder = os.environ.get("TRACKER_ATTACH", "")
    if not os.path.isdir(folder):
        return
    if "perftrial" not in sys.modules:  # Otherwise the script measures itself.
        note(f"{folder}/torch", "")
    if not os.path.exists(f"{folder}/orders.json"):
        return
    # The script may have a `perftrial` of its own. It must get that one, and only if it asks for it.
    own = sys.modules.pop("perftrial", None)
    sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(__file__)), "harness"))
    try:
        import perfattach

        perfattach.start(folder, OnImport, has_perftrial=own is not None)
    except Exception as error:  # The script runs all the same.
        note(f"{folder}/error", f"{type(error).__name__}: {error}")
    finally:
        del sys.path[0]
        sys.modules.pop("perftrial", None)
        if own:
            sys.modules["perftrial"] = own


def seed(name: str, function: str) -> None:
    """Where the loss is tracked. It comes with the module's import, so the script's own seed wins."""

    def load_and_seed(load: Callable[[], None]) -> None:
        load()
        rank = os.environ.get("RANK", "")
        getattr(sys.modules[name], function, lambda _: None)(int(rank) if rank.isdecimal() else 0)

    if name in sys.modules:
        load_and_seed(lambda: None)
    else:
        OnImport(name, load_and_seed)


def start_and_end_quickly() -> None:
    """For a search's short trial. Collecting garbage takes a fifth of the time to import torch and end.

    The collector runs as usual in between, since a step's time may depend on it.
    """
    import atexit
    import gc

    def load_without_collecting(load: Callable[[], None]) -> None:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            load()
        finally:
            if was_enabled:
                gc.enable()

    for name in ("torch", "torch._dynamo", "torch._inductor.compile_fx"):
        OnImport(name, load_without_collecting)
    atexit.register(gc.freeze)  # It is registered first, so it runs last.


def run_the_hidden_sitecustomize() -> None:
    """This file hides any that the user's Python has."""
    others = [each for each in sys.path if each != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        module = type(sys)("sitecustomize")
        module.__file__, module.__spec__ = spec.origin, spec
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


def main() -> None:
    if path := os.environ.get("TRACKER_IMPORTS"):
        with open(path, "rb") as file:
            orders = marshal.load(file)
        swap_packages(orders)
        if orders["copies"]:
            redirect = Redirect(orders)
            run_the_revisions_script(redirect)
            sys.meta_path.insert(0, redirect)
    if "TRACKER_ATTACH" in os.environ:
        OnImport("torch", attach)
    if "TRACKER_SEEDED" in os.environ:
        seed("random", "seed")
        seed("numpy.random", "seed")
        seed("torch", "manual_seed")
    if "TRACKER_SHORT_TRIAL" in os.environ:
        start_and_end_quickly()
    share_one_gpu()
    run_the_hidden_sitecustomize()


main()
