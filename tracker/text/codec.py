"""Dataclasses to JSON values and back, for the database and for what comments and exports carry."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

T = TypeVar("T")


def encode(value: object, without: set[str] | None = None) -> Any:
    """Fields that have their default are left out."""
    kind: Any = type(value)
    return _adapter(kind).dump_python(value, mode="json", exclude=without, exclude_defaults=True)


def decode(kind: type[T], data: object) -> T:
    """Raises ValueError with the first thing that is wrong."""
    try:
        value: T = _adapter(cast(Any, kind)).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
