"""Find the line of the user's code behind a span."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracker.domain.work import Site
from tracker.measure.traces.spans import LINE, Span
from tracker.text import sanitise

MOST_SOURCE = 120  # characters


class Sites:
    def __init__(
        self, lines: Sequence[tuple[str, int, str, str]], spans: Sequence[Span], roots: Sequence[Path]
    ) -> None:
        """`lines` are numbered as in the trace. `roots` are the folders that hold the user's code."""
        # The allocator and the compiler name a function without its class, and the tracer with it.
        functions = {
            (file, line): name for file, line, name, _ in sorted(lines, key=lambda each: len(each[2]))
        }
        self.sites, self.is_own = [], []
        for file, line, _, source in lines:
            name, is_own = _file_name(file, roots)
            function = re.sub(
                r"torch_dynamo_resume_in_(\w+?)_at_\d+|<locals>\.", r"\1", functions[file, line]
            )
            name, function, source = map(sanitise.one_line, (name, function, source[:MOST_SOURCE]))
            self.sites.append(Site(name, int(line), function, source))
            self.is_own.append(is_own)
        self.forward = {
            span.args["Sequence number"]: span
            for span in spans
            if "Sequence number" in span.args and not any(each.is_backward for each in (*span.outer, span))
        }

    def of_stack(self, numbers: Sequence[int]) -> Site:
        """The innermost line of the user's own, or else the innermost of any library."""
        candidates = [number for number in numbers if self.is_own[number]] or numbers
        return self.sites[candidates[-1]] if candidates else Site()

    def of_span(self, span: Span) -> Site:
        around = (*span.outer, span)
        if node := next((each for each in around if each.is_backward), None):
            forward = self.forward.get(node.args.get("Sequence number"))
            return self.of_span(forward) if forward else Site()
        site = self.of_stack([int(each.name.removeprefix(LINE)) for each in around if each.is_line])
        return replace(site, in_optimiser=any(each.name.startswith("Optimizer.step") for each in around))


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
