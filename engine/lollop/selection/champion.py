"""Chang's scheme: the best lives on, some births are its mutants, and the rest are random."""

from typing import Annotated

import numpy as np

from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, is_newborn


class ChampionSettings(Table):
    mutants: Annotated[
        float, about("Share of births that are mutants of the best.", ge=0, le=1)
    ] = 0.3


class Champion(Scheme):
    settings_type = ChampionSettings

    def __init__(self, settings: ChampionSettings, population: int) -> None:
        self._population, self._mutants = population, round(settings.mutants * population)

    def ask(self, living: Candidates, stream: Stream) -> Births:
        parents = np.full((self._population, 2), NOBODY)
        if living.ok.any():
            parents[: self._mutants, 0] = living.ids[best_first(living.fitness, living.ok)[0]]
        return Births(parents, np.zeros(self._population, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """Until it is beaten, the champion survives in place of the worst of the newborn."""
        order = best_first(pool.fitness, pool.ok)
        survives = is_newborn(pool, born)
        if not survives[order[0]]:
            survives[order[survives[order]][-1]] = False
            survives[order[0]] = True
        return Verdict(survives, ends_generation=True)
