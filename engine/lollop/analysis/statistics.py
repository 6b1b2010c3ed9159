"""A run's measures as columns with a value for each generation, read as the run grows."""

import math
from array import array

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.analysis.fitness import fitness_measures
from lollop.analysis.pitfalls import Pitfalls
from lollop.numerics.arrays import Floats
from lollop.numerics.ranks import failures_last
from lollop.store.generation import group_of
from lollop.store.reader import RunReader
from lollop.store.records import GenerationRecord

_FITNESS = ("best", "mean", "median", "worst", "best_jittered", "mean_jittered")


class Statistics:
    def __init__(self, reader: RunReader) -> None:
        self.generations, self.ancestry, self.pitfalls = 0, Ancestry(), Pitfalls()
        self._reader = reader
        self._values: dict[str, array[float]] = {}
        self._fractional = set[str]()  # the measures that are not whole numbers

    def catch_up(self) -> None:
        """Takes in the reader's new generations. At a damaged one it raises DamagedFileError."""
        while self.generations < self._reader.generations:
            try:
                self._add(self._reader.record(self.generations))
            except (ValueError, KeyError, IndexError) as error:
                raise self._reader.damage_at(self.generations, error) from None

    def _add(self, record: GenerationRecord) -> None:
        number, measures, first = self.generations, record.measures, self.ancestry.count
        self.ancestry.add(number, record)
        if "best_jittered_fitness" not in measures:  # an older file, whose mean may be wrong too
            members = group_of(record, "members")
            ids = np.append(members.carried, np.arange(first, self.ancestry.count))
            measures = measures | fitness_measures(members, *self.ancestry.ok[ids[members.alive]].T)
        for name, value in measures.items():
            values = self._values.setdefault(name, array("d"))
            values.extend([math.nan] * (number - len(values)))
            values.append(math.nan if value is None else value)
            if not isinstance(value, int):
                self._fractional.add(name)
        self.pitfalls.check(number, measures, self._reader.settings_at(number))
        self.generations += 1

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def column(self, name: str) -> Floats:
        """A value for each generation; NaN where there is none."""
        values, known = np.full(self.generations, math.nan), self._values.get(name, ())
        values[: len(known)] = known
        if name.removesuffix("_fitness") in _FITNESS:
            return failures_last(values, self.column("ok_count") != 0)
        return values

    def table(self) -> dict[str, np.ndarray]:
        """All columns, with counts as integers."""
        columns: dict[str, np.ndarray] = {"generation": np.arange(self.generations)}
        for name in self.names:
            values = self.column(name)
            whole = name not in self._fractional and not np.isnan(values).any()
            columns[name] = values.astype(np.int64) if whole else values
        return columns
