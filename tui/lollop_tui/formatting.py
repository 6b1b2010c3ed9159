"""Wording that the commands and the dashboard share."""

import shlex
from pathlib import Path


def argument(path: Path) -> str:
    """A path as it must be typed in a shell."""
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )
