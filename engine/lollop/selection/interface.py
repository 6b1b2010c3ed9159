"""What a selection scheme must do. A scheme knows ids, fitness and traits, but no genomes.

The generation loop asks a scheme for births, and tells it their results. It repeats these two steps
until the scheme ends the generation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import msgspec
import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.numerics.ranks import best_first as best_first
from lollop.numerics.streams import Stream

NOBODY = -1  # in place of a parent's id


@dataclass(frozen=True)
class Candidates:
    """The individuals that a scheme chooses among, with a row for each, the oldest first.

    Attributes:
        ids: Their ids, in rising order.
        fitness: Their fitness with jitter. That of a failure is 0, so check `ok` too.
        ok: Whether their simulation succeeded.
        traits: A column for each recorded trait, by name, with jitter.
    """

    ids: Ints
    fitness: Floats
    ok: Bools
    traits: Mapping[str, Floats]


@dataclass(frozen=True)
class Births:
    """The births that a scheme asks for, with a row for each.

    Attributes:
        parents: Two ids of the living for each birth. The second may be NOBODY. If both are, the
            world makes a new genome.
        exact: Whether the birth is a copy of its first parent, without mutation.
    """

    parents: Ints
    exact: Bools


@dataclass(frozen=True)
class Verdict:
    """What a scheme decides once it has seen the results of its births.

    Attributes:
        survives: For each candidate, whether it lives on.
        ends_generation: If False, the scheme is asked for more births in the same generation.
    """

    survives: Bools
    ends_generation: bool


class Scheme(Protocol):
    """The base class of a selection scheme, which chooses parents and survivors.

    Attributes:
        settings_type: The Table that declares the scheme's keys in `[selection]`.
        needs: The names of the traits that the scheme reads, so that runs record them.
    """

    settings_type: ClassVar[type[msgspec.Struct]]
    needs: Sequence[str] = ()

    def __init__(self, settings: Any, population: int) -> None:
        """Takes a `settings_type` instance and the population size. May raise SettingError."""

    def ask(self, living: Candidates, stream: Stream) -> Births:
        """Returns the next births. At the start of a run, `living` is empty.

        Every random choice must be drawn from `stream`, so that the run can be repeated.
        """

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """Decides who survives. `pool` holds the living, then the `born` latest births."""

    def save(self) -> bytes:
        """Returns what the scheme remembers between generations, to be stored in the run file."""
        return b""

    def restore(self, state: bytes) -> None:
        """Takes back what `save` returned, as when a run is resumed."""
        return


def is_newborn(pool: Candidates, born: int) -> Bools:
    """Returns a mask of the last `born` rows of the pool."""
    return np.arange(len(pool.ids)) >= len(pool.ids) - born


def scores(candidates: Candidates) -> Floats:
    """Returns the fitness, with minus infinity for a failure."""
    return np.where(candidates.ok, candidates.fitness, -np.inf)
