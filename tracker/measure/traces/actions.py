"""Recognise what each span of a step does."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tracker.domain.work import Action, ActionKind
from tracker.measure.traces.sites import Place
from tracker.measure.traces.spans import Span
from tracker.text import sanitise

LAUNCH_MS = 0.005  # about what a launch costs the host
_WAIT = re.compile(r"cu(da)?(Stream|Device|Event|Ctx)Synchronize|cudaMemcpy$")
_DRIVER_MEMORY = re.compile(r"cuda(Malloc|Free|HostAlloc|MallocHost|FreeHost)$|cuMem(Create|Release)$")
_COLLECTIVE = re.compile(r"(nccl|gloo):\w")
_PRODUCT = re.compile(r"aten::(mm|addmm|bmm|baddbmm|_scaled_mm|_convolution)$")
_TF32_KERNEL = re.compile(r"tf32|tensorop_s1688", re.IGNORECASE)
_ATTENTION = re.compile(
    r"aten::_scaled_dot_product_(?:attention_(math)|(\w+?)_attention(?:_for_cpu)?)$",
)
_COPIES: dict[str, ActionKind] = {"Memcpy HtoD": "copies_to_device", "Memcpy DtoH": "copies_to_host"}
_FORMATS = {"float": "FP32", "double": "FP64", "c10::Half": "FP16", "c10::BFloat16": "BF16"}
_BYTES = {"double": 8, "long int": 8, "float": 4, "int": 4, "c10::Half": 2, "c10::BFloat16": 2}


def of_step(spans: Sequence[Span], place_of: Callable[[Span], Place] = lambda _: Place()) -> Iterator[Action]:
    on_device: defaultdict[Span, list[Span]] = defaultdict(list)
    for span in (span for span in spans if span.launched):
        for outer in span.outer:
            on_device[outer] += span.launched
    waited_ms: defaultdict[Span | None, float] = defaultdict(float)
    for span in (span for span in spans if _WAIT.match(span.name) or span.name.startswith("cudaMemcpy")):
        waited_ms[span.operator] += span.ms
    for span in spans:
        for action in _of_span(span, on_device.get(span, []), waited_ms.get(span, 0)):
            site, inside = place_of(span)
            yield replace(action, site=site, inside=inside)


def own_kernels(spans: Sequence[Span], place_of: Callable[[Span], Place]) -> Iterator[Action]:
    """A kernel that the script launches itself, as one in Triton, takes time just as an operator does."""
    for span in (span for span in spans if span.operator is None and "GraphLaunch" not in span.name):
        for each in (each for each in span.launched if each.category == "kernel"):
            site, inside = place_of(span)
            ms = each.ms + LAUNCH_MS
            yield Action("operators", _kernel_name(each), site, ms, inside=inside, host_ms=span.ms)


def counts(actions: Iterator[Action]) -> Counter[str]:
    found = Counter[str]()
    for action in actions:
        found[action.kind] += 1
        if action.kind == "collectives":
            found["collective_bytes"] += action.size
    return found


def _of_span(span: Span, on_device: Sequence[Span], waited_ms: float) -> Iterator[Action]:
    operator = span.operator
    name = operator.name if operator else span.name
    ms = sum(each.ms + LAUNCH_MS for each in on_device) or span.ms
    if operator is span:
        yield Action("operators", name, ms=ms, shapes=_shapes(span), host_ms=span.ms - waited_ms)
    if _PRODUCT.match(span.name):
        yield Action("precision", _number_format(span, on_device), ms=ms)
    elif match := _ATTENTION.match(span.name):
        yield Action("attention", match[1] or match[2], ms=ms)
    elif _COLLECTIVE.match(span.name):
        yield Action("collectives", span.name.partition(":")[2], size=_input_bytes(span))
    elif _WAIT.match(span.name):
        yield Action("host_waits", name)
    elif _DRIVER_MEMORY.match(span.name):
        yield Action("driver_calls", span.name, ms=span.ms)
    elif "GraphLaunch" in span.name:
        yield Action("replay", "cuda_graph")
    elif span.name.startswith("Torch-Compiled Region"):
        yield Action("replay", "compiled")
    for each in span.launched:
        if each.category == "kernel":
            yield Action("kernels", name if operator else _kernel_name(each))
        elif kind := _COPIES.get(each.name[:11]):
            yield Action(kind, name, size=each.args.get("bytes", 0))


def _kernel_name(kernel: Span) -> str:
    """Without the types of its template and of its arguments."""
    name = kernel.name.removeprefix("void ").replace("(anonymous namespace)::", "")
    return sanitise.one_line(re.split(r"[<(]", name)[0][:120])


def _shapes(span: Span) -> tuple[tuple[int, ...], ...]:
    """Those of its tensors. A list of tensors, as an optimiser passes, is left out."""
    dims = span.args.get("Input Dims", ())
    return tuple(tuple(each) for each in dims if each and isinstance(each[0], int))


def _number_format(span: Span, on_device: Sequence[Span]) -> str:
    given = str(next(iter(span.args.get("Input type", ())), ""))
    if given == "float" and any(_TF32_KERNEL.search(each.name) for each in on_device):
        return "TF32"
    return _FORMATS.get(given, given.removeprefix("c10::"))


def _input_bytes(span: Span) -> int:
    inputs = zip(span.args.get("Input Dims", ()), span.args.get("Input type", ()), strict=False)
    return sum(
        math.prod(dims) * _BYTES.get(kind, 1)
        for dims, kind in inputs
        if kind and all(isinstance(each, int) for each in dims)
    )
