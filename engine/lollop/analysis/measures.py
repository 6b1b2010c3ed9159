"""The measures that the engine takes of every generation and records in the run file."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.analysis.diversity import Diversity, class_sizes, diversity
from lollop.analysis.mrca import Ancestor
from lollop.analysis.mutation_effects import MutationEffects
from lollop.analysis.variation import variation
from lollop.numerics.arrays import Floats
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.store.generation import NullState
from lollop.store.population import Population
from lollop.worlds.evaluator import Evaluator
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, LABEL, Gait
from lollop.worlds.gaits.similarity import clusters
from lollop.worlds.interface import Trait
from lollop.worlds.status import Status


class GenerationMeasurement(NamedTuple):
    best_row: int  # among the living
    measures: dict[str, float | int | None]
    null: NullState


def measure_generation(
    living: Population,
    fitness: Floats,
    offspring: MutationEffects,
    mrca: Ancestor | None,
    null: NullState | None,
    evaluator: Evaluator,
    stream: Stream,
    threads: int,
) -> GenerationMeasurement:
    """Measures results without jitter. `null` is the previous generation's, or None at first."""
    from lollop.analysis import null_model  # so that readers need no numba

    best = int(best_first(fitness, living.clean.ok)[0])
    genotypes, phenotypes = class_sizes(living.genomes), class_sizes(fitness.tolist())
    null = null_model.next_state(null, genotypes, phenotypes, offspring, stream)
    world, measures = evaluator.world, dict[str, float | int | None]()
    measures |= _trait_measures(living, best, evaluator.traits)
    measures |= _prefixed("genotype", diversity(genotypes))
    measures |= _prefixed("phenotype", diversity(phenotypes))
    measures |= _prefixed("null_genotype", null_model.expected_diversity(null.genotypes))
    measures |= _prefixed("null_phenotype", null_model.expected_diversity(null.phenotypes))
    measures |= variation(living.genomes, world.token_bytes, stream, threads)._asdict()
    if LABEL in evaluator.traits:
        measures |= gait_measures(living.clean.traits[living.clean.ok, -len(GAIT_TRAITS) :])
    measures["mrca_generation"] = mrca.generation if mrca else None
    measures |= offspring.measures(world.mutation_kinds)
    counts = np.bincount(living.clean.status, minlength=len(Status)).tolist()
    measures |= {f"{status.name.lower()}_count": counts[status] for status in Status}
    return GenerationMeasurement(best, measures, null)


def gait_measures(rows: Floats) -> dict[str, float]:
    """Returns the diversity of the clusters of similar gaits, and each kind of gait's share."""
    indices = _prefixed("behaviour", diversity(np.bincount(clusters(rows))))
    shares = np.bincount(rows[:, -1].astype(int), minlength=len(Gait)) / max(len(rows), 1)
    return indices | {f"{gait.name.lower()}_share": float(shares[gait]) for gait in Gait}


def _trait_measures(living: Population, best: int, names: Sequence[Trait]) -> dict[str, float]:
    traits, ok = living.clean.traits, living.clean.ok
    counted = traits[ok] if ok.any() else np.zeros_like(traits)
    rows = {"best": traits[best], "mean": counted.mean(axis=0), "max": counted.max(axis=0)}
    return {
        f"{prefix}_{trait.name}": value
        for prefix, row in rows.items()
        for trait, value in zip(names, row.tolist(), strict=True)
    }


def _prefixed(prefix: str, indices: Diversity) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in indices._asdict().items()}
