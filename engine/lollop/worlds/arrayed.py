"""What the simulations share whose whole state is in arrays."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from lollop.numerics.arrays import Records
from lollop.worlds.interface import Simulation


class ArrayedSimulation(Simulation):
    @abstractmethod
    def changing(self) -> Sequence[Records]:
        """The arrays that a step can change."""

    def snapshot(self) -> object:
        return self.step, [array.copy() for array in self.changing()]

    def restore(self, snapshot: Any) -> None:
        self.step, saved = snapshot
        for array, values in zip(self.changing(), saved, strict=True):
            array[...] = values
