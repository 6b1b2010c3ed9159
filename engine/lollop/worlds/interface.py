"""What a world must do. A world knows genomes and bodies, and nothing of selection.

A genome is `bytes` everywhere outside its world, so that any genome can be stored and compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints, Keys
from lollop.numerics.streams import Stream
from lollop.worlds.brood import Brood
from lollop.worlds.frame import Frame
from lollop.worlds.status import Status


class Trait(NamedTuple):
    name: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Results:
    """How some creatures did, a row each."""

    status: Ints  # (n,) of Status
    traits: Floats  # (n, traits), always finite

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        statuses, traits = [part.status for part in parts], [part.traits for part in parts]
        return cls(np.concatenate(statuses), np.concatenate(traits))

    @property
    def ok(self) -> Bools:
        ok: Bools = self.status == Status.OK
        return ok

    def take(self, rows: Ints) -> "Results":
        return Results(self.status[rows], self.traits[rows])


@dataclass(frozen=True)
class Evaluation:
    """Analysis uses `clean` and selection `jittered`. Without noise they are the same."""

    clean: Results
    jittered: Results


class Pull(NamedTuple):
    handle: int  # an index into a frame's `handles`
    target: Floats  # (3,) m


class Simulation(Protocol):
    """One creature's evaluation, taken a step at a time by the same kernel."""

    @property
    def time_step(self) -> float: ...

    @property
    def steps(self) -> int:
        """The length of the whole evaluation."""

    @property
    def step(self) -> int:
        """The steps taken so far."""

    def advance(self, steps: int) -> None:
        """Go on, but not past the end."""

    def snapshot(self) -> object: ...

    def restore(self, snapshot: object) -> None:
        """It may come from another simulation that was started alike."""

    def frame(self) -> Frame: ...

    def center(self) -> Floats:
        """The frame's, at less cost."""

    def tug(self, pull: Pull | None) -> None:
        """Pull until further notice. From then on this is no evaluation, and has no end."""

    def finish(self) -> Results:
        """Go on to the end, and measure."""


class World(Protocol):
    """Making one imports no numba; only breeding and simulating do."""

    model_version: ClassVar[int]  # raised by any change that alters results
    settings_type: ClassVar[type[msgspec.Struct]]  # each field is a table of the settings file
    default_preset: ClassVar[str]  # the base of a settings file that names none
    traits: ClassVar[tuple[Trait, ...]]
    mutation_kinds: ClassVar[tuple[str, ...]]
    token_bytes: ClassVar[int]  # a genome is tokens of this size, which edit distance counts

    def __init__(self, settings: Any) -> None: ...

    def lasting(self, seconds: float) -> dict[str, Any]:
        """The changes of settings that make an evaluation this long."""

    def founder(self, stream: Stream) -> bytes: ...

    def random_genome(self, stream: Stream) -> bytes:
        """For a search without evolution, and for tests. It may be just a founder."""

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        """A child of each one or two parents, drawn from the stream with that key."""

    def evaluate(self, genomes: Sequence[bytes], jitter_keys: Keys, threads: int) -> Evaluation:
        """A row a genome. No row depends on the others, or on `threads`."""

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation: ...

    def to_text(self, genome: bytes) -> str:
        """It begins with the line `world NAME`, which only the first world may leave out."""

    def from_text(self, text: str, source: str) -> bytes:
        """The inverse of `to_text`. Errors begin with `source` and the line."""
