"""The Jinja templates: the user's where there are any, else the shipped ones."""

import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from tracker import bundled
from tracker.domain.reasons import Reason
from tracker.errors import TrackerError
from tracker.report import markdown
from tracker.report.phrases import Phrases
from tracker.text.textfile import read_text


class _ReasonText(str):
    """To a template a reason is text, to search, cut or compare. `say.reason` can still translate it."""

    key: str
    values: tuple[tuple[str, str], ...]


class _Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        return _for_template(super().getattr(obj, attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _for_template(super().getitem(obj, argument))


def _for_template(value: object) -> object:
    if not isinstance(value, Reason):
        return value
    text = _ReasonText(value)
    text.key, text.values = value.key, value.values
    return text


class Templates:
    def __init__(self, lang: str, overrides: Path | None = None) -> None:
        if overrides and not overrides.is_dir():
            raise TrackerError(f"{overrides}: is not a folder. Check `templates` in tracker.yaml.")
        self.say = Phrases(lang, overrides)
        self._overrides = overrides
        self._jinja = _Environment(
            loader=jinja2.FunctionLoader(self._source),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._jinja.globals["say"] = self.say
        for name in ("text", "code", "row", "log_block", "commit", "number"):
            self._jinja.filters[name] = getattr(markdown, name)

    def render(self, name: str, **context: object) -> str:
        try:
            text = self._jinja.get_template(name).render(context)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if self._overrides and Path(f.filename).is_relative_to(self._overrides)]
            if not own or not own[-1].filename.endswith(".j2"):
                raise
            where = f"{own[-1].filename}:{own[-1].lineno}"
            raise TrackerError(
                f"{where}: {error}. Mend the template, or remove it to use the shipped one."
            ) from None
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def _source(self, name: str) -> tuple[str, str, Callable[[], bool]] | None:
        """`shipped/NAME` is always the shipped template, so that an override can extend it."""
        own = [self._overrides / name] if self._overrides else []
        for path in [*own, bundled.TEMPLATES / name.removeprefix("shipped/")]:
            if path.is_file():
                return read_text(path, limit_mib=1), str(path), lambda: True
        return None
