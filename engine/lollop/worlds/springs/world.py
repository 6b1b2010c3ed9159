"""The springs world, as the rest of lollop sees it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lollop.numerics.arrays import Bools, Keys
from lollop.numerics.streams import Stream
from lollop.worlds.interface import Evaluation, Simulation, Trait, World
from lollop.worlds.offspring import Brood
from lollop.worlds.springs import language, notation
from lollop.worlds.springs.settings import MUTATION_KINDS, SpringsSettings

if TYPE_CHECKING:
    from lollop.worlds.springs.evaluation import Evaluator
    from lollop.worlds.springs.mutation import Mutator

LONGEST_RANDOM_GENOME = 80  # so the mean is 40, about that of evolved genomes
MATURE_POINTS = 10


class SpringsWorld(World):
    model_version = 1
    settings_type = SpringsSettings
    default_preset = "thesis"
    token_bytes = language.INSTRUCTION.size
    mutation_kinds = MUTATION_KINDS
    body_traits = ("points", "springs")
    traits = (
        Trait("distance", "m", "travel of the centre of mass along the ground, start to end"),
        Trait("late_distance", "m", "the same over the second half"),
        Trait("height", "m", "from the lowest point to the highest, at the end"),
        Trait("center_height", "m", "of the centre of mass above the lowest point, at the end"),
        Trait("upright", "", "1 if it kept enough of both heights, else 0"),
        Trait("points", "", "in the body"),
        Trait("springs", "", "in the body"),
        Trait("genome_length", "", "in instructions"),
    )

    to_text = staticmethod(notation.to_text)
    from_text = staticmethod(notation.from_text)

    def __init__(self, settings: SpringsSettings) -> None:
        self._settings = settings

    def founder(self, stream: Stream) -> bytes:
        return b""

    def random_genome(self, stream: Stream) -> bytes:
        length = stream.pick(range(1, LONGEST_RANDOM_GENOME + 1))
        return self._mutator.random_instructions(length, stream)

    def mature_genome(self, stream: Stream) -> bytes:
        """Evolved bodies are nearly complete graphs, which chance never makes."""
        draw, ops = self._mutator.random_instructions, language.Op
        body = draw(MATURE_POINTS, stream, ops.SPLIT_DUP)
        return body + draw(3 * MATURE_POINTS, stream, ops.PUSH)

    def without(self, genome: bytes, tokens: Bools) -> bytes:
        return np.frombuffer(genome, f"V{self.token_bytes}")[~tokens].tobytes()

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        """The thesis has no crossover, so a second parent passes nothing on."""
        return self._mutator.mutate([own[0] for own in parents], keys)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return self._evaluator.evaluate(genomes, jitter_keys, threads)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return self._filming_evaluator.evaluate(genomes, jitter_keys, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.springs.simulation import SpringsSimulation

        (phenotype,) = self._evaluator.phenotypes([genome])
        return SpringsSimulation(genome, phenotype, jitter_key, self._settings)

    @cached_property
    def _mutator(self) -> "Mutator":
        from lollop.worlds.springs.mutation import Mutator  # it imports numba

        return Mutator(self._settings)

    @cached_property
    def _evaluator(self) -> "Evaluator":
        from lollop.worlds.springs.evaluation import Evaluator

        return Evaluator(self._settings)

    @cached_property
    def _filming_evaluator(self) -> "Evaluator":
        from lollop.worlds.springs.evaluation import Evaluator

        return Evaluator(self._settings, filming=True)
