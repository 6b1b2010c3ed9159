"""Islands in a ring, each with its own tournaments, that now and then send their best onwards."""

from typing import Annotated

import numpy as np

from lollop.errors import SettingError
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, best_first
from lollop.selection.tournament import winners


class IslandsSettings(Table):
    islands: Annotated[int, about("How many share the population.", ge=1, le=10_000)] = 5
    interval: Annotated[int, about("Generations between migrations.", ge=1, le=10**7)] = 25
    migrants: Annotated[int, about("Copies of its best that each sends.", ge=0, le=10_000)] = 2
    size: Annotated[int, about("Of a tournament.", ge=1, le=100)] = 4


class Islands(Scheme):
    """Each generation is born an island at a time, so that an island is a run of the living."""

    settings_type = IslandsSettings

    def __init__(self, settings: IslandsSettings, population: int) -> None:
        if settings.islands > population:
            message = (
                f"{settings.islands} islands need as many individuals, not {population}. Use fewer."
            )
            raise SettingError(message, "selection.islands", "population")
        self._settings, self._population, self._generation = settings, population, 0

    def ask(self, living: Candidates, stream: Stream) -> Births:
        rules, parents = self._settings, np.full((self._population, 2), NOBODY)
        exact = np.zeros(self._population, bool)
        if len(living.ids):
            homes = np.array_split(
                np.resize(np.arange(len(living.ids)), max(len(living.ids), rules.islands)),
                rules.islands,
            )
            ranked = [home[best_first(living.fitness[home], living.ok[home])] for home in homes]
            migrants = rules.migrants * (
                self._generation % rules.interval == 0 and rules.islands > 1
            )
            for number, places in enumerate(
                np.array_split(np.arange(self._population), rules.islands)
            ):
                copies = np.concatenate([ranked[number][:1], ranked[number - 1][:migrants]])[
                    : len(places)
                ]
                bred = winners(ranked[number], len(places) - len(copies), rules.size, stream)
                parents[places, 0] = living.ids[np.concatenate([copies, bred])]
                exact[places[: len(copies)]] = True
        return Births(parents, exact)

    def tell(self, pool: Candidates, born: int) -> Verdict:
        self._generation += 1
        return Verdict(np.arange(len(pool.ids)) >= len(pool.ids) - born, ends_generation=True)

    def save(self) -> bytes:
        return self._generation.to_bytes(4)

    def restore(self, state: bytes) -> None:
        self._generation = int.from_bytes(state)
