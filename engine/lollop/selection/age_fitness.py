"""Age-fitness Pareto (Schmidt and Lipson, 2010): none is lost to a rival from an older line."""

import bisect
from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict


class AgeFitnessSettings(Table):
    newcomers: Annotated[int, about("Random births in a generation.", ge=0, le=100_000)] = 1


class AgeFitness(Scheme):
    """An age is the generations since the founder of one's line was born."""

    settings_type = AgeFitnessSettings

    def __init__(self, settings: AgeFitnessSettings, population: int) -> None:
        self._population, self._bred = population, max(population - settings.newcomers, 0)
        self._ages: Ints = np.zeros(0, np.int64)  # of the living, then of those just asked for

    def ask(self, living: Candidates, stream: Stream) -> Births:
        parents, born = np.full((self._population, 2), NOBODY), np.zeros(self._population, np.int64)
        known = len(self._ages) == len(living.ids)  # or another scheme chose them
        ages = 1 + (self._ages if known else np.zeros(len(living.ids), np.int64))
        if len(living.ids):
            rows = stream.integers(len(living.ids), self._bred)
            parents[: self._bred, 0], born[: self._bred] = living.ids[rows], ages[rows]
        self._ages = np.concatenate([ages, born])
        return Births(parents, np.zeros(self._population, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        fitness = np.where(pool.ok, pool.fitness, -np.inf)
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
    """0 for those whom none as young is as fit as. Of two equals the newer wins, so lines drift."""
    fronts = np.zeros(len(ages), np.int64)
    bars: list[float] = []  # minus the best of each front so far
    for row in np.lexsort((-ids, -fitness, ages)).tolist():
        front = fronts[row] = bisect.bisect_right(bars, -fitness[row])
        bars[front : front + 1] = [-fitness[row]]
    return fronts
