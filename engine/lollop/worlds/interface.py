"""What a world must do. A world knows genomes and bodies, and nothing of selection.

A genome is `bytes` everywhere outside its world, so that any genome can be stored and compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints, Keys, Records
from lollop.numerics.streams import Stream
from lollop.numerics.threads import run_jobs
from lollop.worlds.frame import Frame
from lollop.worlds.offspring import Brood
from lollop.worlds.status import Status

TOUCHING, MOST_MOMENTS = 0.005, 1000  # in a film: m from the ground; and its length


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


class Film(NamedTuple):
    """Where a creature's parts are: at birth, then at even moments of the second half."""

    places: Records  # (moments, parts, 3) float32, in m with y up
    floors: Floats  # (parts,) the height below which each touches the ground
    interval: float  # s


class SampleTimes(NamedTuple):
    """The steps at which a film is taken."""

    first: int
    every: int
    moments: int

    @classmethod
    def of(cls, steps: int, time_step: float, interval: float) -> "SampleTimes":
        """At about this interval, unless that makes too many moments."""
        every = max(round(interval / time_step), 1, steps // 2 // MOST_MOMENTS)
        gaps = steps // 2 // every
        return cls(steps - gaps * every, every, gaps + 1)

    def steps(self) -> Ints:
        """Returns step 0 and then the step of each moment."""
        return np.append(0, self.first + self.every * np.arange(self.moments))

    def blank(self, parts: int) -> Records:
        return np.zeros((self.moments + 1, parts, 3), np.float32)


class Simulation(Protocol):
    """One creature's evaluation, taken a step at a time by the same kernel."""

    time_step: float
    steps: int  # the length of the whole evaluation
    step: int  # the steps taken so far
    trials: Sequence[str] = ()  # if it has several: equal parts, each from a fresh start
    views: Sequence[str] = ()  # if there are several ways to draw it
    view: str = ""  # the one that `frame` uses
    grows: bool = False  # whether `embryo` shows anything

    def advance(self, steps: int) -> None:
        """Go on, but not past the end."""

    def snapshot(self) -> object: ...

    def restore(self, snapshot: object) -> None:
        """It may come from another simulation that was started alike."""

    def frame(self) -> Frame: ...

    def embryo(self, share: float) -> Frame:
        """Before the first step: the body when this share of its growth is done."""
        return self.frame()

    def film(self) -> Film | None:
        """From step 0, to the end of the first trial. A world may have a faster way."""
        times = SampleTimes.of(self.steps // max(len(self.trials), 1), self.time_step, 0.05)
        frames = [self.frame()]
        for moment in range(times.moments):
            self.advance(times.every if moment else times.first)
            frames.append(self.frame())
        parts = [frame.handles[: frame.lure] for frame in frames]
        if not all(map(len, parts)):
            return None
        floors = np.full(len(parts[0]), TOUCHING)
        return Film(np.array(parts, np.float32), floors, times.every * self.time_step)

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
    optional_traits: ClassVar[tuple[str, ...]] = ()  # recorded only by runs that ask for them
    mutation_kinds: ClassVar[tuple[str, ...]]
    token_bytes: ClassVar[int]  # a genome is tokens of this size, which edit distance counts
    body_traits: ClassVar[tuple[str, ...]] = ()  # the counts that make a body plan
    has_gaits: ClassVar[bool] = True  # then it has physics.seconds and physics.time_step too
    disturbed_by: ClassVar[tuple[str, ...]] = ()  # without jitter: settings for an audit to nudge
    export_formats: ClassVar[tuple[str, ...]] = ()  # of its own, for `export`

    def __init__(self, settings: Any) -> None: ...

    def platform(self) -> str:
        """Whatever else its results depend on, such as a library's version."""
        return ""

    def lasting(self, seconds: float) -> dict[str, Any]:
        """The changes of settings that make an evaluation this long."""
        return {"physics.seconds": seconds}

    def founder(self, stream: Stream) -> bytes: ...

    def random_genome(self, stream: Stream) -> bytes:
        """For newcomers, and a search without evolution. It may be just a founder."""
        return self.founder(stream)

    def mature_genome(self, stream: Stream) -> bytes:
        """One that costs about as much to evaluate as an evolved one, for estimates."""
        return self.random_genome(stream)

    def without(self, genome: bytes, tokens: Bools) -> bytes | None:
        """With some tokens knocked out, or None where a token means nothing on its own."""
        return None

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        """A child of each one or two parents, drawn from the stream with that key."""

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        """A row a genome, whatever its batch mates and `threads`. Without keys, no jitter."""
        results = Results.joined(run_jobs(lambda each: self.start(each).finish(), genomes, threads))
        return Evaluation(results, results)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation | None:
        """With `GAIT_TRAITS` after its own. None leaves it to each simulation's `film`."""
        return None

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation: ...

    def to_text(self, genome: bytes) -> str:
        """It begins with the line `world NAME`, which only the first world may leave out."""

    def from_text(self, text: str, source: str) -> bytes:
        """The inverse of `to_text`. Errors begin with `source` and the line."""

    def export(self, genome: bytes, form: str) -> str:
        """In one of `export_formats`."""
        return self.to_text(genome)
