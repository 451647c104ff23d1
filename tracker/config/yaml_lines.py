"""Parse YAML, keeping the line of every value and the spelling of every scalar.

PyYAML's own loader follows YAML 1.1, where `no` is false, `1e3` is text, a SHA such as `0123456` is
an octal number and a repeated key silently wins. Here every scalar stays text until the schema says
what it is.
"""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.resolver import BaseResolver

from tracker.errors import TrackerError
from tracker.text.textfile import read_text

MAX_MIB = 1
MAX_DEPTH = 32
MAX_VALUES = 100_000  # counted with aliases expanded

KeyPath = tuple[str | int, ...]  # the keys and list positions that lead to a value

_TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels."
_PLAIN_TAG = "plain"
_NULLS = ("", "~", "null", "Null", "NULL")


class Plain(str):
    """A scalar written without quotes, which may therefore be a number or a truth value."""


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    lines: dict[KeyPath, int]

    def error(self, place: KeyPath, message: str) -> TrackerError:
        """An error at `place`, or at the nearest thing around it that is in the file."""
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines), ())
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place).lstrip(".")
        if path:
            message = f"{path}: {message}"
        return TrackerError(f"{self.name}:{self.lines.get(known, 1)}: {message}")


class _Mistake(Exception):
    """Something that PyYAML would accept or word differently. `load` adds the file's name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


def load(path: Path, name: str | None = None) -> Document:
    name = name or str(path)
    text = read_text(path, MAX_MIB)
    builder = _Builder()
    try:
        return Document(name, builder.only_document(text), builder.lines)
    except _Mistake as mistake:
        raise TrackerError(f"{name}:{mistake}") from None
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
        if "\xa0" in lines[near]:
            return TrackerError(f"{name}:{near + 1}: holds a no-break space. Type a plain one.")
        if lines[near].startswith("```"):
            return TrackerError(f"{name}:{near + 1}: holds a Markdown fence. Remove it.")
    if "nesting depth" in str(error.problem):
        return TrackerError(f"{name}:{number + 1}: {_TOO_DEEP}")
    start = f" (in what starts on line {error.context_mark.line + 1})" if error.context_mark else ""
    return TrackerError(
        f"{name}:{number + 1}: not valid YAML: {error.problem}{start}. Check the indentation, "
        "and put single quotes round text that starts with '{' or holds ': ' or a backslash."
    )


class _Loader(Composer, BaseResolver):
    """PyYAML's Python composer, fed by the fast C parser.

    The C composer is not used: it cannot be given a depth limit, and it recurses on the C stack.
    """

    def __init__(self, text: str) -> None:
        Composer.__init__(self)
        BaseResolver.__init__(self)
        parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text)
        self.check_event = parser.check_event
        self.peek_event = parser.peek_event
        self.get_event = parser.get_event
        self.dispose = parser.dispose
        self.depth = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        event = self.peek_event()
        if self.depth > MAX_DEPTH:
            raise _Mistake(_line(event), _TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(self.get_event())
        self.anchors.pop(event.anchor, None)  # YAML lets an anchor be defined again, and PyYAML does not
        if isinstance(event, yaml.ScalarEvent) and not event.style and not event.tag:
            event.tag = _PLAIN_TAG
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def _alias(self, event: yaml.AliasEvent) -> yaml.Node:
        """The anchored node, but on the alias's line."""
        anchored = self.anchors.get(str(event.anchor))
        # A node that has not ended yet would contain itself.
        if anchored is None or anchored.end_mark is None:
            raise _Mistake(_line(event), f"*{event.anchor} is not defined above. Quote it if it is text.")
        node = copy.copy(anchored)
        node.start_mark = event.start_mark
        return node


class _Builder:
    """Turns nodes into dicts, lists and text, and records the line of each value."""

    def __init__(self) -> None:
        self.lines: dict[KeyPath, int] = {}
        self.count = 0

    def only_document(self, text: str) -> Any:
        """Empty documents, as after a closing `---`, do not count."""
        data = None
        for root in yaml.compose_all(text, _Loader):  # type: ignore[arg-type]
            value = self.value(root, (), 1)
            if value is None:
                continue
            if data is not None:
                raise _Mistake(_line(root), "starts a second document. Keep one in each file.")
            data = value
        return data

    def value(self, node: yaml.Node, place: KeyPath, parent_line: int) -> Any:
        # What an alias brings in was written further up. It counts as being on the alias's line.
        line = max(_line(node), parent_line)
        self.lines.setdefault(place, line)
        self.count += 1
        if self.count > MAX_VALUES:
            raise _Mistake(line, f"has more than the limit of {MAX_VALUES:,} values, aliases expanded.")
        if len(place) > MAX_DEPTH:  # aliases can nest deeper than the text does
            raise _Mistake(line, _TOO_DEEP)
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, place, line)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*place, number), line) for number, item in enumerate(node.value)]
        if node.tag != _PLAIN_TAG:
            return node.value
        return None if node.value in _NULLS else Plain(node.value)

    def mapping(self, node: yaml.MappingNode, place: KeyPath, parent_line: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, max(_line(key_node), parent_line)
            if not isinstance(key_node, yaml.ScalarNode):
                raise _Mistake(line, "a key must be a name. Quote text that starts with '{'.")
            if key in own:
                first = self.lines[(*place, key)]
                raise _Mistake(line, f"'{key}' is already set on line {first}. Keep one of the two.")
            self.lines[(*place, key)] = line
            value = self.value(value_node, (*place, key), line)
            if key != "<<":
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _Mistake(line, "'<<' merges mappings only.")
                merged = source | merged
        return merged | own


def _line(item: yaml.Node | yaml.Event) -> int:
    return item.start_mark.line + 1 if item.start_mark else 1
