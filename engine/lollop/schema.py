"""How a table of settings is declared: each setting has a type, limits, a default and its help."""

from typing import Any

import msgspec


class Table(msgspec.Struct, forbid_unknown_fields=True):
    """Its `__post_init__` may raise `SettingError` for values that contradict each other."""


def about(description: str, **limits: Any) -> msgspec.Meta:
    """For `Annotated[int, about("What it does.", ge=1, le=10)]`."""
    return msgspec.Meta(description=description, **limits)


def lines_about(description: str) -> msgspec.Meta:
    """For text of several lines, such as a map. Its layout is kept."""
    return msgspec.Meta(description=description, extra={"lines": True})
