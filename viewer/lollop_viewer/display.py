"""Whether a window can be opened. It imports nothing heavy."""

import os
import sys

from lollop.errors import LollopError


class NoWindowError(LollopError):
    """There is no display, or no OpenGL on it."""


def has_display() -> bool:
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in os.environ  # or it would open on the far screen
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
