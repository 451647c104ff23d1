"""Parse YAML, keeping the line of every value and the spelling of every scalar.

PyYAML's own loader follows YAML 1.1, where `no` is false, `1e3` is text, a SHA such as `0123456` is
an octal number and a repeated key silently wins. Here every scalar stays text until the schema says
what it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tracker.errors import TrackerError
from tracker.text.textfile import read_text

MAX_MIB = 1
MAX_DEPTH = 32
MAX_VALUES = 100_000  # counted with aliases expanded

Place = tuple[str | int, ...]


class Plain(str):
    """A scalar written without quotes, which may therefore be a number or a truth value."""


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    lines: dict[Place, int]

    def error(self, place: Place, message: str) -> TrackerError:
        """An error at `place`, or at the nearest thing around it that is in the file."""
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines), ())
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place).lstrip(".")
        return TrackerError(f"{self.name}:{self.lines.get(known, 1)}: {path}{': ' if path else ''}{message}")


def load(path: Path, name: str | None = None) -> Document:
    name = name or str(path)
    text = read_text(path, MAX_MIB)
    builder = _Builder(name, yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    try:
        return Document(name, builder.document(), builder.lines)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(name, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise TrackerError(f"{name}:{line}: holds a control character. Remove it.") from None


def _syntax_error(name: str, text: str, error: yaml.MarkedYAMLError) -> TrackerError:
    lines = text.split("\n")
    number = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    line = lines[number]
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return TrackerError(f"{name}:{number + 1}: is indented with a tab. YAML allows only spaces there.")
    for near in range(max(0, number - 1), number + 1):
        if "\xa0" in lines[near] or lines[near].startswith("```"):
            what = (
                "a no-break space. Type a plain one"
                if "\xa0" in lines[near]
                else "a Markdown fence. Remove it"
            )
            return TrackerError(f"{name}:{near + 1}: holds {what}.")
    if "nesting depth" in str(error.problem):
        return TrackerError(f"{name}:{number + 1}: is nested deeper than the limit of {MAX_DEPTH} levels.")
    start = f" (in what starts on line {error.context_mark.line + 1})" if error.context_mark else ""
    return TrackerError(
        f"{name}:{number + 1}: not valid YAML: {error.problem}{start}. Check the indentation, "
        "and put single quotes round text that starts with '{' or holds ': ' or a backslash."
    )


class _Builder:
    def __init__(self, name: str, events: Iterator[yaml.Event]) -> None:
        self.name = name
        self.events = events
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0

    def document(self) -> Any:
        data = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                start = next(self.events)
                value = self.value(start, ())
                if data is not None and value is not None:
                    raise self.error(start, "starts a second document. Keep one in each file.")
                data = data if value is None else value
        return data

    def error(self, event: yaml.Event, message: str) -> TrackerError:
        return TrackerError(f"{self.name}:{_line(event)}: {message}")

    def value(self, event: yaml.Event, place: Place) -> Any:
        if len(place) > MAX_DEPTH:
            raise self.error(event, f"is nested deeper than the limit of {MAX_DEPTH} levels.")
        self.lines.setdefault(place, _line(event))
        before = self.count
        self.count += 1
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"*{event.anchor} is not defined above. Quote it if it is text.")
            value, size = self.anchors[event.anchor]
            self.count += size
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value
            if not event.style and not event.tag:
                value = None if value in ("", "~", "null", "Null", "NULL") else Plain(value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*place, n)) for n, item in enumerate(self.children())]
        else:
            value = self.mapping(place)
        if self.count > MAX_VALUES:
            raise self.error(event, f"has more than the limit of {MAX_VALUES:,} values, aliases expanded.")
        if isinstance(event, yaml.NodeEvent) and event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = (value, self.count - before)
        return value

    def children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for event in self.children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.error(event, "a key must be a name. Quote text that starts with '{'.")
            key = event.value
            if key in own:
                first = self.lines[(*place, key)]
                raise self.error(event, f"'{key}' is already set on line {first}. Keep one of the two.")
            self.lines[(*place, key)] = _line(event)
            value = self.value(next(self.events), (*place, key))
            if key != "<<":
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self.error(event, "'<<' merges mappings only.")
                merged = source | merged
        return merged | own


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1
