"""A run in a list, kept up to date at the cost of a stat."""

import contextlib
from pathlib import Path

import numpy as np

from lollop.errors import LollopError
from lollop.numerics.arrays import Floats
from lollop.numerics.ranks import failures_last
from lollop.store.lock import live_holder, lock_path
from lollop.store.reader import RunReader
from lollop.store.saves import describe, describe_failure

CURVE_SAMPLES = 120


def file_signature(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0
    return status.st_ino, status.st_size, status.st_mtime_ns


class ListedRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader: RunReader | None = None
        self._signature: tuple[object, ...] = ()
        self._values: dict[tuple[str, int], float] = {}
        self.refresh()

    @property
    def reader(self) -> RunReader | None:
        """Opened when asked for: a folder may hold more runs than a process may have files open."""
        if self._reader is None:
            with contextlib.suppress(LollopError):
                self._reader = RunReader(self.path, thorough=False)
        return self._reader

    def let_go(self) -> None:
        if self.listing.state != "running":
            self._reader = None

    def refresh(self) -> bool:
        """Gives whether anything changed."""
        file = file_signature(self.path)
        signature = *file, live_holder(self.path), lock_path(self.path).exists()
        if signature == self._signature:
            return False
        # A new file may get the inode of an old one, unless a reader keeps that open.
        if signature[:1] != self._signature[:1] or not self._reader or self._reader.replaced():
            self._reader, self._values = None, {}
        self._signature = signature
        try:
            reader = self._reader = self._reader or RunReader(self.path, thorough=False)
            reader.refresh()
            self.listing = describe(reader)
        except LollopError as error:
            self.listing = describe_failure(self.path, error)
        return True

    def _measures(self, generation: int) -> dict[str, float | int | None]:
        with contextlib.suppress(LollopError, IndexError):  # opening the run will say what is wrong
            return self.reader.measures(generation) if self.reader else {}
        return {}

    def measure_names(self) -> list[str]:
        return list(self._measures(0))

    def _value(self, measure: str, generation: int) -> float:
        if (measure, generation) not in self._values:
            measures = self._measures(generation)
            nobody_scored = measure.endswith("_fitness") and measures.get("ok_count") == 0
            value = None if nobody_scored else measures.get(measure)
            self._values[measure, generation] = np.nan if value is None else value
        return self._values[measure, generation]

    def _sampled(self, most: int) -> list[int]:
        """Generations at a stride that does not change as the run grows."""
        done = self.listing.generations
        stride = -(-max(self.listing.planned_generations or 1, done) // most)
        return [*range(stride - 1, done - 1, stride), done - 1] if done else []

    def samples(self, most: int) -> list[float]:
        """The best fitness, for a sparkline."""
        values = np.array([self._value("best_fitness", each) for each in self._sampled(most)])
        return list(map(float, failures_last(values, ~np.isnan(values))))

    def curve(self, measure: str) -> Floats:
        """A value a generation, interpolated between samples."""
        sampled = [0, *self._sampled(CURVE_SAMPLES)]
        values = np.array([self._value(measure, generation) for generation in sampled])
        if measure.endswith("_fitness"):
            values = failures_last(values, ~np.isnan(values))
        curve: Floats = np.interp(np.arange(max(self.listing.generations, 1)), sampled, values)
        return curve
