"""Ending quietly when X takes the window away. Xlib's own way is an error dump."""

import contextlib
import ctypes
import os
from collections.abc import Callable

_Handler = ctypes.CFUNCTYPE(ctypes.c_int)
_installed: list[object] = []  # Xlib keeps only their addresses


def when_the_window_is_lost(close: Callable[[], None]) -> None:
    def destroyed() -> int:
        close()
        return 0

    def disconnected() -> int:
        os._exit(0)  # Xlib would exit on return, and there is nothing to save

    with contextlib.suppress(OSError):  # not every system has X
        xlib = ctypes.CDLL("libX11.so.6")
        _installed[:] = _Handler(destroyed), _Handler(disconnected)
        xlib.XSetErrorHandler(_installed[0])
        xlib.XSetIOErrorHandler(_installed[1])
