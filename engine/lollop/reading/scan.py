"""One pass over a run file that collects its measures and everyone's ancestry, for SavedRun."""

import math
from array import array
from collections import defaultdict
from typing import Self

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.analysis.fitness import fitness_measures
from lollop.analysis.pitfalls import Pitfalls
from lollop.numerics.arrays import Floats
from lollop.numerics.ranks import failures_last
from lollop.store.columns import unpack
from lollop.store.generation import group_of
from lollop.store.reader import RunReader
from lollop.store.records import GenerationRecord
from lollop.worlds.status import Status

_FITNESS_MEASURES = ("best", "mean", "median", "worst", "best_jittered", "mean_jittered")


class Scan:
    def __init__(self, reader: RunReader, pitfalls: Pitfalls) -> None:
        self.generations, self.ancestry = 0, Ancestry()
        self._reader, self._pitfalls = reader, pitfalls
        self._values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._columns: dict[str, Floats] = {}  # a cache, until the next generation is read
        self._fractional = set[str]()  # the measures that are not counts

    def read(self, generations: int) -> Self:
        """Continues until this many generations have been read."""
        while self.generations < generations:
            try:
                self._add(self._reader.record(self.generations))
            except (ValueError, KeyError, IndexError) as error:
                raise self._reader.damage_at(self.generations, error) from None
        return self

    def _add(self, record: GenerationRecord) -> None:
        number, measures, first_id = self.generations, record.measures, self.ancestry.count
        names = "parents", "members.fitness", "clean.status", "jittered.status"
        parents, fitness, *statuses = (unpack(record.columns[name]).T for name in names)
        if record.summary.first_id != first_id or parents.shape != (record.summary.births, 2):
            raise ValueError("its ids do not follow on")
        ok = np.column_stack(statuses) == Status.OK.value
        self.ancestry.add(number, parents, fitness[len(fitness) - len(parents) :], ok)
        if "best_jittered_fitness" not in measures:  # an older file, whose mean may be wrong too
            members = group_of(record, "members")
            ids = np.append(members.carried, np.arange(first_id, self.ancestry.count))
            measures = measures | fitness_measures(members, *self.ancestry.ok[ids[members.alive]].T)
        for name, value in measures.items():
            values = self._values[name]
            if len(values) < number:
                values.extend([math.nan] * (number - len(values)))
            values.append(math.nan if value is None else value)
            if not isinstance(value, int):
                self._fractional.add(name)
        self._pitfalls.check(number, measures, self._reader.settings_at(number))
        self._columns = {}
        self.generations += 1

    def names(self) -> list[str]:
        return list(self._values)

    def column(self, name: str) -> Floats:
        if name not in self._columns:
            values, recorded = np.full(self.generations, math.nan), self._values.get(name, ())
            values[: len(recorded)] = recorded
            if name.removesuffix("_fitness") in _FITNESS_MEASURES:
                values = failures_last(values, self.column("ok_count") != 0)
            self._columns[name] = values
        return self._columns[name]

    def table(self) -> dict[str, np.ndarray]:
        columns: dict[str, np.ndarray] = {"generation": np.arange(self.generations)}
        for name in self._values:
            values = self.column(name)
            is_count = name not in self._fractional and not np.isnan(values).any()
            columns[name] = values.astype(np.int64 if is_count else np.float64)
        return columns
