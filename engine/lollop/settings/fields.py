"""Settings one at a time: listing a table's keys, and checking a value against its key."""

import contextlib
import functools
import tomllib
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import inspect

from lollop.errors import InputError
from lollop.text import plain, quoted


@dataclass(frozen=True)
class Field:
    key: str  # such as `physics.mass`
    annotation: Any
    default: Any

    @functools.cached_property
    def _info(self) -> Any:
        return inspect.type_info(self.annotation)

    @property
    def help(self) -> str:
        return str(self._info.extra_json_schema["description"])

    def convert(self, value: Any) -> Any:
        """The value in this setting's type. Text is read as it would be meant."""
        kind, value = self._info.type, _plain_value(value)
        if isinstance(value, str) and self._info.extra:
            return _read_lines(value)
        if self._info.extra and isinstance(value, list) and all(type(row) is str for row in value):
            return _read_lines("\n".join(value))
        try:
            meant = _read_typed(value, kind) if isinstance(value, str) else value
            return msgspec.convert(meant, self.annotation, strict=False)
        except (msgspec.ValidationError, OverflowError):
            shown = str(value).lower() if isinstance(value, bool) else str(value)
            message = f"{self.key} must be {_expected(kind)}, not {quoted(shown)}."
            if isinstance(kind, inspect.TupleType):
                message += f" Its default is {msgspec.json.encode(self.default).decode()}."
            raise InputError(message) from None


@functools.cache
def fields_of(table: type[msgspec.Struct], prefix: str = "") -> dict[str, Field]:
    """A table's settings by dotted key, those of its inner tables included."""
    found: dict[str, Field] = {}
    for field in msgspec.structs.fields(table):
        key = prefix + field.name
        if _is_table(field.type):
            found |= fields_of(field.type, f"{key}.")
        else:
            found[key] = Field(key, field.type, field.default)
    return found


def fill(table: type[msgspec.Struct], values: dict[str, Any], prefix: str = "") -> Any:
    """The table, from checked values by dotted key."""
    return table(
        **{
            field.name: fill(field.type, values, f"{prefix}{field.name}.")
            if _is_table(field.type)
            else values[prefix + field.name]
            for field in msgspec.structs.fields(table)
        }
    )


def _is_table(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def _plain_value(value: Any) -> Any:
    """numpy's numbers and arrays are welcome, as from a sweep, and in lists too."""
    if isinstance(value, list | tuple):
        return [each.tolist() if hasattr(each, "tolist") else each for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _read_lines(text: str) -> str:
    """Where only one line can be typed, `\\n` stands for a line's end."""
    return "\n".join(
        line.rstrip() for line in plain(text).replace("\\n", "\n").rstrip().split("\n")
    )


def _read_typed(text: str, kind: Any) -> Any:
    text = plain(text).strip()
    if isinstance(kind, inspect.StrType):
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return text[1:-1] if is_quoted else text
    if isinstance(kind, inspect.TupleType | inspect.VarTupleType):
        items = text.strip("[]()").removesuffix(",")
        return [item.strip(" '\"") for item in items.split(",")] if items.strip() else []
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text.lower()}")["value"]
    with contextlib.suppress(ValueError):
        return float(text)
    return text


def _expected(kind: Any) -> str:
    if isinstance(kind, inspect.Metadata):
        return _expected(kind.type)
    if isinstance(kind, inspect.IntType):
        return f"a whole number from {kind.ge:,} to {kind.le:,}"
    if isinstance(kind, inspect.FloatType):
        lowest = f"from {kind.ge:,g} to" if kind.gt is None else f"above {kind.gt:,g} and up to"
        return f"a number {lowest} {kind.le:,.0f}"
    if isinstance(kind, inspect.TupleType):
        return f"a list of {len(kind.item_types)} values, each {_expected(kind.item_types[0])}"
    if isinstance(kind, inspect.VarTupleType):
        return 'a list of names, such as ["a", "b"]'
    return "true or false" if isinstance(kind, inspect.BoolType) else "text in quotes"
