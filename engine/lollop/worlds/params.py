"""Copying settings into the named tuples that kernels take, since numba cannot read a Table."""

from typing import Any, NamedTuple, TypeVar

from msgspec.structs import asdict

from lollop.schema import Table

Params = TypeVar("Params", bound=NamedTuple)


def fill_params(cls: type[Params], /, *tables: Table, **computed: Any) -> Params:
    """Takes each field from `computed`, or else from the last table with a setting of its name."""
    values = {name: value for table in tables for name, value in asdict(table).items()} | computed
    return cls._make(values[name] for name in cls._fields)
