"""Age-fitness Pareto selection (Schmidt and Lipson, 2010), which protects young lineages."""

import bisect
from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, scores


class AgeFitnessSettings(Table):
    newcomers: Annotated[int, about("Random births in a generation.", ge=0, le=100_000)] = 1


class AgeFitness(Scheme):
    """An individual's age is the number of generations since its founder was born."""

    settings_type = AgeFitnessSettings

    def __init__(self, settings: AgeFitnessSettings, population: int) -> None:
        self._population, self._bred = population, max(population - settings.newcomers, 0)
        self._ages: Ints = np.zeros(0, np.int64)  # of the living, then of those just asked for

    def ask(self, living: Candidates, stream: Stream) -> Births:
        parents = np.full((self._population, 2), NOBODY)
        newborn_ages = np.zeros(self._population, np.int64)
        known = len(self._ages) == len(living.ids)  # False after a change of scheme
        ages = 1 + (self._ages if known else np.zeros(len(living.ids), np.int64))
        if len(living.ids):
            rows = stream.integers(len(living.ids), self._bred)
            parents[: self._bred, 0], newborn_ages[: self._bred] = living.ids[rows], ages[rows]
        self._ages = np.concatenate([ages, newborn_ages])
        return Births(parents, np.zeros(self._population, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        fitness = scores(pool)
        survives = np.zeros(len(fitness), bool)
        order = np.lexsort((-pool.ids, -fitness, pareto_fronts(self._ages, fitness, pool.ids)))
        survives[order[: self._population]] = True
        self._ages = self._ages[survives]
        return Verdict(survives, ends_generation=True)

    def save(self) -> bytes:
        return self._ages.astype("<u4").tobytes()

    def restore(self, state: bytes) -> None:
        self._ages = np.frombuffer(state, "<u4", len(state) // 4).astype(np.int64)


def pareto_fronts(ages: Ints, fitness: Floats, ids: Ints) -> Ints:
    """Returns each row's front. Front 0 holds those that nobody as young and as fit dominates.

    Of two equals the newer one wins, so that lineages can drift.
    """
    fronts = np.zeros(len(ages), np.int64)
    thresholds: list[float] = []  # minus the best fitness of each front so far
    for row in np.lexsort((-ids, -fitness, ages)).tolist():
        front = fronts[row] = bisect.bisect_right(thresholds, -fitness[row])
        thresholds[front : front + 1] = [-fitness[row]]
    return fronts
