"""Declaring settings: each has a type, limits, a default and a line of help."""

from typing import Any

import msgspec


class Table(msgspec.Struct, forbid_unknown_fields=True):
    """The base class of a table of settings.

    Declare each setting as `name: Annotated[type, about(...)] = default`. A field whose type is
    another Table is an inner table. `__post_init__` may raise `SettingError` for values that
    contradict each other.
    """


def about(description: str, **limits: Any) -> msgspec.Meta:
    """Describes a setting, as in `Annotated[int, about("What it does.", ge=1, le=10)]`.

    Args:
        description: The help that users see.
        limits: For a number, its lowest value (`ge`, or `gt` to exclude it) and its highest (`le`).

    Returns:
        The annotation.
    """
    return msgspec.Meta(description=description, **limits)


def lines_about(description: str) -> msgspec.Meta:
    """Like `about`, for text of several lines such as a map, whose layout is kept."""
    return msgspec.Meta(description=description, extra={"lines": True})
