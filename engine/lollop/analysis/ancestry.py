"""The parents and fitness of everyone ever born in a run, as columns in which a row is an id."""

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.selection.interface import NOBODY

_ROW = np.dtype(
    [("parents", "i8", (2,)), ("generation", "i4"), ("fitness", "f8"), ("ok", "?", (2,))]
)


class Ancestry:
    """Grows by a generation at a time, and takes 30 bytes for each individual."""

    def __init__(self) -> None:
        self._rows = np.zeros(1024, _ROW)
        self.count = 0
        self._failed_fitness = 0.0  # see `failures_last`

    def add(self, generation: int, parents: Ints, fitness: Floats, ok: Bools) -> None:
        """Appends a generation's births. Raises ValueError if a parent is not an earlier id."""
        first, end = self.count, self.count + len(parents)
        if ((parents < NOBODY) | (parents >= np.arange(first, end)[:, None])).any():
            raise ValueError("a parent is out of range")
        if end > len(self._rows):
            rows, self._rows = self._rows, np.zeros(2 * end, _ROW)
            self._rows[:first] = rows[:first]
        born = self._rows[first:end]
        born["parents"], born["generation"] = parents, generation
        born["fitness"], born["ok"] = fitness, ok
        self.count = end
        lowest = born["fitness"].min(where=born["ok"][:, 0], initial=self._failed_fitness)
        outdated = self._rows[:end] if lowest < self._failed_fitness else born
        outdated["fitness"][~outdated["ok"][:, 0]] = self._failed_fitness = lowest

    @property
    def ok(self) -> Bools:
        """Two columns: whether the clean status is ok, and whether the jittered one is."""
        return self._rows["ok"][: self.count]

    @property
    def parents(self) -> Ints:
        return self._rows["parents"][: self.count]

    @property
    def generation(self) -> Ints:
        """The generation of birth."""
        return self._rows["generation"][: self.count]

    @property
    def fitness(self) -> Floats:
        """The fitness at birth, without jitter. A failure's is never above that of a success."""
        return self._rows["fitness"][: self.count]

    def line_of_descent(self, individual: int) -> Ints:
        """Returns the ids from an individual's founder to the individual, along first parents."""
        line, first_parent = [], self.parents[:, 0].item
        while individual != NOBODY:
            line.append(individual)
            individual = first_parent(individual)
        return np.array(line[::-1])

    def fitness_of_line(self, line: Ints) -> Floats:
        """Returns the fitness of these ids, with a failure's at 0 or at their own lowest.

        The whole run's lowest would make the first success in a line look like a great gain.
        """
        fitness, ok = self.fitness[line], self.ok[line, 0]
        return np.where(ok, fitness, fitness.min(where=ok, initial=0.0))

    def changes_of_fitness(self, line: Ints) -> Ints:
        """Returns the ids in a line of descent whose fitness differs from their parent's."""
        changed: Ints = line[1:][np.diff(self.fitness[line]) != 0]
        return changed

    def improvers(self, individual: int) -> Ints:
        """Returns the ids in an individual's line that were fitter than all their ancestors."""
        line = self.line_of_descent(individual)
        record = np.maximum.accumulate(self.fitness[line])
        return line[1:][np.diff(record) > 0]

    def fitness_along(self, individual: int, generations: int) -> Floats:
        """Returns for each generation the fitness of the latest ancestor born by then, or NaN."""
        line = self.line_of_descent(individual)
        latest = self.generation[line].searchsorted(np.arange(generations), "right") - 1
        return np.where(latest >= 0, self.fitness_of_line(line)[latest], np.nan)
