"""Ventrella's steady state: two parents are drawn by rank, and their child replaces the worst."""

from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import best_first, scaled_ranks_of_sorted
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.generational import spin_wheel
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, scores


class SteadyStateSettings(Table):
    births: Annotated[
        int, about("Born in one step. 1 is the original; more keep cores busy.", ge=1, le=100_000)
    ] = 20


class SteadyState(Scheme):
    """A generation is one population's worth of births."""

    settings_type = SteadyStateSettings

    def __init__(self, settings: SteadyStateSettings, population: int) -> None:
        self._population = population
        self._births = max(min(settings.births, population - 1), 1)  # so that the best lives on
        self._born = 0  # in this generation
        self._order: Ints = np.zeros(0, np.int64)  # the rows of the living, as last sorted

    def _sort(self, fitness: Floats) -> Ints:
        """Returns the rows from worst to best. Sorting on from the last order takes linear time."""
        known = self._order[self._order < len(fitness)]
        rows = np.append(known, np.arange(len(known), len(fitness)))
        self._order = rows[np.argsort(fitness[rows], kind="stable")]
        return self._order

    def ask(self, living: Candidates, stream: Stream) -> Births:
        if not len(living.ids):
            return Births(np.full((self._population, 2), NOBODY), np.zeros(self._population, bool))
        count = min(self._births, self._population - self._born)
        fitness = scores(living)
        order, ranks = self._sort(fitness), np.empty(len(fitness))
        # From 1 for the worst to n for the best.
        ranks[order] = 1 + (len(fitness) - 1) * scaled_ranks_of_sorted(fitness[order])
        rows = spin_wheel(ranks, 2 * count, stream).reshape(count, 2)
        while len(ranks) > 1 and (same_parent := rows[:, 0] == rows[:, 1]).any():
            rows[same_parent, 1] = spin_wheel(ranks, int(same_parent.sum()), stream)
        return Births(living.ids[rows], np.zeros(count, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """The newborn always survive, however they did."""
        elders = len(pool.ids) - born
        survives = np.ones(len(pool.ids), bool)
        if (deaths := len(pool.ids) - self._population) > 0:
            fitness = scores(pool)[:elders]
            worst = np.flatnonzero(fitness <= fitness[self._sort(fitness)[deaths - 1]])
            survives[worst[best_first(pool.fitness[worst], pool.ok[worst])[-deaths:]]] = False
            new_rows = np.cumsum(survives) - 1
            self._order = new_rows[self._order[survives[self._order]]]
        self._born = (self._born + born) % self._population
        return Verdict(survives, ends_generation=self._born == 0)
