"""Tournament selection: each parent is the best of a few individuals drawn at random."""

from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Ints
from lollop.numerics.streams import Stream
from lollop.schema import about
from lollop.selection.generational import Generational, GenerationalSettings
from lollop.selection.interface import Candidates, scores


class TournamentSettings(GenerationalSettings):
    size: Annotated[int, about("Entrants in a tournament; 1 picks at random.", ge=1, le=1000)] = 3


class Tournament(Generational):
    settings_type = TournamentSettings

    def draw(self, living: Candidates, count: int, stream: Stream) -> Ints:
        fitness = scores(living)  # with failures below all others
        best = stream.integers(len(fitness), count)
        # A tie stays with the first drawn, so that equals have equal chances.
        for _ in range(self.settings.size - 1):
            rivals = stream.integers(len(fitness), count)
            best = np.where(fitness[rivals] > fitness[best], rivals, best)
        return best


def winners(ranked: Ints, count: int, size: int, stream: Stream) -> Ints:
    """Returns the winners of `count` tournaments among `ranked` rows, for the other schemes."""
    entrants = stream.integers(len(ranked), count * size).reshape(count, size)
    chosen: Ints = ranked[entrants.min(axis=1)]
    return chosen
