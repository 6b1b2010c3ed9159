"""A scheme that uses all that the interface allows, for tests of the loop and the run file."""

import numpy as np

from lollop.schema import Table
from lollop.selection.interface import NOBODY, Births, Scheme, Verdict, best_first


class SteadyState(Scheme):
    """Several rounds a generation, two parents, newcomers, long lives, and a memory."""

    settings_type = Table

    def __init__(self, settings, population):
        self.population, self.rounds = population, 0

    def ask(self, living, stream):
        count = 2 if len(living.ids) else self.population
        parents = np.full((count, 2), NOBODY)
        if len(living.ids) and self.rounds % 7:
            parents[:] = living.ids[stream.integers(len(living.ids), 4)].reshape(2, 2)
        return Births(parents, np.zeros(count, bool))

    def tell(self, pool, born):
        self.rounds += 1
        kept = best_first(pool.fitness, pool.ok)[: self.population]
        return Verdict(np.isin(np.arange(len(pool.ids)), kept), self.rounds % 3 == 0)

    def save(self):
        return self.rounds.to_bytes(4)

    def restore(self, state):
        self.rounds = int.from_bytes(state)
