"""Hierarchical fair competition (Hu, 2004): individuals compete only within a band of fitness."""

from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Ints
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict
from lollop.selection.tournament import winners


class FairCompetitionSettings(Table):
    levels: Annotated[
        int, about("Equal bands from the worst fitness to the best.", ge=1, le=1000)
    ] = 5
    newcomers: Annotated[float, about("Share of births that are random.", ge=0, le=1)] = 0.04
    size: Annotated[int, about("Entrants in a tournament.", ge=1, le=100)] = 2


class FairCompetition(Scheme):
    settings_type = FairCompetitionSettings

    def __init__(self, settings: FairCompetitionSettings, population: int) -> None:
        self._settings, self._population = settings, population

    def _levels(self, pool: Candidates) -> list[Ints]:
        """Returns the rows of each occupied level: the highest level first, each best first."""
        order, ok_fitness = best_first(pool.fitness, pool.ok), pool.fitness[pool.ok]
        low, high = (ok_fitness.min(), ok_fitness.max()) if len(ok_fitness) else (0.0, 0.0)
        count = self._settings.levels
        thresholds = low + (high - low) * np.arange(1, count) / count
        level = (thresholds.searchsorted(pool.fitness) * pool.ok)[order]
        return np.split(order, np.flatnonzero(np.diff(level)) + 1)

    def ask(self, living: Candidates, stream: Stream) -> Births:
        """Each level has an equal share of the births, however few are in it."""
        parents = np.full((self._population, 2), NOBODY)
        if len(living.ids):
            levels = self._levels(living)
            bred = round((1 - self._settings.newcomers) * self._population)
            shares = np.array_split(np.arange(bred), len(levels))
            for rows, births in zip(levels, shares, strict=True):
                chosen = winners(rows, len(births), self._settings.size, stream)
                parents[births, 0] = living.ids[chosen]
        return Births(parents, np.zeros(self._population, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """The levels take turns to choose a survivor: their best, their newborn, then the rest."""
        turns = np.zeros(len(pool.ids), np.int64)
        for rows in self._levels(pool):
            goes_last = rows < len(pool.ids) - born
            goes_last[0] = False
            turns[rows[np.argsort(goes_last, kind="stable")]] = np.arange(len(rows))
        survives = np.zeros(len(turns), bool)
        survives[np.lexsort((-pool.fitness, ~pool.ok, turns))[: self._population]] = True
        return Verdict(survives, ends_generation=True)
