"""Interactive selection. The user's picks are a setting, so the run file records them."""

from typing import Annotated

import numpy as np

from lollop.errors import SettingError
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict, is_newborn
from lollop.text import quoted


class ByEyeSettings(Table):
    picks: Annotated[str, about("The ids of the next parents, or 'none' to start afresh.")] = ""


class ByEye(Scheme):
    """The picked parents live on beside their children. If none is alive, the fittest is used."""

    settings_type = ByEyeSettings

    def __init__(self, settings: ByEyeSettings, population: int) -> None:
        self._start_over = settings.picks.lower() == "none"
        words = [] if self._start_over else settings.picks.replace(",", " ").split()
        if not all(word.isdecimal() and len(word) < 18 for word in words):
            raise SettingError(
                f"Picks are ids, as in '3 5', not {quoted(settings.picks)}.", "selection.picks"
            )
        self._picks, self._population = list(map(int, words)), population
        self._kept = np.zeros(0, np.int64)

    def ask(self, living: Candidates, stream: Stream) -> Births:
        picked = living.ids[np.isin(living.ids, self._picks)]
        if not (len(picked) or self._start_over):
            picked = living.ids[best_first(living.fitness, living.ok)[:1]]
        self._kept = picked[: self._population // 2]
        parents = np.full((self._population - len(self._kept), 2), NOBODY)
        if len(picked):
            first = np.arange(len(parents)) % len(picked)
            parents[:, 0] = picked[first]
            if len(picked) > 1:
                offsets = 1 + stream.integers(len(picked) - 1, len(first))
                parents[:, 1] = picked[(first + offsets) % len(picked)]
        return Births(parents, np.zeros(len(parents), bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        return Verdict(is_newborn(pool, born) | np.isin(pool.ids, self._kept), ends_generation=True)
