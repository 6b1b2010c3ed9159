"""How an evaluation can end."""

from enum import IntEnum


class Status(IntEnum):
    """Whether a creature was evaluated, or why not. Run files store these numbers."""

    OK = 0
    NOT_VIABLE = 1  # the genome builds no body that can move
    OUT_OF_BOUNDS = 2  # the creature left its world's bounds
    TOO_LARGE = 3  # the body exceeds its world's limits
    DIVERGED = 4  # the physics became unstable

    @property
    def label(self) -> str:
        """The name that users see, such as `not-viable`."""
        return self.name.lower().replace("_", "-")
