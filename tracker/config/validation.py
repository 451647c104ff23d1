"""Check a YAML document against a model, and say where and how to mend what is wrong."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from tracker.config.yaml_lines import Document, KeyPath, Plain
from tracker.domain.results import Scalar
from tracker.errors import TrackerError, suggest
from tracker.text import placeholders


class UnknownKey(ValueError):
    def __init__(self, key: str, valid: list[str]) -> None:
        super().__init__(f"unknown key. {suggest(key, valid)}")
        self.key = key


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if data is None:
            return {}
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise UnknownKey(key, list(cls.model_fields))
        return {key: value for key, value in data.items() if value is not None}


@dataclass(frozen=True)
class Value:
    """A parameter: what it means, and how it was written (`3.10` must not become `3.1` in a name)."""

    value: Scalar
    text: str


def value_of(raw: Any) -> Value:
    if not isinstance(raw, str):
        raise ValueError(f"must be a single word or number, not {_describe(raw)}.")
    text = str(raw)
    if isinstance(raw, Plain):
        if text.lower() in ("true", "false"):
            return Value(text.lower() == "true", text)
        if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,17})", text):
            return Value(int(text), text)
        if re.fullmatch(r"[-+]?((0|[1-9][0-9]*)?\.[0-9]+|[0-9](?=[eE]))([eE][-+]?[0-9]{1,2})?", text):
            number = float(text)
            if "e" in text.lower() and number.is_integer():  # 1e3 is whole, but 3.0 is not
                return Value(int(number), text)
            return Value(number, text)
    return Value(text, text)


def _whole(raw: Any) -> Any:
    try:
        number = float(raw)
    except (TypeError, ValueError):
        return raw
    return int(number) if math.isfinite(number) and number.is_integer() else raw


def _listed(raw: Any) -> Any:
    return [raw] if isinstance(raw, str) else raw


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character. Remove it.")
    return text


def _env_names(env: dict[str, str]) -> dict[str, str]:
    for name in env:
        if not re.fullmatch(r"[^=\s\x00]+", name):
            raise ValueError(f"'{name}' is not the name of a variable. Write NAME: value.")
    return env


@dataclass(frozen=True)
class OrElse:
    """Adds a second way to write a value to its JSON Schema. `other` makes it from the usual schema."""

    other: Callable[[dict[str, Any]], dict[str, Any]]

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        usual = handler(core)
        return {"anyOf": [usual, self.other(usual)]}


def lower_case(raw: Any) -> Any:
    return raw.lower() if isinstance(raw, str) else raw


T = TypeVar("T")
M = TypeVar("M", bound=Model)
WORD: dict[str, Any] = {
    "type": ["string", "number", "boolean"]
}  # an editor does not see `1` or `true` as text
Param = Annotated[Value, PlainValidator(value_of), WithJsonSchema(WORD)]
Whole = Annotated[int, BeforeValidator(_whole)]
Text = Annotated[str, AfterValidator(_no_nul)]
Name = Annotated[str, Field(min_length=1), AfterValidator(_no_nul)]
Env = Annotated[dict[str, Text], AfterValidator(_env_names)]
OneOrMore = Annotated[list[T], BeforeValidator(_listed), OrElse(lambda usual: usual["items"])]

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "list": "a list, such as [a, b]",
    "dict": "a mapping of `name: value` lines",
    "model": "a mapping of `name: value` lines",
}


def validate(model: type[M], document: Document) -> M:
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        problems = [str(document.error(*explain(detail))) for detail in error.errors()]
        raise TrackerError("\n".join(problems[:10])) from None


def explain(detail: Any) -> tuple[KeyPath, str]:
    """Turn one of pydantic's errors into a place and a sentence."""
    place, kind, given = tuple(detail["loc"]), detail["type"], detail["input"]
    if kind == "value_error":
        cause = detail["ctx"]["error"]
        return ((*place, cause.key) if isinstance(cause, UnknownKey) else place), str(cause)
    if kind == "missing":
        return place, "is required. Add it."
    if kind == "literal_error":
        valid = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
        return place, f"cannot be {_describe(given)}. {suggest(str(given), valid)}"
    if kind.endswith("too_short"):
        return place, "is empty. Give it a value."
    if expected := _EXPECTED.get(kind.split("_")[0]):
        unquoted = isinstance(given, dict) and all(value is None for value in given.values())
        hint = " Put quotes round text that starts with '{'." if unquoted and given else ""
        return place, f"must be {expected}, not {_describe(given)}.{hint}"
    return place, f"{detail['msg'].replace('Input should', 'must')}, not {_describe(given)}."


def check_placeholders(document: Document, place: KeyPath, template: str, known: set[str]) -> None:
    for name in re.findall(r"(?<![{$])\{(\w+)[:!][^{}]*\}", template):
        if name in known:
            raise document.error(place, f"{{{name}}} takes no format. Write the value as it should appear.")
    for name in placeholders.names(template):
        if name not in known:
            literal = f"Write {{{{{name}}}}} for literal braces."
            raise document.error(place, f"unknown placeholder {{{name}}}. {suggest(name, known)} {literal}")


def _describe(given: Any) -> str:
    if given is None:
        return "empty"
    if isinstance(given, dict | list):
        return "a mapping" if isinstance(given, dict) else "a list"
    return f"'{str(given)[:60]}'"
