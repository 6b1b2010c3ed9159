"""What other packages add: extras, and entry points. A name of ours cannot be taken."""

import functools
import pkgutil
from typing import Any

from lollop.errors import InputError


@functools.cache
def installed(group: str) -> dict[str, str]:
    """Each name in `lollop.GROUP`, with where it is. Nothing is imported yet."""
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in sorted(entry_points(group=f"lollop.{group}"))}


def with_installed(group: str, ours: dict[str, str]) -> dict[str, str]:
    return ours | {name: place for name, place in installed(group).items() if name not in ours}


@functools.cache
def load(place: str) -> Any:
    try:
        return pkgutil.resolve_name(place)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"Cannot load {place}: {error}. Install its package again.") from error


def how_to_install(extra: str) -> str:
    return f"In lollop's folder: uv tool install '.[{extra}]', or pip install '.[{extra}]'"
