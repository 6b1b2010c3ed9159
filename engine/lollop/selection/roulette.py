"""Roulette selection: parents are drawn in proportion to their fitness, as in the thesis."""

import numpy as np

from lollop.numerics.arrays import Ints
from lollop.numerics.streams import Stream
from lollop.selection.generational import Generational, GenerationalSettings, spin_wheel
from lollop.selection.interface import Candidates


class Roulette(Generational):
    settings_type = GenerationalSettings

    def draw(self, living: Candidates, count: int, stream: Stream) -> Ints:
        return spin_wheel(np.maximum(living.fitness, 0.0) * living.ok, count, stream)
