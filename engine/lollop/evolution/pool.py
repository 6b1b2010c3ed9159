"""The individuals that a selection scheme chooses among, within one generation."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.selection.interface import Candidates
from lollop.settings.formula import Formula
from lollop.store.population import Population
from lollop.worlds.interface import Results


class Pool:
    """The living, and the newborn whose survival the scheme has yet to decide.

    A round is one batch of births followed by the choice of survivors. Some schemes have many small
    rounds in a generation, so a round must cost little: it scores only its own births, unless the
    formula ranks them among the others, and copies neither the genomes nor the traits of the rest.
    """

    def __init__(self, living: Population, formula: Formula, traits: Sequence[str]) -> None:
        self.genomes = dict(zip(living.ids.tolist(), living.genomes, strict=True))
        self._formula, self._traits = formula, traits
        # These lists of batches only grow, like `genomes`.
        self._batches, self._results = [living], [living.jittered]
        # These columns cover the current members. `_rows` are their rows in `_all_results()`.
        self._ids, self._rows = living.ids, np.arange(len(living.ids))
        self._fitness, self._ok = formula(living.jittered), living.jittered.ok

    def add(self, newborn: Population) -> None:
        rows = len(self.genomes) + np.arange(len(newborn.ids))
        self.genomes.update(zip(newborn.ids.tolist(), newborn.genomes, strict=True))
        self._batches.append(newborn)
        self._results.append(newborn.jittered)
        self._ids, self._rows = np.append(self._ids, newborn.ids), np.append(self._rows, rows)
        self._fitness = np.append(self._fitness, self._formula(newborn.jittered))
        self._ok = np.append(self._ok, newborn.jittered.ok)

    def keep(self, survives: Bools) -> None:
        self._ids, self._rows = self._ids[survives], self._rows[survives]
        self._fitness, self._ok = self._fitness[survives], self._ok[survives]

    def candidates(self) -> Candidates:
        fitness = self._fitness.copy()  # a scheme may write to it
        if self._formula.compares:
            fitness = self._formula(self._all_results().take(self._rows))
        traits = _TraitColumns(self._traits, self._all_results, self._rows)
        return Candidates(self._ids, fitness, self._ok.copy(), traits)

    def population(self) -> Population:
        return Population.joined(self._batches).only(self._ids)

    def _all_results(self) -> Results:
        if len(self._results) > 1:
            self._results = [Results.joined(self._results)]
        return self._results[0]


class _TraitColumns(Mapping[str, Floats]):
    """Traits by name. A column is gathered only when it is asked for."""

    def __init__(self, names: Sequence[str], results: Callable[[], Results], rows: Ints) -> None:
        self._columns = {name: column for column, name in enumerate(names)}
        self._results, self._rows = results, rows

    def __getitem__(self, name: str) -> Floats:
        column: Floats = self._results().traits[self._rows, self._columns[name]]
        return column

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)
