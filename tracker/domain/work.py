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
class Action:
    kind: ActionKind
    name: str  # of the operator, unless the kind says otherwise
    site: Site = Site()
    ms: float = 0
    size: int = 0  # in bytes
    shapes: tuple[tuple[int, ...], ...] = ()  # of an operator's inputs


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


@dataclass(frozen=True)
class CountChange:
    case: str
    name: str
    before: int
    after: int
