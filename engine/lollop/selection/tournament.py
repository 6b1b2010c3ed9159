"""Each parent is the best of a few drawn at random."""

from typing import Annotated

import numpy as np

from lollop.numerics.arrays import Ints
from lollop.numerics.streams import Stream
from lollop.schema import about
from lollop.selection.generational import Generational, GenerationalSettings
from lollop.selection.interface import Candidates


class TournamentSettings(GenerationalSettings):
    size: Annotated[int, about("Entrants in a tournament; 1 is no selection.", ge=1, le=1000)] = 3


class Tournament(Generational):
    settings_type = TournamentSettings

    def draw(self, living: Candidates, count: int, stream: Stream) -> Ints:
        merit = np.where(living.ok, living.fitness, -np.inf)
        winners = stream.integers(len(merit), count)
        # A tie stays with the first drawn, so that equals have equal chances.
        for _ in range(self.settings.size - 1):
            rivals = stream.integers(len(merit), count)
            winners = np.where(merit[rivals] > merit[winners], rivals, winners)
        return winners


def winners(ranked: Ints, count: int, size: int, stream: Stream) -> Ints:
    """Of `count` tournaments among rows that are given best first."""
    chosen: Ints = ranked[
        stream.integers(len(ranked), count * size).reshape(count, size).min(axis=1)
    ]
    return chosen
