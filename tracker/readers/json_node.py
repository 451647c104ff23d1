"""JSON values that know their path in the file, so that an error can say where it is."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tracker.domain.metrics import LARGEST
from tracker.domain.outputs import Curve
from tracker.domain.rules import Floor
from tracker.errors import TrackerError
from tracker.readers import rows
from tracker.readers.rows import Outcome, Source
from tracker.text import codec, numerals

MAX_DEPTH = 64
MAX_MIB = 256


@dataclass(frozen=True)
class Node:
    source: Source
    value: Any
    path: str = ""

    def error(self, message: str) -> TrackerError:
        return self.source.error(self.path or None, message)

    def __getitem__(self, key: str) -> "Node":
        """A key that is absent gives a node that holds None. Letter case does not matter."""
        mapping = self.mapping()
        found = key if key in mapping else next((k for k in mapping if k.strip().lower() == key.lower()), key)
        return Node(self.source, mapping.get(found), f"{self.path}.{key}".lstrip("."))

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and set(keys) <= {key.strip().lower() for key in self.value}

    def mapping(self) -> dict[str, Any]:
        if self.value is not None and not isinstance(self.value, dict):
            raise self.error("must be an object, in braces.")
        return self.value or {}

    def members(self) -> Iterator[tuple[str, "Node"]]:
        return ((key, self[key]) for key in self.mapping())

    def items(self) -> list["Node"]:
        if self.value is not None and not isinstance(self.value, list):
            raise self.error("must be a list, in square brackets.")
        return [Node(self.source, item, f"{self.path}[{n}]") for n, item in enumerate(self.value or ())]

    def text(self) -> str:
        if isinstance(self.value, dict | list):
            raise self.error("must be text.")
        return "" if self.value is None else rows.name(str(self.value))

    def name(self) -> str:
        if not (text := self.text()):
            raise self.error("is missing or empty. Give it a value.")
        return text

    def is_true(self) -> bool:
        return self.text().lower() in ("true", "1", "yes")

    def is_number(self) -> bool:
        """Some tools write their numbers in quotes."""
        if isinstance(self.value, str):
            return numerals.printed(self.value) is not None
        return type(self.value) in (int, float)

    def figure(self) -> float | Outcome:
        """The number, or the failure that stands in its place."""
        if isinstance(self.value, int | float) and not isinstance(self.value, bool):
            return float(self.value) if abs(self.value) < 1e308 else rows.failure(str(self.value))
        text = self.text()
        parts = numerals.split(text)
        numeral, unit = parts or ("", "")
        if parts is None or unit:
            return rows.failure(text if self.value is not None else "null")
        mark = self.source.options.decimal
        if "," in numeral and numerals.is_ambiguous(numeral) and not mark:
            raise self.error(f"'{text}' is ambiguous. Settle it with --decimal point or --decimal comma.")
        value = numerals.value_of(numeral, mark or numerals.mark_shown_by(numeral) or ".")
        if value is None or not math.isfinite(value):
            raise self.error(f"'{text}' is not a number. Mend it.")
        return value

    def curves(self) -> tuple[Curve, ...]:
        """A result's curves of the loss, as comments and exports carry them."""
        found = [[loss.value for loss in curve.items()] for curve in self.items()]
        if not all(found) or not all(
            type(n) in (int, float) and abs(n) <= LARGEST for each in found for n in each
        ):
            raise self.error("are no curves. Import the file as the tracker wrote it.")
        return tuple(tuple(map(float, each)) for each in found)

    def floors(self) -> tuple[tuple[str, Floor], ...]:
        """A suite's floors by metric, as comments and exports carry them."""
        try:
            return tuple((metric, codec.decode(Floor, floor.value)) for metric, floor in self.members())
        except ValueError:
            raise self.error("are no floors. Import the file as the tracker wrote it.") from None


def looks_like_json(head: str) -> bool:
    """A leading comment counts, so that the error can say what is wrong with the file."""
    if re.match(r"\{'.*\}", head):  # A script has printed a Python dictionary.
        return False
    return bool(re.match(r'\{|\[\s*[{\[\]"]|//|/\*', head))


def parse(source: Source, text: str, first_line: int = 1, path: str = "") -> Node:
    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in pairs:
            if mapping.setdefault(key, value) is not value and mapping[key] != value:
                raise source.error(path or None, f"an object gives '{key}' two values. Keep one of them.")
        return mapping

    too_deep = source.error(first_line, f"is nested deeper than the limit of {MAX_DEPTH} levels.")
    try:
        value = json.loads(text, object_pairs_hook=no_repeats)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        line, problem = (error.lineno, error.msg) if isinstance(error, json.JSONDecodeError) else (1, error)
        fix = "Look for a comment, a comma too many or too few, or a file that was cut short."
        raise source.error(first_line + line - 1, f"is not valid JSON: {problem}. {fix}") from None
    if _is_too_deep(value):
        raise too_deep
    return Node(source, value, path)


def _is_too_deep(value: Any) -> bool:
    """Walks down one level of lists and objects at a time."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH + 1):
        below = []
        for container in level:
            children = container.values() if isinstance(container, dict) else container
            below += [child for child in children if isinstance(child, dict | list)]
        if not below:
            return False
        level = below
    return True
