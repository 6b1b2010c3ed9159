"""Whether a window can be opened, and what happens if it is lost. It imports nothing heavy."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Callable

from lollop.errors import LollopError

_Handler = ctypes.CFUNCTYPE(None)  # Xlib ignores what its error handlers return
_handlers: list[object] = []  # kept alive here, since Xlib holds only their addresses


class NoWindowError(LollopError):
    """There is no display, or no OpenGL on it."""


def has_display() -> bool:
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in os.environ  # it would open on the remote Mac's own screen
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def on_window_lost(close: Callable[[], None]) -> None:
    """Ends quietly if the X server takes the window away. Xlib would print an error dump."""
    with contextlib.suppress(OSError):  # not every system has X
        xlib = ctypes.CDLL("libX11.so.6")
        # After a lost connection Xlib would exit anyway, and there is nothing to save.
        _handlers[:] = _Handler(close), _Handler(lambda: os._exit(0))
        xlib.XSetErrorHandler(_handlers[0])
        xlib.XSetIOErrorHandler(_handlers[1])
