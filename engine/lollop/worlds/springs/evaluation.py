"""Evaluates genomes with a cache, so that a body is built and run without jitter only once."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.lanes import native_width
from lollop.worlds.interface import Evaluation, Results
from lollop.worlds.springs.compiled_model import CompiledModel
from lollop.worlds.springs.jobs import EMPTY_ROW, FIRST_GAIT_COLUMN, simulate_all
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.phenotypes import Phenotype, build_phenotypes, sizes_of
from lollop.worlds.springs.scoring import Thresholds, score_all
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import MEASURES, TRAIT_LIMIT, TRAITS
from lollop.worlds.trait_records import blank_records, results_of, rounded

CACHED_CALLS = 5  # half of the cache is full at this many times the genomes of the largest call


class CachingEvaluator:
    """Evaluates genomes in `width` SIMD lanes. With `filming`, it adds the gait traits."""

    def __init__(
        self, settings: SpringsSettings, width: int | None = None, filming: bool = False
    ) -> None:
        self._settings, self._filming = settings, filming
        self._width = width or native_width()
        # By genome and by model. When the recent half is full, it replaces the older one.
        self._recent: dict[bytes | CompiledModel, Phenotype] = {}
        self._older: dict[bytes | CompiledModel, Phenotype] = {}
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
        # The rows without jitter and then those with it, so that all are scored at once.
        both = np.frombuffer(measured * 2).reshape(-1, len(EMPTY_ROW))
        both[len(genomes) :][jittered] = rows[: len(jittered)]
        results = self._results(both, np.tile(sizes_of(phenotypes, genomes), (2, 1)))
        return Evaluation(*map(Results, np.split(results.status, 2), np.split(results.traits, 2)))

    def _results(self, rows: Floats, sizes: Ints) -> Results:
        records = blank_records(TRAITS, len(rows))
        measurements = rows[:, :FIRST_GAIT_COLUMN].reshape(-1, 3, MEASURES)
        score_all(measurements, sizes, Thresholds.of(self._settings), records)
        results = results_of(records, TRAIT_LIMIT)
        if not self._filming:
            return results
        gaits = rounded(rows[:, FIRST_GAIT_COLUMN:])[0] * results.ok[:, None]
        return Results(results.status, np.hstack([results.traits, gaits]))

    def phenotypes(self, genomes: Sequence[bytes], threads: int = 1) -> list[Phenotype]:
        """Genomes that build the same body get the same phenotype."""
        self._largest_call = max(self._largest_call, len(genomes))
        if len(self._recent) > CACHED_CALLS * self._largest_call:
            self._older, self._recent = self._recent, {}
        recent, older = self._recent, self._older
        known = {g: phenotype for g in genomes if (phenotype := recent.get(g) or older.get(g))}
        new = [genome for genome in dict.fromkeys(genomes) if genome not in known]
        for genome, built in zip(new, build_phenotypes(new, self._settings, threads), strict=True):
            model = built.model
            known[genome] = recent.setdefault(model, older.get(model, built)) if model else built
        recent.update(known.items())
        return [known[genome] for genome in genomes]
