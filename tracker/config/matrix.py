"""Expand a suite's matrix into cells, with `exclude` and `include` as in GitHub Actions."""

import itertools
import math

from tracker.config.suite import Selector, Suite
from tracker.config.validation import Value
from tracker.config.yaml_lines import Document, KeyPath
from tracker.errors import suggest

MAX_CASES = 20_000

Cell = dict[str, Value]


def expand(suite: Suite, document: Document) -> list[Cell]:
    size = math.prod(len(values) for values in suite.matrix.values()) + len(suite.include)
    if size > MAX_CASES:
        raise document.error(("matrix",), f"has {size:,} cases; the limit is {MAX_CASES:,}. Split the suite.")
    for number, selector in enumerate(suite.exclude):
        check_selector(document, ("exclude", number), selector, suite.matrix)
    cells = [dict(zip(suite.matrix, row, strict=True)) for row in itertools.product(*suite.matrix.values())]
    if not suite.matrix and suite.include:
        cells = []
    cells = [cell for cell in cells if not any(matches(cell, selector) for selector in suite.exclude)]
    added = []
    for entry in suite.include:
        axes = {key: [value] for key, value in entry.items() if key in suite.matrix}
        extended = [cell for cell in cells if matches(cell, axes)]
        for cell in extended:
            cell.update(entry)
        if not extended:
            added.append(entry)
    if not cells and not added:
        raise document.error(("exclude",), "leaves no case. Remove an entry.")
    return [suite.params | cell for cell in cells + added]


def matches(cell: Cell, selector: Selector) -> bool:
    return all(
        key in cell and any(_same(cell[key], value) for value in values) for key, values in selector.items()
    )


def check_selector(document: Document, place: KeyPath, selector: Selector, known: Selector) -> None:
    """Refuse a selector with a key or value that no case has, since that is a typing mistake."""
    for key, values in selector.items():
        if key not in known:
            raise document.error((*place, key), f"is not in the matrix. {suggest(key, known)}")
        for value in values:
            if not any(_same(value, other) for other in known[key]):
                hint = suggest(value.text, (other.text for other in known[key]))
                raise document.error((*place, key), f"is never '{value.text}'. {hint}")


def _same(one: Value, other: Value) -> bool:
    return one.text == other.text or (type(one.value) is int and one.value == other.value)
