"""Act round a call of torch's or of the script's, unseen by the compiler."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Generator
from typing import Any

import torch

import perftrace

# It yields once, for the call, and is closed if that raises. A step leaves the processor's caches cold,
# and `contextlib.contextmanager` would then add a third to what a hook costs.
Hook = Generator[None, None, None]
Around = Callable[..., Hook]  # It is called with the call's own arguments.
OnImport = Callable[[str, Callable[[Callable[[], None]], None]], object]  # the class in sitecustomize.py


def wrapped(function: Callable[..., Any], around: Around) -> Callable[..., Any]:
    """The compiler traces straight through it, so it adds no graph break and no recompilation.

    `around` is therefore left out where the call becomes part of a compiled graph.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return function(*args, **kwargs)
        with _Uncompiled(around, args, kwargs):
            return function(*args, **kwargs)

    # Through these, `torch.compile` would find the function inside, and compile it without this one.
    for name in [name for name in vars(call) if name.startswith("_torchdynamo")]:
        delattr(call, name)
    return call


def do_nothing() -> Hook:
    yield


def wrap_method(owner: object, name: str, around: Around) -> None:
    setattr(owner, name, wrapped(getattr(owner, name), around))


class _Uncompiled:
    """Runs both halves of a hook with the compiler switched off."""

    def __init__(self, around: Around, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.around, self.args, self.kwargs = around, args, kwargs

    def __enter__(self) -> None:
        compiler = perftrace.set_compiler(None)
        try:
            self.hook = self.around(*self.args, **self.kwargs)
            next(self.hook)
        finally:
            perftrace.set_compiler(compiler)

    def __exit__(self, error: object, *_: object) -> None:
        compiler = perftrace.set_compiler(None)
        try:
            if error is None:
                next(self.hook, None)
            else:
                self.hook.close()
        finally:
            perftrace.set_compiler(compiler)


def hide_when_the_compiler_comes(on_import: OnImport) -> None:
    """Importing it takes seconds, so that is left to the script."""

    def hide(load: Callable[[], None]) -> None:
        load()
        own = (_Uncompiled.__init__, _Uncompiled.__enter__, _Uncompiled.__exit__)
        perftrace.hide_from_the_compiler(wrapped(hide, do_nothing), *own)

    if "torch._dynamo" in sys.modules:
        hide(lambda: None)
    else:
        on_import("torch._dynamo", hide)
