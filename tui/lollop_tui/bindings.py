"""Declaring key bindings, and finding what the help and the search for keys show."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.screen import Screen

_UNUSED_ACTIONS = ("scroll_", "page_", "screen.copy")  # Textual's defaults, which do nothing here
_PLAINER = {"Focus Next": "Next panel", "Focus Previous": "Previous panel"}  # than Textual's words


def bind(keys: str, action: str, text: str, label: str = "", symbol: str | None = None) -> Binding:
    """`text` is for the help. A `label` also puts the key, or its `symbol`, in the key bar."""
    return Binding(keys, action, label or text, bool(label), symbol, tooltip=text)


class KeyHelp(NamedTuple):
    keys: str
    text: str
    run: Callable[[], Awaitable[Any]]


def focused_help(screen: Screen[Any]) -> str:
    """The `help_text` of the focused panel, or else of the nearest tab or screen around it."""
    nodes = (screen.focused or screen).ancestors_with_self
    return next(filter(None, (getattr(node, "help_text", "") for node in nodes)), "")


def active_keys(screen: Screen[Any]) -> list[KeyHelp]:
    """The keys that work on a screen right now, starting with those of the focused widget."""
    by_action: dict[tuple[int, str], KeyHelp] = {}
    for node, binding, _, _ in screen.active_bindings.values():
        text = binding.tooltip or _PLAINER.get(binding.description, binding.description)
        if binding.system or not text or binding.action.startswith(_UNUSED_ACTIONS):
            continue
        keys = screen.app.get_key_display(Binding(binding.key, ""))
        if earlier := by_action.get((id(node), binding.action)):
            keys = f"{earlier.keys} {keys}"
        run = functools.partial(screen.app.run_action, binding.action, node)
        by_action[id(node), binding.action] = KeyHelp(keys, text, run)
    return list(by_action.values())
