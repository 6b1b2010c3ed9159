"""The runs of the saves folder, kept up to date at the cost of a stat each."""

import contextlib
from pathlib import Path

import numpy as np

from lollop.errors import LollopError
from lollop.numerics.arrays import Floats
from lollop.store.lock import live_holder, lock_path
from lollop.store.reader import RunReader
from lollop.store.saves import describe, describe_failure, run_files

CURVE_SAMPLES = 120


class Entry:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader: RunReader | None = None
        self._signature: tuple[object, ...] = ()
        self._fitness: dict[int, tuple[float, float]] = {}
        self.refresh()

    @property
    def reader(self) -> RunReader | None:
        """Opened when asked for: a folder may hold more runs than a process may have files open."""
        if self._reader is None:
            with contextlib.suppress(LollopError):
                self._reader = RunReader(self.path, thorough=False)
        return self._reader

    def let_go(self) -> None:
        self._reader = None

    def refresh(self) -> bool:
        """Gives whether anything changed."""
        try:
            status = self.path.stat()
            file = status.st_ino, status.st_size, status.st_mtime_ns
        except OSError:
            file = 0, 0, 0
        signature = *file, live_holder(self.path), lock_path(self.path).exists()
        if signature == self._signature:
            return False
        if signature[:1] != self._signature[:1] or (self._reader and self._reader.end > file[1]):
            self._reader, self._fitness = None, {}
        self._signature = signature
        try:
            reader = self._reader = self._reader or RunReader(self.path, thorough=False)
            reader.refresh()
            self.listing = describe(reader)
        except LollopError as error:
            self.listing = describe_failure(self.path, error)
        return True

    def _fitness_at(self, generation: int) -> tuple[float, float]:
        if generation not in self._fitness:
            measures: dict[str, float | int | None] = {}
            with contextlib.suppress(LollopError):  # opening the run will say what is wrong
                measures = self.reader.measures(generation) if self.reader else {}
            self._fitness[generation] = (
                measures.get("best_fitness") or 0.0,
                measures.get("mean_fitness") or 0.0,
            )
        return self._fitness[generation]

    def _sampled(self, most: int) -> list[int]:
        """Generations at a stride that does not change as the run grows."""
        done = self.listing.generations
        stride = -(-max(self.listing.planned_generations or 1, done) // most)
        return [*range(stride - 1, done - 1, stride), done - 1] if done else []

    def samples(self, most: int) -> list[float]:
        """The best fitness, for a sparkline."""
        return [self._fitness_at(generation)[0] for generation in self._sampled(most)]

    def curves(self) -> list[Floats]:
        """The best and the mean fitness of each generation, interpolated between samples."""
        sampled = [0, *self._sampled(CURVE_SAMPLES)]
        columns = zip(*map(self._fitness_at, sampled), strict=True)
        return [np.interp(np.arange(self.listing.generations), sampled, each) for each in columns]


class Shelf:
    def __init__(self) -> None:
        self._entries: dict[Path, Entry] = {}

    def refresh(self) -> bool:
        """Gives whether anything changed."""
        before, self._entries, changed = self._entries, {}, False
        for path in run_files():
            entry = self._entries[path] = before.get(path) or Entry(path)
            changed |= entry.refresh()
            if entry.listing.state != "running":
                entry.let_go()
        return changed or before.keys() != self._entries.keys()

    def entries(self) -> list[Entry]:
        return list(self._entries.values())
