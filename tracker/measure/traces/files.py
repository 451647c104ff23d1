"""Read the files that perftrace.py writes: a step's counts, and its profile."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tracker.domain.work import COUNTS, LOADING, Action, ActionKind, Counts, Profile, Step
from tracker.measure.traces import actions, spans
from tracker.measure.traces.sites import Place, Sites
from tracker.measure.traces.spans import MEMORY, Span
from tracker.text import sanitise

COUNTED, PROFILE, TRACE = "counted.json", "operators.json", "trace.json.gz"
LINES, CONTEXT = "lines.json", "context.json"
UNCOMPILED = "uncompiled."  # begins the names of those two, for steps that were taken without the compiler
OF_NO_USE_TO_A_READER = (LINES, CONTEXT, UNCOMPILED + LINES, UNCOMPILED + CONTEXT)  # and they are large
USUAL = 1.1  # A step with so many times the operators of another has also evaluated, logged or saved.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)

Alive = dict[int, tuple[int, Place]]  # the size of each tensor and the line that made it, by its address


def read_counts(folder: Path) -> Counts:
    """Each is the least over the counted steps, which leaves out work that is done only now and then."""
    try:
        steps = [actions.counts(actions.of_step(step)) for step in spans.steps(spans.read(folder / COUNTED))]
    except _UNREADABLE:
        return {}
    return {name: min(step[name] for step in steps) for name in COUNTS} if steps else {}


def read_profile(folder: Path, roots: Sequence[Path] = ()) -> Profile | None:
    """An older copy of perftrial.py writes only the operators' times."""
    try:
        data = json.loads((folder / PROFILE).read_bytes())
        device, host = (
            {sanitise.one_line(k): float(v) for k, v in data[key].items()} for key in ("device_ms", "host_ms")
        )
        profile = Profile(float(data["step_ms"]), device, host, float(data.get("input_ms", 0)))
    except _UNREADABLE:
        return None
    with suppress(*_UNREADABLE):
        steps, settings = _read_steps(folder / LINES, folder / CONTEXT, roots)
        profile = replace(profile, steps=steps, settings=settings)
        steps, _ = _read_steps(folder / (UNCOMPILED + LINES), folder / (UNCOMPILED + CONTEXT), roots)
        profile = replace(profile, uncompiled_steps=steps)
    return profile


def _read_steps(
    trace: Path, context_file: Path, roots: Sequence[Path]
) -> tuple[tuple[Step, ...], dict[str, str]]:
    """The actions of the usual steps, and the settings under which they were taken."""
    every, context = spans.read(trace), json.loads(context_file.read_bytes())
    sites = Sites(context, every, roots)
    compiled = [
        Action(kind, sanitise.one_line(why.strip().partition("\n")[0][:200]), site, inside=inside)
        for kind, why, stack in context["compiler"]
        for site, inside in [sites.of_stack(stack)]
    ]
    held = {address: (size, sites.of_stack(stack)) for address, size, stack in context["held"]}
    steps = [(step, sum(span.is_operator for span in step)) for step in spans.steps(every)]
    usual = [step for step, operators in steps if operators <= USUAL * min(each for _, each in steps)]
    # By the last step, all that is made anew in each step has been seen being made.
    memory = list(_memory(every, usual[-1][0], held, sites))
    found = (
        (
            *actions.of_step(step, sites.of_span),
            *actions.own_kernels(step, sites.of_span),
            *_python(step, sites),
            *compiled,
            *memory,
        )
        for step in usual
    )
    settings = {sanitise.one_line(k): sanitise.one_line(str(v)) for k, v in context["settings"].items()}
    return tuple(found), settings


def _python(step: Sequence[Span], sites: Sites) -> Iterator[Action]:
    """Each line's own time. A line that waits for the backward pass's thread is left out."""
    inner_ms: defaultdict[Span, float] = defaultdict(float)
    for span in step:
        around = [each for each in span.outer if _takes_time(each)]
        if around and _takes_time(span):
            inner_ms[around[-1]] += span.ms
    backward = [span.start for span in step if span.is_backward]
    for line in (span for span in step if span.is_line):
        if bisect_left(backward, line.start) == bisect_left(backward, line.end):
            site, inside = sites.of_span(line)
            yield Action("python", "", site, ms=max(0, line.ms - inner_ms[line]), inside=inside)


def _takes_time(span: Span) -> bool:
    """A DataLoader's time is a wait. Other annotations, as the optimiser's, only name the Python inside."""
    return span.is_line or span.category != "user_annotation" or span.name.startswith(LOADING)


def _memory(every: Sequence[Span], step: Span, held: Alive, sites: Sites) -> Iterator[Action]:
    """The tensors that are alive at the step's peak, and at its end. On a GPU, only those there count."""
    events = [span for span in every if span.name == MEMORY and span.start < step.end]
    device = max((span.args["Device Type"] for span in events), default=0)
    alive, at_peak = dict(held), dict(held)
    total, peak = 0, None
    for event in (each for each in events if each.args["Device Type"] == device):
        address, size = event.args["Addr"], event.args["Bytes"]
        total += size
        if size < 0:
            alive.pop(address, None)
            continue
        alive[address] = size, sites.of_span(event)
        if event.start >= step.start and (peak is None or total > peak):
            peak, at_peak = total, dict(alive)
    moments: dict[ActionKind, Alive] = {"peak": at_peak, "kept": alive}
    for kind, tensors in moments.items():
        yield from (
            Action(kind, "", site, size=size, inside=inside) for size, (site, inside) in tensors.values()
        )
