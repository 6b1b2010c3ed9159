"""The springs world's implementation of the `World` interface."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from lollop.numerics.arrays import Bools, Keys
from lollop.numerics.streams import Stream
from lollop.tasks.course import Course
from lollop.worlds.interface import Evaluation, Results, Simulation, World
from lollop.worlds.offspring import Brood
from lollop.worlds.springs import crossover, language, notation
from lollop.worlds.springs.settings import MUTATION_KINDS, SpringsSettings
from lollop.worlds.springs.traits import TRAITS
from lollop.worlds.trials import TaskWorld

if TYPE_CHECKING:
    from lollop.worlds.springs.evaluation import CachingEvaluator
    from lollop.worlds.springs.mutation import Mutator

LONGEST_RANDOM_GENOME = 80  # so the mean is 40, about that of evolved genomes
MATURE_POINTS = 10


class SpringsWorld(TaskWorld, World):
    model_version = 1
    settings_type = SpringsSettings
    default_preset = "thesis"
    token_bytes = language.INSTRUCTION.size
    mutation_kinds: ClassVar[tuple[str, ...]] = MUTATION_KINDS
    fixed_settings = ("mutation.crossover",)  # a run's file lists its kinds of mutation once
    body_traits = ("points", "springs")
    traits = TRAITS
    body_length = 2.0  # m; evolved bodies are a few metres long once they have collapsed
    task_parts = ("ground",)
    task_refusals: ClassVar[dict[str, str]] = {
        "obstacles": "Only its points collide, so a wall could pass between them.",
        "objects": "Only its points collide, so an object could pass between them.",
        "targets": "Its creatures have no senses to find them with.",
    }

    to_text = staticmethod(notation.to_text)
    from_text = staticmethod(notation.from_text)

    def __init__(self, settings: SpringsSettings) -> None:
        self._settings, self.task = settings, settings.task
        self.has_trial_noise = settings.physics.jitter > 0
        if settings.mutation.crossover:
            self.mutation_kinds = crossover.KINDS_WITH_CROSSOVER  # type: ignore[misc]

    def founder(self, stream: Stream) -> bytes:
        return b""

    def random_genome(self, stream: Stream) -> bytes:
        length = stream.pick(range(1, LONGEST_RANDOM_GENOME + 1))
        return self._mutator.random_instructions(length, stream)

    def mature_genome(self, stream: Stream) -> bytes:
        """Joins nearly all pairs of points, as evolved bodies do and random genomes never do."""
        draw, ops = self._mutator.random_instructions, language.Op
        body = draw(MATURE_POINTS, stream, ops.SPLIT_DUP)
        return body + draw(3 * MATURE_POINTS, stream, ops.PUSH)

    def without(self, genome: bytes, tokens: Bools) -> bytes:
        return np.frombuffer(genome, f"V{self.token_bytes}")[~tokens].tobytes()

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        """Without `mutation.crossover`, as in the thesis, a second parent passes nothing on."""
        if not self._settings.mutation.crossover:
            return self._mutator.mutate([genomes[0] for genomes in parents], keys)
        crossed = crossover.cross_all(parents, keys)
        mutated = self._mutator.mutate([child.genome for child in crossed], keys)
        return crossover.with_crossovers(crossed, mutated)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        if self.task:
            return self.evaluate_task(genomes, jitter_keys, threads)
        return self._evaluator.evaluate(genomes, jitter_keys, threads)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation | None:
        if self.task:
            return None
        return self._filming_evaluator.evaluate(genomes, jitter_keys, threads)

    def evaluate_trials(
        self, genomes: Sequence[bytes], courses: Sequence[Course], threads: int
    ) -> Results:
        from lollop.worlds.springs.task_trials import run_trials

        phenotypes = self._evaluator.phenotypes(genomes, threads)
        return run_trials(genomes, phenotypes, courses, self._settings, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        if self.task:
            return self.start_task(genome, jitter_key)
        return self._simulation(genome, jitter_key, None)

    def start_trial(self, genome: bytes, course: Course) -> Simulation:
        return self._simulation(genome, None, course)

    def _simulation(
        self, genome: bytes, jitter_key: int | None, course: Course | None
    ) -> Simulation:
        from lollop.worlds.springs.simulation import SpringsSimulation

        (phenotype,) = self._evaluator.phenotypes([genome])
        return SpringsSimulation(genome, phenotype, jitter_key, self._settings, course)

    @cached_property
    def _mutator(self) -> "Mutator":
        from lollop.worlds.springs.mutation import Mutator  # imported late, as it needs numba

        return Mutator(self._settings)

    @cached_property
    def _evaluator(self) -> "CachingEvaluator":
        from lollop.worlds.springs.evaluation import CachingEvaluator

        return CachingEvaluator(self._settings)

    @cached_property
    def _filming_evaluator(self) -> "CachingEvaluator":
        from lollop.worlds.springs.evaluation import CachingEvaluator

        return CachingEvaluator(self._settings, filming=True)
