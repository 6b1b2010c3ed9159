"""Quiet exits when the X server takes the window away. By default Xlib prints an error dump."""

import contextlib
import ctypes
import os
from collections.abc import Callable

_Handler = ctypes.CFUNCTYPE(ctypes.c_int)
_handlers: list[object] = []  # kept alive here, since Xlib holds only their addresses


def on_window_lost(close: Callable[[], None]) -> None:
    def destroyed() -> int:
        close()
        return 0

    def disconnected() -> int:
        os._exit(0)  # Xlib would exit on return, and there is nothing to save

    with contextlib.suppress(OSError):  # not every system has X
        xlib = ctypes.CDLL("libX11.so.6")
        _handlers[:] = _Handler(destroyed), _Handler(disconnected)
        xlib.XSetErrorHandler(_handlers[0])
        xlib.XSetIOErrorHandler(_handlers[1])
