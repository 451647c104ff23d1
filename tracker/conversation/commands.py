"""Find the commands in a comment, and read each one's words."""

import difflib
import re
from dataclasses import dataclass
from datetime import date

from markdown_it import MarkdownIt

MOST = 10  # in one comment
SPELLINGS = {
    "accept": "/tracker accept ID NOTE",
    "dismiss": "/tracker dismiss ID NOTE",
    "exclude": "/tracker exclude YYYY-MM-DD NOTE",
    "retire": "/tracker retire GLOB NOTE",
    "bisect": "/tracker bisect ID",
    "patch": "/tracker patch ID",
    "compare": "/tracker compare [GLOB]",
}
_UNDOABLE = ("accept", "dismiss", "exclude", "retire")
_START = re.compile(r"\s*/tracker(\s|$)", re.IGNORECASE)
_WORD = re.compile(r"""\s*(?:`([^`]*)`|"([^"]*)"|'([^']*)'|(\S+))(.*)""")


class Misspelt(Exception):
    def __init__(self, *spellings: str) -> None:
        self.spellings = spellings


@dataclass(frozen=True)
class Command:
    verb: str
    number: int = 0  # of an incident, or of what is to be undone
    night: date | None = None
    cases: tuple[str, ...] = ()
    note: str = ""
    is_undo: bool = False


def lines_in(text: str) -> list[str]:
    """Only plain paragraphs count. What is quoted, fenced, listed or hidden is not the writer's own order."""
    tokens = MarkdownIt().parse(text) if "/tracker" in text.lower() else []
    found = []
    for token in (each for each in tokens if each.type == "inline" and each.level == 1 and each.map):
        assert token.map is not None
        lines = text.split("\n")[token.map[0] : token.map[1]]
        shown = [child.content for child in token.children or () if child.type == "text"]
        found += [line.strip() for line in lines if _START.match(line) and any(map(_START.match, shown))]
    return found


def read(line: str) -> Command:
    """Raises Misspelt."""
    verb, rest = _first_word(_first_word(line)[1])
    verb = verb.lower()
    if verb not in SPELLINGS:
        near = difflib.get_close_matches(verb, SPELLINGS, n=1)
        raise Misspelt(*(SPELLINGS[each] for each in near or SPELLINGS))
    word, note = _first_word(rest)
    try:
        if word == "--undo" and verb in _UNDOABLE:
            return Command(verb, _number(_first_word(note)[0]), is_undo=True)
        if verb == "compare":
            return Command(verb, cases=tuple(each.strip("`\"'") for each in rest.split()))
        if verb in ("bisect", "patch"):
            return Command(verb, _number(word))
        note = note.removeprefix("--note").strip()
        if not note:
            raise ValueError
        if verb == "exclude":
            return Command(verb, night=date.fromisoformat(word), note=note)
        return (
            Command(verb, cases=(word,), note=note)
            if verb == "retire"
            else Command(verb, _number(word), note=note)
        )
    except ValueError:
        raise Misspelt(f"/tracker {verb} --undo NUMBER" if word == "--undo" else SPELLINGS[verb]) from None


def _first_word(text: str) -> tuple[str, str]:
    match = _WORD.match(text)
    return ("".join(filter(None, match.groups()[:4])), match[5].strip()) if match else ("", "")


def _number(word: str) -> int:
    return int(word.removeprefix("#").rstrip(":,"))
