"""See where a script's steps end: at an optimiser, at its outermost module, or at a named function."""

from __future__ import annotations

import inspect
import re
import sys
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import torch
from torch.nn import Module
from torch.optim import Optimizer
from torch.utils.data import dataloader

from perfattach.session import Session
from perfattach.wrapping import Hook, OnImport, wrap_method, wrapped
from perftrial import FIRST_STEPS

LONGEST_ROUND = 20  # steps of one optimiser, such as a GAN's critic, before the last one takes its own
OPTIMISER_WITHIN_S = 30  # A script that seems to train may evaluate for so long before it makes one.
_TRAINING = re.compile(r"\boptim\b|\.backward\(|\.fit\(|\.train\(\)|Trainer\(")


def main_script() -> str:
    with suppress(OSError, KeyError):
        return Path(vars(sys.modules["__main__"])["__file__"]).read_text(errors="replace")
    return ""


def watch_loaders(session: Session) -> None:
    wrap_method(dataloader._BaseDataLoaderIter, "__next__", session.fetching)


def watch_cuda_graphs(session: Session) -> None:
    """Once a step has been captured in a graph, each replay of that graph is a step."""

    def beginning_capture(*_: object, **__: object) -> Hook:
        yield
        session.is_capturing = True

    def ending_capture(graph: torch.cuda.CUDAGraph) -> Hook:
        session.is_capturing = False
        yield
        if session.has_captured_a_step:
            session.has_captured_a_step = False
            replay = weakref.WeakMethod(graph.replay)  # A cycle would keep the graph's memory.
            graph.replay = wrapped(lambda: replay()(), session.step)  # type: ignore[method-assign, misc]
            session.begin("CUDAGraph.replay", provisional_for_s=0 if session.is_provisional else None)

    wrap_method(torch.cuda.CUDAGraph, "capture_begin", beginning_capture)
    wrap_method(torch.cuda.CUDAGraph, "capture_end", ending_capture)


class Optimisers:
    """A step ends with a round of the optimisers, which is when the last of them has stepped.

    torch's own hooks would be compiled along with an optimiser, and run inside its range in a profile.
    """

    def __init__(self, session: Session, modules: Modules) -> None:
        self.session = session
        self.last: Callable[[], object] = lambda: None  # a weak reference to the one that ends a round
        self.since_last: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self.calls, self.depth = 0, 0
        self.has_others_waiting = False
        add_hooks = Optimizer.profile_hook_step

        def on_first_of_its_class(step: Callable[..., Any]) -> Callable[..., Any]:
            modules.stop()
            session.losses.has_steps = True
            return wrapped(add_hooks(step), self._stepping)

        Optimizer.profile_hook_step = staticmethod(on_first_of_its_class)  # type: ignore[assignment]
        wrap_method(torch.amp.GradScaler, "step", self._scaling)

    def _stepping(self, optimizer: Optimizer, /, *_: object, **__: object) -> Hook:
        """One optimiser may step another, and a subclass its parent."""
        self.calls += 1
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
        if not self.depth:
            self._stepped(optimizer)

    def _scaling(self, scaler: object, /, optimizer: object, *_: object, **__: object) -> Hook:
        """A step that the scaler skips is a step all the same."""
        calls = self.calls
        yield
        if self.calls == calls:
            self._stepped(optimizer)

    def _stepped(self, optimizer: object) -> None:
        last, session = self.last(), self.session
        if optimizer is not last:
            waited = self.since_last.get(optimizer)
            joins_the_first_round = waited is None and last is not None and session.steps <= LONGEST_ROUND
            if last is not None and not joins_the_first_round and (waited or 0) < LONGEST_ROUND:
                self.since_last[optimizer] = (waited or 0) + 1
                self.has_others_waiting = True
                return
            self.last = weakref.ref(optimizer)
            if joins_the_first_round or not session.steps:
                session.begin(f"{type(optimizer).__name__}.step")
                session.losses.join_steps()
            self.since_last[optimizer] = 0
        if self.has_others_waiting:
            self.since_last.update(dict.fromkeys(self.since_last, 0))
            self.has_others_waiting = False
        session.step_ended()


class Modules:
    """Until an optimiser is made, a step is a call of the first outermost module that is called again.

    Only that module's class stays wrapped, so its inner modules pay nothing and the compiler sees no change.
    """

    def __init__(self, session: Session, on_import: OnImport) -> None:
        self.session, self.calls = session, Counter[int]()
        self.usual_call = Module.__call__
        self.searching_call: Any = wrapped(self.usual_call, self._outermost_call)
        self.unwrap: Callable[[], None] = lambda: None
        self._set_call(self.searching_call)
        on_import("torch._dynamo", self._import_compiler)

    def stop(self) -> None:
        """What has been timed so far was no training."""
        if self.searching_call or self.session.is_provisional:
            self.session.forget()
        self._end_search()
        self.unwrap()
        self.unwrap = lambda: None

    def _set_call(self, call: Any) -> None:
        Module.__call__ = call  # type: ignore[method-assign]

    def _end_search(self) -> None:
        if self.searching_call:
            self.searching_call = None
            self._set_call(self.usual_call)

    @contextmanager
    def _not_searching(self) -> Iterator[None]:
        if self.searching_call is None or vars(Module)["__call__"] is self.usual_call:
            yield
            return
        self._set_call(self.usual_call)
        try:
            yield
        finally:
            self._set_call(self.searching_call or self.usual_call)

    def _import_compiler(self, load: Callable[[], None]) -> None:
        """It remembers how a module is called, and so does each module that it compiles."""
        with self._not_searching():
            load()
        compiled = sys.modules["torch._dynamo.eval_frame"].OptimizedModule
        wrap_method(compiled, "__init__", self._compiling)

    def _compiling(self, /, *_: object, **__: object) -> Hook:
        with self._not_searching():
            yield

    def _outermost_call(self, module: Module, /, *_: object, **__: object) -> Hook:
        is_outermost = vars(Module)["__call__"] is not self.usual_call
        with self._not_searching():
            yield
        is_a_model = module._modules or module._parameters  # and no loss or transform
        if self.searching_call is not None and is_outermost and is_a_model:
            self.calls[id(module)] += 1
            if self.calls[id(module)] == FIRST_STEPS:
                self._choose(module)

    def _choose(self, module: Module) -> None:
        self._end_search()
        kind, chosen, session = type(module), weakref.ref(module), self.session
        own_call = vars(kind).get("__call__")
        what = f"{type(getattr(module, '_orig_mod', module)).__name__}.__call__"
        is_trained_by_hand = _is_training(module)

        def around(each: Module, /, *_: object, **__: object) -> Hook:
            """Once the script has trained the module, the calls that evaluate it are no steps."""
            nonlocal is_trained_by_hand
            yield
            if each is not chosen():
                return
            is_training = _is_training(each)
            if is_training and not is_trained_by_hand:
                is_trained_by_hand = True
                session.begin(what, provisional_for_s=0)
            if is_training or not is_trained_by_hand:
                session.step_ended()

        wrap_method(kind, "__call__", around)
        self.unwrap = lambda: setattr(kind, "__call__", own_call) if own_call else delattr(kind, "__call__")
        wait_s = OPTIMISER_WITHIN_S if _TRAINING.search(main_script()) and not is_trained_by_hand else 0
        session.begin(what, FIRST_STEPS - 1, provisional_for_s=wait_s)
        session.step_ended()


def _is_training(module: Module) -> bool:
    return module.training and torch.is_grad_enabled()


class NamedFunction:
    """A step is a call of what the suite names, as `module:function` or `module:Class.method`."""

    def __init__(self, session: Session, name: str, on_import: OnImport) -> None:
        self.session, self.name, self.depth = session, name, 0
        session.losses.has_steps = True
        self.module_name, _, path = name.partition(":")
        *self.owners, self.function = path.split(".")
        main = sys.modules["__main__"]
        own_names = (
            "__main__",
            getattr(main.__spec__, "name", ""),
            Path(vars(main).get("__file__", "")).stem,
        )
        if self.module_name in own_names:
            self._wrap_when_defined(main)
        elif self.module_name in sys.modules:
            self._wrap_when_defined(sys.modules[self.module_name])
        else:
            on_import(self.module_name, self._import)

    def _import(self, load: Callable[[], None]) -> None:
        load()
        self._wrap(sys.modules[self.module_name])

    def _wrap_when_defined(self, module: ModuleType) -> None:
        """The module may be running now. It is then followed line by line, until it has the function."""

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if not self._wrap(module) and event != "return":
                return on_line
            frame.f_trace = None
            sys.settrace(own_tracer)

        own_tracer = sys.gettrace()
        frame: FrameType | None = sys._getframe()
        while frame and not (frame.f_globals is vars(module) and frame.f_code.co_name == "<module>"):
            frame = frame.f_back
        if not self._wrap(module) and frame:
            frame.f_trace = on_line
            sys.settrace(own_tracer or (lambda *_: None))

    def _wrap(self, module: ModuleType) -> bool:
        owner: object = module
        for name in self.owners:
            owner = getattr(owner, name, None)
        found = inspect.getattr_static(owner, self.function, None)
        if isinstance(found, (staticmethod, classmethod)):
            setattr(owner, self.function, type(found)(wrapped(found.__func__, self._stepping)))
        elif inspect.isroutine(found):
            setattr(owner, self.function, wrapped(getattr(owner, self.function), self._stepping))
        else:
            return False
        return True

    def _stepping(self, /, *_: object, **__: object) -> Hook:
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
        if not self.depth:
            if not self.session.steps:
                self.session.begin(self.name)
            self.session.step_ended()
