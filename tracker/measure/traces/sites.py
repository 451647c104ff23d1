"""Find the line of the user's code behind a span, and the module in which it ran."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tracker.domain.work import Inside, Site
from tracker.measure.traces.spans import LINE, MODULE, Span
from tracker.text import sanitise

MOST_SOURCE = 120  # characters
_NOT_OF_THE_NAME = r"torch_dynamo_resume_in_(\w+?)_at_\d+|\.<\w+>"  # as in `f.<locals>.g.<listcomp>`
_WRAPPERS = re.compile(r"^module\b\.?|\b_(orig_mod|forward_module|(fsdp|checkpoint)_wrapped_module)\b\.?")


class Place(NamedTuple):
    site: Site = Site()
    inside: Inside = Inside()


class Sites:
    def __init__(self, context: dict[str, Any], spans: Sequence[Span], roots: Sequence[Path]) -> None:
        """`context` numbers the lines and modules as the trace does. `roots` hold the user's code."""
        lines = context["lines"]
        self.modules = [
            (sanitise.one_line(_WRAPPERS.sub("", name).rstrip(".")), sanitise.one_line(kind))
            for name, kind in context["modules"]
        ]
        # The allocator and the compiler name a function without its class, and the tracer with it.
        functions = {
            (file, line): name for file, line, name, _ in sorted(lines, key=lambda each: len(each[2]))
        }
        self.sites, self.is_own = [], []
        for file, line, _, source in lines:
            name, is_own = _file_name(file, roots)
            function = re.sub(_NOT_OF_THE_NAME, r"\1", functions[file, line])
            name, function, source = map(sanitise.one_line, (name, function, source[:MOST_SOURCE]))
            self.sites.append(Site(name, int(line), function, source))
            self.is_own.append(is_own)
        self.forward = {
            span.args["Sequence number"]: span
            for span in spans
            if "Sequence number" in span.args and not any(each.is_backward for each in (*span.outer, span))
        }

    def of_stack(self, numbers: Sequence[int]) -> Place:
        """Its site is the innermost line of the user's own, or else the innermost of any library."""
        if not numbers:
            return Place()
        own = next((number for number in reversed(numbers) if self.is_own[number]), numbers[-1])
        return Place(
            self.sites[own], Inside(library=Site() if own == numbers[-1] else self.sites[numbers[-1]])
        )

    def of_span(self, span: Span) -> Place:
        around = (*span.outer, span)
        if node := next((each for each in around if each.is_backward), None):
            forward = self.forward.get(node.args.get("Sequence number"))
            return self.of_span(forward) if forward else Place()
        site, inside = self.of_stack([int(each.name.removeprefix(LINE)) for each in around if each.is_line])
        if call := next((each for each in reversed(around) if each.is_module), None):
            name, kind = self.modules[int(call.name.removeprefix(MODULE))]
            inside = Inside(name, kind, inside.library)
        if any(each.name.startswith("Optimizer.step") for each in around):
            site = replace(site, in_optimiser=True)
        return Place(site, inside)


def _file_name(file: str, roots: Sequence[Path]) -> tuple[str, bool]:
    """Its name as the user knows it, and whether it is theirs. They may have installed their own package."""
    _, is_installed, inside = file.rpartition("-packages/")
    if is_installed:
        copies = ((root, root / folder / inside) for root in roots for folder in ("", "src"))
        return next(
            ((str(copy.relative_to(root)), True) for root, copy in copies if copy.is_file()), (inside, False)
        )
    for root in roots:
        path = (root / file).resolve()
        if path.is_relative_to(root.resolve()):
            return str(path.relative_to(root.resolve())), True
    return Path(file).name, False
