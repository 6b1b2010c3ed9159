"""Single settings: listing the keys of a table, and converting a value to its setting's type."""

import contextlib
import functools
import re
import tomllib
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import inspect

from lollop.errors import InputError
from lollop.tasks.table import Task
from lollop.text import plain, quoted
from lollop.worlds import any_world_type

_struct_fields = functools.cache(msgspec.structs.fields)  # which evaluates annotations each time


@dataclass(frozen=True)
class Field:
    """The declaration of one setting."""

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
        """Returns the value in this setting's type, or raises InputError. Text is parsed."""
        kind, value = self._info.type, _without_numpy(value)
        multiline = self._info.extra  # see `lines_about`
        if multiline and isinstance(value, str):
            return _tidy_lines(value)
        if multiline and isinstance(value, list) and all(type(row) is str for row in value):
            return _tidy_lines("\n".join(value))
        try:
            parsed = _parse_text(value, kind) if isinstance(value, str) else value
            return msgspec.convert(parsed, self.annotation, strict=False)
        except (msgspec.ValidationError, OverflowError):
            shown = str(value).lower() if isinstance(value, bool) else str(value)
            message = f"{self.key} must be {_describe_type(kind)}, not {quoted(shown)}."
            if isinstance(kind, inspect.TupleType):
                message += f" Its default is {msgspec.json.encode(self.default).decode()}."
            raise InputError(message) from None


@functools.cache
def fields_of(table: type[msgspec.Struct], prefix: str = "") -> dict[str, Field]:
    """Returns a table's settings by dotted key, including those of its inner tables."""
    fields: dict[str, Field] = {}
    for field in msgspec.structs.fields(table):
        key = prefix + field.name
        if _is_table(field.type):
            fields |= fields_of(field.type, f"{key}.")
        elif field.type != Task | None:  # a task adds its keys only to the runs that have one
            fields[key] = Field(key, field.type, field.default)
    return fields


def fill(table: type[msgspec.Struct], values: dict[str, Any], prefix: str = "") -> Any:
    """Makes an instance of `table` from checked values by dotted key."""
    filled = {}
    for field in _struct_fields(table):
        if _is_table(field.type):
            filled[field.name] = fill(field.type, values, f"{prefix}{field.name}.")
        elif field.type == Task | None:
            filled[field.name] = task_of(values)
        else:
            filled[field.name] = values[prefix + field.name]
    return table(**filled)


def declares(world: str, name: str) -> bool:
    """Whether a world has a setting or a table of this name. A plug-in's own meaning then wins."""
    return name in _outer_names(any_world_type(world).settings_type)


@functools.cache
def _outer_names(table: type[msgspec.Struct]) -> frozenset[str]:
    return frozenset(key.partition(".")[0] for key in fields_of(table))


def task_of(values: dict[str, Any]) -> Task | None:
    """Returns the task among checked values, if they have one."""
    has_task = "task.name" in values and not declares(values["world"], "task")
    return fill(Task, values, "task.") if has_task else None


def trials_of(values: dict[str, Any]) -> tuple[int, str]:
    """Returns the number of trials in an evaluation, and how they are combined."""
    if declares(values["world"], "trials") or declares(values["world"], "combine"):
        return 1, "mean"
    return values["trials"], values["combine"]


def _is_table(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def _without_numpy(value: Any) -> Any:
    """Converts numpy's numbers and arrays to Python's, also within a list."""
    if isinstance(value, list | tuple):
        return [item.tolist() if hasattr(item, "tolist") else item for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _tidy_lines(text: str) -> str:
    """Tidies text of several lines. A typed `\\n` ends a line, for use on the command line."""
    return "\n".join(
        line.rstrip() for line in plain(text).replace("\\n", "\n").rstrip().split("\n")
    )


def _split_at_commas(text: str) -> list[str]:
    """Splits at the commas that are outside round brackets."""
    items: list[list[str]] = []
    depth = 0
    for part in text.split(","):
        if depth <= 0:
            items.append([])
        items[-1].append(part)
        depth += part.count("(") - part.count(")")
    return [",".join(parts) for parts in items]


def _parse_text(text: str, kind: Any) -> Any:
    text = plain(text).strip()
    if isinstance(kind, inspect.StrType):
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return text[1:-1] if is_quoted else text
    if isinstance(kind, inspect.TupleType | inspect.VarTupleType):
        # An item may be a formula, whose brackets and commas are its own.
        has_formula = re.search(r"\w\s*\(|\)\s*[-+*/^,<>=]", text)
        items = text.strip("[]" if has_formula else "[]()").removesuffix(",")
        return [item.strip(" '\"") for item in _split_at_commas(items)] if items.strip() else []
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text.lower()}")["value"]
    with contextlib.suppress(ValueError):
        return float(text)
    return text


def _describe_type(kind: Any) -> str:
    if isinstance(kind, inspect.Metadata):
        return _describe_type(kind.type)
    if isinstance(kind, inspect.IntType):
        return f"a whole number from {kind.ge:,} to {kind.le:,}"
    if isinstance(kind, inspect.FloatType):
        lowest = f"from {kind.ge:,.15g} to" if kind.gt is None else f"above {kind.gt:,g} and up to"
        return f"a number {lowest} {kind.le:,.15g}"
    if isinstance(kind, inspect.TupleType):
        return f"a list of {len(kind.item_types)} values, each {_describe_type(kind.item_types[0])}"
    if isinstance(kind, inspect.VarTupleType):
        return 'a list of names, such as ["a", "b"]'
    return "true or false" if isinstance(kind, inspect.BoolType) else "text in quotes"
