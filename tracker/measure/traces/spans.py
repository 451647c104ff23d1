"""A trace as spans of time, each of which knows the spans round it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

STEP, LINE, MODULE = "perftrial.step", "perftrial.line ", "perftrial.module "  # as perftrace.py names them
MEMORY = "[memory]"
_BACKWARD = "autograd::engine::evaluate_function"
_ON_HOST = ("cpu_op", "user_annotation", "cuda_runtime", "cuda_driver", "cpu_instant_event")
_ON_DEVICE = ("kernel", "gpu_memcpy", "gpu_memset")


@dataclass(eq=False)
class Span:
    name: str
    category: str
    thread: object
    start: float  # in microseconds
    end: float
    args: dict[str, Any]
    outer: tuple["Span", ...] = ()  # on its own thread, the outermost first
    launched: list["Span"] = field(default_factory=list)  # on the device, by this call to CUDA

    @property
    def ms(self) -> float:
        return (self.end - self.start) / 1000

    @property
    def is_operator(self) -> bool:
        """The autograd engine's own spans are not operators. The compiler's kernels are."""
        is_named_so = "::" in self.name or self.name.startswith("triton_")
        return self.category == "cpu_op" and is_named_so and "autograd::" not in self.name

    @property
    def is_backward(self) -> bool:
        return self.name.startswith(_BACKWARD)

    @property
    def is_line(self) -> bool:
        return self.name.startswith(LINE)

    @property
    def is_module(self) -> bool:
        return self.name.startswith(MODULE)

    @property
    def operator(self) -> "Span | None":
        """The operator that the script called, of which this is a part."""
        return next((each for each in (*self.outer, self) if each.is_operator), None)


def read(path: Path) -> list[Span]:
    """The host's spans, in the order in which they began."""
    events = orjson.loads(path.read_bytes().decode(errors="replace"))["traceEvents"]
    host = sorted(_spans(events, _ON_HOST), key=lambda span: (span.start, -span.end))
    launched = defaultdict(list)
    for span in _spans(events, _ON_DEVICE):
        launched[span.args["correlation"]].append(span)
    open_spans: dict[object, tuple[Span, ...]] = {}
    for span in host:
        span.outer = tuple(each for each in open_spans.get(span.thread, ()) if each.end > span.start)
        open_spans[span.thread] = (*span.outer, span)
        span.launched = launched.get(span.args.get("correlation"), [])
    return host


def steps(spans: list[Span]) -> Iterator[list[Span]]:
    """Each step's own span, and then those inside it. An input pipeline's threads are left out."""
    backward_threads = {span.thread for span in spans if span.is_backward}
    for step in (span for span in spans if span.name == STEP):
        threads = {step.thread, *backward_threads}
        inside = (span for span in spans if step.start <= span.start < step.end and span is not step)
        yield [step, *(span for span in inside if span.thread in threads or span.name.startswith("gloo:"))]


def _spans(events: Iterable[dict[str, Any]], categories: tuple[str, ...]) -> Iterator[Span]:
    for event in events:
        if event.get("cat") in categories:
            start, end = event["ts"], event["ts"] + event.get("dur", 0)
            yield Span(event["name"], event["cat"], event["tid"], start, end, event.get("args", {}))
