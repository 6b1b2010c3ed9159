"""What a selection scheme must do. A scheme knows ids, fitness and traits, and no genomes.

The generation loop asks it for births and tells it the results, until it ends the generation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import msgspec

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.numerics.ranks import best_first as best_first
from lollop.numerics.streams import Stream

NOBODY = -1


@dataclass(frozen=True)
class Candidates:
    """The living, oldest first, as selection sees them: with jitter."""

    ids: Ints
    fitness: Floats
    ok: Bools
    traits: Mapping[str, Floats]


@dataclass(frozen=True)
class Births:
    parents: Ints  # (n, 2) ids of the living, or NOBODY
    exact: Bools  # (n,) a copy of the first parent, with no mutation


@dataclass(frozen=True)
class Verdict:
    survives: Bools  # for each candidate
    ends_generation: bool


class Scheme(Protocol):
    settings_type: ClassVar[type[msgspec.Struct]]  # the keys of the [selection] table
    needs: Sequence[str] = ()  # the traits that it reads

    def __init__(self, settings: Any, population: int) -> None: ...

    def ask(self, living: Candidates, stream: Stream) -> Births:
        """At the start of a run nobody is living."""

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """The last `born` of the pool are the births just asked for."""

    def save(self) -> bytes:
        """What it remembers between generations."""
        return b""

    def restore(self, state: bytes) -> None:
        return
