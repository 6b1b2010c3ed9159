"""Evaluates genomes with a cache, so that a body is built and run without jitter only once."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.lanes import native_width
from lollop.worlds.interface import Evaluation, Results
from lollop.worlds.springs.jobs import EMPTY_ROW, FIRST_GAIT_COLUMN, simulate_all
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.phenotypes import Phenotype, build_phenotypes, sizes_of
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import MEASURES, TRAIT_LIMIT, TRAITS, score
from lollop.worlds.trait_records import blank_records, results_of, rounded

CACHED_CALLS = 6  # the cache holds up to this many times the genomes of the largest call


class CachingEvaluator:
    """Evaluates genomes in `width` SIMD lanes. With `filming`, it adds the gait traits."""

    def __init__(
        self, settings: SpringsSettings, width: int | None = None, filming: bool = False
    ) -> None:
        self._settings, self._filming = settings, filming
        self._width = width or native_width()
        self._by_genome: dict[bytes, Phenotype] = {}
        self._by_model: dict[bytes, Phenotype] = {}
        self._largest_call = 0

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        phenotypes, physics = self.phenotypes(genomes, threads), self._settings.physics
        keys = jitter_keys.tolist() if jitter_keys is not None and physics.jitter else []
        models = {row: model for row in range(len(keys)) if (model := phenotypes[row].model)}
        inputs, jittered = [BodyInput(model, keys[row]) for row, model in models.items()], [*models]
        unmeasured = {each: each.model for each in phenotypes if each.model and not each.measured}
        inputs += [BodyInput(model, None) for model in unmeasured.values()]
        rows = simulate_all(inputs, physics, self._width, threads, self._filming)

        for phenotype, row in zip(unmeasured, rows[len(jittered) :], strict=True):
            phenotype.measured = row.tobytes()
        empty = EMPTY_ROW.tobytes()
        measured = bytearray().join([entry.measured or empty for entry in phenotypes])
        clean = np.frombuffer(measured).reshape(-1, len(EMPTY_ROW))
        with_jitter = clean.copy()
        with_jitter[jittered] = rows[: len(jittered)]
        sizes = sizes_of(phenotypes, genomes)
        return Evaluation(self._results(clean, sizes), self._results(with_jitter, sizes))

    def _results(self, rows: Floats, sizes: Ints) -> Results:
        records = blank_records(TRAITS, len(rows))
        score(rows[:, :FIRST_GAIT_COLUMN].reshape(-1, 3, MEASURES), sizes, self._settings, records)
        results = results_of(records, TRAIT_LIMIT)
        if not self._filming:
            return results
        gaits = rounded(rows[:, FIRST_GAIT_COLUMN:])[0] * results.ok[:, None]
        return Results(results.status, np.hstack([results.traits, gaits]))

    def phenotypes(self, genomes: Sequence[bytes], threads: int = 1) -> list[Phenotype]:
        """Genomes that build the same body get the same phenotype."""
        by_genome, by_model = self._by_genome, self._by_model
        new = [genome for genome in dict.fromkeys(genomes) if genome not in by_genome]
        for genome, built in zip(new, build_phenotypes(new, self._settings, threads), strict=True):
            by_genome[genome] = by_model.setdefault(built.model, built) if built.model else built
        phenotypes = [by_genome[genome] for genome in genomes]
        self._largest_call = max(self._largest_call, len(genomes))
        if len(by_genome) > CACHED_CALLS * self._largest_call:
            # Offspring resemble their parents, so the oldest entries are seldom needed.
            newest = list(by_genome.items())[len(by_genome) // 2 :]
            self._by_genome = dict([*newest, *zip(genomes, phenotypes, strict=True)])
            self._by_model = {each.model: each for each in self._by_genome.values() if each.model}
        return phenotypes
