"""Finding and loading the worlds, schemes and presets that other packages add as entry points."""

import functools
import pkgutil
from typing import Any

from lollop.errors import InputError


@functools.cache
def installed(group: str) -> dict[str, str]:
    """Returns the `module:object` of each entry point in `lollop.GROUP`, and imports none."""
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in sorted(entry_points(group=f"lollop.{group}"))}


def with_installed(group: str, built_in: dict[str, str]) -> dict[str, str]:
    """Adds the installed plug-ins to the built-in ones, whose names they cannot take."""
    return built_in | {
        name: target for name, target in installed(group).items() if name not in built_in
    }


@functools.cache
def load(target: str) -> Any:
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"Cannot load {target}: {error}. Install its package again.") from error


def how_to_install(extra: str) -> str:
    return f"In lollop's folder: uv tool install '.[{extra}]', or pip install '.[{extra}]'"
