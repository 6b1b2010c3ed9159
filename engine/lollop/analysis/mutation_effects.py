"""Whether each offspring of a generation is fitter than its first parent, as fit, or less fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lollop.analysis.fitness import Scorer
from lollop.numerics.arrays import Bools, Ints
from lollop.selection.interface import NOBODY
from lollop.store.population import Population
from lollop.worlds.offspring import Mutations

EFFECTS = ("beneficial", "neutral", "detrimental")
BENEFICIAL, NEUTRAL, DETRIMENTAL = range(3)
FOUNDER, UNKNOWN = -1, -2  # a birth without a parent, and one that cannot be compared with it


@dataclass(frozen=True)
class MutationEffects:
    effects: Ints  # for each birth: an index into EFFECTS, FOUNDER or UNKNOWN
    new_genome: Bools  # for each birth: whether its genome differs from its parent's
    mutations: Mutations

    @classmethod
    def compare(
        cls, everyone: Population, first_parents: Ints, mutations: Mutations, formula: Scorer
    ) -> "MutationEffects":
        """`everyone` ends with the births. All are scored together, so that ranks compare."""
        fitness, ok, genomes = formula(everyone.clean), everyone.clean.ok, everyone.genomes
        child = np.arange(len(everyone.ids) - len(first_parents), len(everyone.ids))
        parent = everyone.ids.searchsorted(first_parents)
        better = ok[child] & (~ok[parent] | (fitness[child] > fitness[parent]))
        same = (ok[child] == ok[parent]) & (fitness[child] == fitness[parent])
        effects = np.where(same, NEUTRAL, np.where(better, BENEFICIAL, DETRIMENTAL))
        effects[first_parents == NOBODY] = FOUNDER
        differs = [
            genomes[a] != genomes[b] for a, b in zip(child.tolist(), parent.tolist(), strict=True)
        ]
        return cls(effects, np.array(differs, bool) | (effects == FOUNDER), mutations)

    @property
    def new_phenotype(self) -> Bools:
        return np.where(self.effects == UNKNOWN, self.new_genome, self.effects != NEUTRAL)

    def measures(self, kinds: Sequence[str]) -> dict[str, float | int | None]:
        """Returns each effect's share of the offspring, and mutation counts by kind and effect."""
        effects = self.effects[self.effects >= 0]
        shares = np.bincount(effects, minlength=len(EFFECTS)) / max(len(effects), 1)
        measures: dict[str, float | int | None] = dict(zip(EFFECTS, shares.tolist(), strict=True))
        carriers = self.effects.repeat(self.mutations.counts)
        for index, kind in enumerate(kinds):
            of_kind = carriers[self.mutations.kinds == index].tolist()
            measures[f"{kind}_count"] = len(of_kind)
            for effect, name in enumerate(EFFECTS):
                measures[f"{kind}_{name}"] = of_kind.count(effect)
        return measures
