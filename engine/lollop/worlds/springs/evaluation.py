"""Evaluates genomes with a cache, so that a body is built and run without jitter only once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.lanes import native_width
from lollop.worlds.gaits.descriptors import round_and_label
from lollop.worlds.interface import Evaluation, Results
from lollop.worlds.springs.builder import Builder, SpringBody
from lollop.worlds.springs.compiled_model import CompiledModel, compile_body
from lollop.worlds.springs.jobs import EMPTY_ROW, FIRST_GAIT_COLUMN, simulate_all
from lollop.worlds.springs.language import INSTRUCTION
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import MEASURES, TOO_LARGE, TRAIT_LIMIT, TRAITS, score
from lollop.worlds.trait_records import blank_records, results_of


@dataclass(eq=False, slots=True)
class Phenotype:
    """The cached results for one distinct body."""

    body: SpringBody | None  # None if the genome exceeded a limit
    model: CompiledModel | None  # None if there is nothing to simulate
    measured: Floats | None  # the result row without jitter, once it is known

    def sizes(self, genome: bytes) -> tuple[int, int, int]:
        """Returns the numbers of points (or TOO_LARGE), springs and instructions."""
        length = len(genome) // INSTRUCTION.size
        if self.body is None:
            return TOO_LARGE, 0, length
        return len(self.body.points), len(self.body.ends), length


class CachingEvaluator:
    """Evaluates genomes in `width` SIMD lanes. With `filming`, it adds the gait traits."""

    def __init__(
        self, settings: SpringsSettings, width: int | None = None, filming: bool = False
    ) -> None:
        self._settings, self._filming = settings, filming
        self._width = width or native_width()
        self._builder = Builder(settings)
        # The cache has two generations, each keyed both by genome and by body. Offspring resemble
        # their parents, so older entries are seldom needed and are dropped.
        self._recent: dict[object, Phenotype] = {}
        self._older: dict[object, Phenotype] = {}
        self._largest_call = 0

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        phenotypes, physics = self.phenotypes(genomes), self._settings.physics
        keys = jitter_keys.tolist() if jitter_keys is not None and physics.jitter else []
        jittered = [row for row in range(len(keys)) if phenotypes[row].model]
        unmeasured = [entry for entry in dict.fromkeys(phenotypes) if entry.measured is None]
        wanted = [(phenotypes[row], keys[row]) for row in jittered]
        wanted += [(phenotype, None) for phenotype in unmeasured]
        inputs = [BodyInput(phenotype.model, key) for phenotype, key in wanted if phenotype.model]
        rows = simulate_all(inputs, physics, self._width, threads, self._filming)

        for phenotype, row in zip(unmeasured, rows[len(jittered) :], strict=True):
            phenotype.measured = row.copy()
        clean = np.array([entry.measured for entry in phenotypes]).reshape(-1, len(EMPTY_ROW))
        with_jitter = clean.copy()
        with_jitter[jittered] = rows[: len(jittered)]
        sizes: Ints = np.array(list(map(Phenotype.sizes, phenotypes, genomes))).reshape(-1, 3)
        return Evaluation(self._results(clean, sizes), self._results(with_jitter, sizes))

    def _results(self, rows: Floats, sizes: Ints) -> Results:
        records = blank_records(TRAITS, len(rows))
        score(rows[:, :FIRST_GAIT_COLUMN].reshape(-1, 3, MEASURES), sizes, self._settings, records)
        results = results_of(records, TRAIT_LIMIT)
        if not self._filming:
            return results
        gaits = round_and_label(rows[:, FIRST_GAIT_COLUMN:]) * results.ok[:, None]
        return Results(results.status, np.hstack([results.traits, gaits]))

    def phenotypes(self, genomes: Sequence[bytes]) -> list[Phenotype]:
        self._largest_call = max(self._largest_call, len(genomes))
        if len(self._recent) > 4 * self._largest_call:
            self._older, self._recent = self._recent, {}
        return [self._look_up(genome) or self._build(genome) for genome in genomes]

    def _look_up(self, key: object) -> Phenotype | None:
        """Returns a cached phenotype, and marks it as recently used."""
        phenotype = self._recent.get(key) or self._older.get(key)
        if phenotype:
            self._recent[key] = phenotype
        return phenotype

    def _build(self, genome: bytes) -> Phenotype:
        body = self._builder.build(genome)
        if body is None or len(body.points) == 0:
            phenotype = Phenotype(body, None, EMPTY_ROW)
        else:
            key = body.cache_key()
            phenotype = self._recent[key] = self._look_up(key) or Phenotype(
                body, compile_body(body, self._settings.physics), None
            )
        self._recent[genome] = phenotype
        return phenotype
