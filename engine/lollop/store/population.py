"""A set of individuals in memory, with their genomes and results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from lollop.numerics.arrays import Bools, Ints
from lollop.worlds.interface import Evaluation, Results


@dataclass(frozen=True)
class Population:
    """Rows are in order of id."""

    ids: Ints
    genomes: list[bytes]
    clean: Results
    jittered: Results

    @classmethod
    def nobody(cls, traits: int) -> "Population":
        results = Results(np.zeros(0, np.int64), np.zeros((0, traits)))
        return cls(np.zeros(0, np.int64), [], results, results)

    @classmethod
    def joined(cls, parts: Sequence["Population"]) -> "Population":
        ids = np.concatenate([part.ids for part in parts])
        genomes = list(chain.from_iterable(part.genomes for part in parts))
        clean = Results.joined([part.clean for part in parts])
        return cls(ids, genomes, clean, Results.joined([part.jittered for part in parts]))

    def differs(self, again: Evaluation) -> Bools:
        """Returns for each individual whether a second evaluation gave another status or traits."""
        rows = np.zeros(len(self.ids), bool)
        for new, old in ((again.clean, self.clean), (again.jittered, self.jittered)):
            rows |= (new.status != old.status) | (new.traits != old.traits).any(axis=1)
        return rows

    def only(self, ids: Ints) -> "Population":
        rows = self.ids.searchsorted(ids)
        genomes = [self.genomes[row] for row in rows.tolist()]
        return Population(ids, genomes, self.clean.take(rows), self.jittered.take(rows))
