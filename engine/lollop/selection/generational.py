"""Schemes that replace everyone at once, and differ only in how they draw parents."""

from abc import ABC, abstractmethod
from typing import Annotated, Any

import numpy as np

from lollop.errors import SettingError
from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, is_newborn


class GenerationalSettings(Table):
    elites: Annotated[int, about("How many of the best are copied exactly.", ge=0, le=100_000)] = 1
    crossover: Annotated[
        float, about("Share of births with a second parent, in worlds that use one.", ge=0, le=1)
    ] = 0.0


class Generational(Scheme, ABC):
    def __init__(self, settings: Any, population: int) -> None:
        if settings.elites > population:
            message = f"{settings.elites} elites do not fit in a population of {population}."
            raise SettingError(f"{message} Use fewer.", "selection.elites", "population")
        self.settings = settings
        self._population = population

    @abstractmethod
    def draw(self, living: Candidates, count: int, stream: Stream) -> Ints:
        """Returns the rows of `count` parents."""

    def ask(self, living: Candidates, stream: Stream) -> Births:
        parents = np.full((self._population, 2), NOBODY)
        elites = best_first(living.fitness, living.ok)[: self.settings.elites]
        if len(living.ids):
            drawn = self.draw(living, self._population - len(elites), stream)
            parents[:, 0] = living.ids[np.concatenate([elites, drawn])]
            if self.settings.crossover:
                has_mate = stream.uniforms(len(drawn)) < self.settings.crossover
                mated = len(elites) + np.flatnonzero(has_mate)
                parents[mated, 1] = living.ids[self.draw(living, len(mated), stream)]
        return Births(parents, exact=np.arange(self._population) < len(elites))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        return Verdict(is_newborn(pool, born), ends_generation=True)


def spin_wheel(weights: Floats, count: int, stream: Stream) -> Ints:
    """Draws rows in proportion to their weights, or uniformly if all are zero."""
    totals = np.cumsum(weights)  # cumsum adds in a fixed order, unlike np.sum
    if totals[-1] == 0.0:
        return stream.integers(len(weights), count)
    return np.searchsorted(totals / totals[-1], stream.uniforms(count), side="right")
