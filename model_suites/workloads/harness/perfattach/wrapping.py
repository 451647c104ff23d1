"""Act round a call of torch's or of the script's, unseen by the compiler."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch

import perftrace

Around = Callable[..., AbstractContextManager[Any]]  # It is called with the call's own arguments.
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


def wrap_method(owner: object, name: str, around: Around) -> None:
    setattr(owner, name, wrapped(getattr(owner, name), around))


class _Uncompiled:
    """Enters and leaves a context with the compiler switched off."""

    def __init__(self, around: Around, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.around, self.args, self.kwargs = around, args, kwargs

    def __enter__(self) -> None:
        compiler = perftrace.set_compiler(None)
        try:
            self.context = self.around(*self.args, **self.kwargs)
            self.context.__enter__()
        finally:
            perftrace.set_compiler(compiler)

    def __exit__(self, *error: Any) -> None:
        compiler = perftrace.set_compiler(None)
        try:
            self.context.__exit__(*error)
        finally:
            perftrace.set_compiler(compiler)


def hide_when_the_compiler_comes(on_import: OnImport) -> None:
    """Importing it takes seconds, so that is left to the script."""

    def hide(load: Callable[[], None]) -> None:
        load()
        own = (_Uncompiled.__init__, _Uncompiled.__enter__, _Uncompiled.__exit__)
        perftrace.hide_from_the_compiler(wrapped(hide, _Uncompiled), *own)

    if "torch._dynamo" in sys.modules:
        hide(lambda: None)
    else:
        on_import("torch._dynamo", hide)
