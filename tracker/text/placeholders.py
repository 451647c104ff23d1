"""`{name}` placeholders in case names, commands and settings.

Unlike `str.format` this leaves other braces alone (JSON, `${HOME}`), and a value that is put in is
never read as a template itself.
"""

import re
from collections.abc import Mapping

_TOKEN = re.compile(r"\{\{|\}\}|(?<!\$)\{([A-Za-z_][\w-]*)\}")


def names(template: str) -> list[str]:
    return [match[1] for match in _TOKEN.finditer(template) if match[1]]


def escape(text: str) -> str:
    """A template that gives just this text."""
    return text.replace("{", "{{").replace("}", "}}") if names(text) or "{{" in text else text


def fill(template: str, values: Mapping[str, str]) -> str:
    """Put `values` in. `{{name}}` gives a literal `{name}`."""
    escapes = "{{" in template  # otherwise `}}` is just the end of nested JSON

    def replace(match: re.Match[str]) -> str:
        if match[1]:
            return values[match[1]]
        return match[0][0] if escapes else match[0]

    return _TOKEN.sub(replace, template)
