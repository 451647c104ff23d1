"""The report's words in one language, from templates/phrases/ and the user's overrides."""

import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

from tracker import bundled
from tracker.domain import reasons, units
from tracker.domain.reasons import Reason
from tracker.errors import TrackerError, suggest
from tracker.report import markdown
from tracker.text import placeholders
from tracker.text.textfile import read_text

# A user may add phrases to these groups, for the names that their own suites bring.
OPEN_GROUPS = ("metric", "unit", "fact", "timed", "axis")


class Phrases:
    def __init__(self, lang: str, overrides: Path | None = None) -> None:
        self.lang = lang
        self._words = {f"reason.{key}": english for key, english in reasons.ENGLISH.items()}
        self._words |= _read(bundled.TEMPLATES / "phrases" / f"{lang}.toml", "utf-8")
        if overrides and (path := overrides / "phrases" / f"{lang}.toml").exists():
            self._override(path)

    def __call__(self, key: str, **values: object) -> str:
        """Fill a phrase in. Values go in as they are, so the caller must make other people's text safe."""
        singular = self._words.get(f"{key}_one") if values.get("n") == 1 else None
        template = singular or self._words[key]
        return placeholders.fill(template, {name: str(value) for name, value in values.items()})

    def of_groups(self, groups: Iterable[str]) -> dict[str, str]:
        """The phrases of these groups with their placeholders, for the dashboard's scripts to fill in."""
        return {key: text for key, text in self._words.items() if key.partition(".")[0] in groups}

    def join(self, items: Iterable[str], limit: int = 8) -> str:
        words = list(items)
        if len(words) > limit:
            words = [*words[: limit - 1], self("more", n=len(words) - limit + 1)]
        if len(words) < 2:
            return "".join(words)
        return self("and", most=self("comma").join(words[:-1]), last=words[-1])

    def term(self, group: str, name: str, quote: Callable[[object], str] = markdown.text) -> str:
        """A metric, unit or fact, translated if it is one of the tracker's own."""
        return self._words.get(f"{group}.{name}") or quote(name)

    def amount(self, value: float, unit: str) -> str:
        value, unit = units.readable(value, unit)
        figure = markdown.number(value, unit)
        return f"{figure}%" if unit == "%" else f"{figure} {self.term('unit', unit)}".strip()

    def reason(self, reason: Reason) -> str:
        if not reason.key:
            return markdown.code(reason)
        values = {
            name: value if name != "text" and re.fullmatch(r"-?[0-9.]+", value) else markdown.code(value)
            for name, value in reason.values
        }
        return self(f"reason.{reason.key}", **values)

    def _override(self, path: Path) -> None:
        for key, template in _read(path).items():
            if key not in self._words and key.split(".")[0] not in OPEN_GROUPS:
                raise TrackerError(f"{path}: unknown phrase '{key}'. {suggest(key, self._words)}")
            known = placeholders.names(self._words.get(key.removesuffix("_one"), ""))
            for name in set(placeholders.names(template)) - set(known):
                raise TrackerError(f"{path}: {key}: unknown placeholder {{{name}}}. {suggest(name, known)}")
            self._words[key] = template


def _read(path: Path, encoding: str | None = None) -> dict[str, str]:
    try:
        data = tomllib.loads(read_text(path, limit_mib=1, encoding=encoding))
    except tomllib.TOMLDecodeError as error:
        raise TrackerError(f'{path}: {error}. Write each phrase as key = "text".') from None
    flat: dict[str, str] = {}
    for key, value in data.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": str(text) for name, text in value.items()}
        else:
            flat[key] = str(value)
    return flat
