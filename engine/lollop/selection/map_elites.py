"""MAP-Elites (Mouret and Clune, 2015): the living are the best so far of each cell of a grid."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from lollop.errors import SettingError
from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream
from lollop.schema import Table, about
from lollop.selection.interface import NOBODY, Births, Candidates, Scheme, Verdict
from lollop.selection.tournament import winners
from lollop.text import normal_name, quoted

MAX_CELLS = 100_000


class MapElitesSettings(Table):
    axes: Annotated[tuple[str, ...], about("Two or three, each as: TRAIT LOWEST HIGHEST CELLS")] = (
        "gait_contact 0 1 16",
        "gait_slip 0 1.5 12",
    )
    size: Annotated[
        int, about("Of the tournament for a parent; 1 is the original.", ge=1, le=100)
    ] = 1


class Axis(NamedTuple):
    """One dimension of the grid. A value beyond an end counts in the cell at that end."""

    trait: str
    lowest: float
    highest: float
    cells: int

    @classmethod
    def read(cls, text: str) -> "Axis":
        try:
            trait, lowest, highest, cells = text.split()
            axis = cls(normal_name(trait), float(lowest), float(highest), int(float(cells)))
            if -1e100 < axis.lowest < axis.highest < 1e100 and axis.cells >= 1:
                return axis
        except (ValueError, OverflowError):
            pass
        message = f"Write an axis as TRAIT LOWEST HIGHEST CELLS, not {quoted(text)}."
        raise SettingError(message, "selection.axes")

    def cell(self, values: Floats) -> Ints:
        """Returns each value's cell. A value on the edge between two is in the upper one."""
        edges = self.lowest + (self.highest - self.lowest) * np.arange(1, self.cells) / self.cells
        # Rounding, above all that of traits to float32, can put 0.7 just below the edge at 0.7.
        with np.errstate(over="ignore"):
            edges = np.minimum(edges, edges.astype(np.float32))
        return edges.searchsorted(values + 1e-14 * (self.highest - self.lowest), "right")


def cells_of(axes: Sequence[Axis], traits: Mapping[str, Floats]) -> Ints:
    places = [axis.cell(traits[axis.trait]) for axis in axes]
    return np.asarray(np.ravel_multi_index(places, [axis.cells for axis in axes]), np.int64)


def elites(axes: Sequence[Axis], pool: Candidates) -> Ints:
    """Returns the row of each cell's best. Of equals, the older one is chosen."""
    order = best_first(pool.fitness, pool.ok)[: pool.ok.sum()]
    return order[np.unique(cells_of(axes, pool.traits)[order], return_index=True)[1]]


class MapElites(Scheme):
    """Here `population` is the number of births in a generation."""

    settings_type = MapElitesSettings

    def __init__(self, settings: MapElitesSettings, population: int) -> None:
        self.axes = list(map(Axis.read, settings.axes))
        self._size = settings.size
        self._births = population
        if len(self.axes) not in (2, 3) or math.prod(axis.cells for axis in self.axes) > MAX_CELLS:
            raise SettingError(
                f"Give two or three axes, with {MAX_CELLS:,} cells at most.", "selection.axes"
            )
        self.needs = [axis.trait for axis in self.axes]

    def ask(self, living: Candidates, stream: Stream) -> Births:
        parents = np.full((self._births, 2), NOBODY)
        if len(living.ids):
            ranked = best_first(living.fitness, living.ok)
            parents[:, 0] = living.ids[winners(ranked, self._births, self._size, stream)]
        return Births(parents, np.zeros(self._births, bool))

    def tell(self, pool: Candidates, born: int) -> Verdict:
        """Until the first cell is filled, the newborn live on, and breed."""
        survives = np.zeros(len(pool.ids), bool)
        survives[elites(self.axes, pool) if pool.ok.any() else slice(-born, None)] = True
        return Verdict(survives, ends_generation=True)
