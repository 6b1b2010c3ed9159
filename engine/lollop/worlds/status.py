"""How an evaluation can end."""

from enum import IntEnum


class Status(IntEnum):
    """Run files store these numbers."""

    OK = 0
    NOT_VIABLE = 1
    OUT_OF_BOUNDS = 2
    TOO_LARGE = 3
    DIVERGED = 4

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")
