"""The work in a step: what is counted, and what a profile shows of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

COUNTS = (
    "operators",
    "kernels",
    "host_waits",
    "copies_to_device",
    "copies_to_host",
    "collectives",
    "collective_bytes",
    "graph_breaks",
    "recompilations",
)
Counts = Mapping[str, int]
LOADING = "enumerate(DataLoader)"  # begins the profiler's name for fetching a batch

ActionKind = Literal[
    "operators",
    "kernels",
    "host_waits",
    "copies_to_device",
    "copies_to_host",
    "collectives",
    "graph_breaks",
    "recompilations",
    "driver_calls",  # that get or free memory
    "precision",  # a matrix product or a convolution, named for its number format
    "attention",  # named for its kernel
    "replay",  # of a CUDA graph or of compiled code
    "python",  # a line's own time, outside any operator
    "peak",  # a tensor that is alive at the peak of memory
    "kept",  # a tensor that is alive when the step has ended
]


@dataclass(frozen=True)
class Site:
    """A line of Python. An action of the backward pass has the line of its forward pass."""

    file: str = ""
    line: int = 0
    function: str = ""
    source: str = ""
    in_optimiser: bool = False


@dataclass(frozen=True)
class Inside:
    """What lies between the user's line and an action. In a library's model, that is nearly all."""

    module: str = ""  # the innermost, by its name in `named_modules()`; the outermost has none
    module_class: str = ""
    library: Site = Site()  # the innermost line, if it is a library's


@dataclass(frozen=True)
class Action:
    kind: ActionKind
    name: str  # of the operator, unless the kind says otherwise
    site: Site = Site()
    ms: float = 0
    size: int = 0  # in bytes
    shapes: tuple[tuple[int, ...], ...] = ()  # of an operator's inputs
    host_ms: float = 0  # that the host worked on an operator; `ms` is the device's time, if it has any
    inside: Inside = Inside()


Step = tuple[Action, ...]


@dataclass(frozen=True)
class Profile:
    """One step's time by operator or kernel, and then the actions of a few more steps."""

    step_ms: float
    device_ms: Mapping[str, float]
    host_ms: Mapping[str, float]
    input_ms: float = 0
    steps: tuple[Step, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    uncompiled_steps: tuple[
        Step, ...
    ] = ()  # Compiled code has no lines, so a few steps are taken without it.


@dataclass(frozen=True)
class Explanation:
    """One kind of thing that happened to a step. The phrase `why.KIND` says what the other fields are."""

    kind: str
    site: Site = Site()
    count: int = 0
    ms: float = 0
    size: int = 0
    names: tuple[str, ...] = ()
    old: str = ""
    new: str = ""
    module: str = ""  # a name such as `layers.*.mlp`, or a class
    library: Site = Site()  # the line that `site` leads to, where no module says more
    share: float = 0  # of the change; it is known only for what has a time of its own


@dataclass(frozen=True)
class CountChange:
    case: str
    name: str
    before: int
    after: int
