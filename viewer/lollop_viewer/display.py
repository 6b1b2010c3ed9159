"""Whether a window can be opened. This module imports nothing heavy, so asking is quick."""

import os
import sys

from lollop.errors import LollopError


class NoWindowError(LollopError):
    """There is no display, or no OpenGL on it."""


def has_display() -> bool:
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in os.environ  # it would open on the remote Mac's own screen
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
