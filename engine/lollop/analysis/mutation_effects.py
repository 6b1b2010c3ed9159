"""What became of a generation's offspring, compared with their first parents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.selection.interface import NOBODY
from lollop.store.population import Population
from lollop.worlds.interface import Results
from lollop.worlds.offspring import Mutations

EFFECTS = ("beneficial", "neutral", "detrimental")
BENEFICIAL, NEUTRAL, DETRIMENTAL = range(3)
NO_PARENT = -1


@dataclass(frozen=True)
class MutationEffects:
    effects: Ints  # for each birth: an index into EFFECTS, or NO_PARENT
    new_genome: Bools  # for each birth
    mutations: Mutations

    @classmethod
    def compare(
        cls,
        everyone: Population,
        first_parents: Ints,
        mutations: Mutations,
        formula: Callable[[Results], Floats],
    ) -> "MutationEffects":
        """`everyone` ends with the births. All are scored together, so that ranks compare."""
        fitness, ok, genomes = formula(everyone.clean), everyone.clean.ok, everyone.genomes
        child = np.arange(len(everyone.ids) - len(first_parents), len(everyone.ids))
        parent = everyone.ids.searchsorted(first_parents)
        better = ok[child] & (~ok[parent] | (fitness[child] > fitness[parent]))
        same = (ok[child] == ok[parent]) & (fitness[child] == fitness[parent])
        effects = np.select(
            [first_parents == NOBODY, same, better],
            [NO_PARENT, NEUTRAL, BENEFICIAL],
            DETRIMENTAL,
        )
        differs = [genomes[a] != genomes[b] for a, b in zip(child, parent, strict=True)]
        return cls(effects, np.array(differs, bool) | (effects == NO_PARENT), mutations)

    def measures(self, kinds: Sequence[str]) -> dict[str, float | int | None]:
        """Shares of the offspring; then the mutations of each kind, by their carrier's effect."""
        effects = self.effects[self.effects != NO_PARENT]
        shares = np.bincount(effects, minlength=len(EFFECTS)) / max(len(effects), 1)
        measures: dict[str, float | int | None] = dict(zip(EFFECTS, shares.tolist(), strict=True))
        carriers = self.effects.repeat(self.mutations.counts)
        for index, kind in enumerate(kinds):
            own = carriers[self.mutations.kinds == index]
            measures[f"{kind}_count"] = len(own)
            for effect, name in enumerate(EFFECTS):
                measures[f"{kind}_{name}"] = int((own == effect).sum())
        return measures
