"""Finding the fittest creature that a run has ever had. This module imports no numpy."""

import re
import threading
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from lollop.store.framing import MAX_RECORD_BYTES
from lollop.store.reader import RunReader
from lollop.store.records import Column

_TYPE_CODES: dict[str, Any] = {"|i1": "b", "<f4": "f", "<f8": "d"}
# These settings steer the search, but change no creature's fitness.
_SEARCH_SETTINGS = re.compile(
    r"seed|population|generations|stagnation_limit|freeze|(selection|mutation|breeding|founders)\..*"
)
_USES_RANKS = re.compile(r"^[^#]*\b(rank|place)\s*\(", re.IGNORECASE | re.MULTILINE)


class BestEver(NamedTuple):
    id: int
    generation: int
    fitness: float
    since: int  # the first generation whose fitness is comparable, after a change of settings


class BestEverIndex:
    """The best ever as of each generation. The file is read once, and only as far as needed."""

    def __init__(self, reader: RunReader) -> None:
        self._reader, self._since = reader, 0
        self._by_generation: list[BestEver | None] = []
        self._lock = threading.Lock()  # the dashboard asks from several threads

    def at(self, generation: int) -> BestEver | None:
        """Returns None while every creature has failed."""
        with self._lock:
            for number in range(len(self._by_generation), generation + 1):
                try:
                    self._by_generation.append(self._best_after(number))
                except (ValueError, KeyError, TypeError, zlib.error) as error:
                    raise self._reader.damage_at(number, error) from None
        return self._by_generation[generation] if generation >= 0 else None

    def _best_after(self, number: int) -> BestEver | None:
        from lollop.worlds.status import Status  # importing `worlds` would slow `lollop ls`

        record, settings = self._reader.record(number), self._reader.settings_at(number)
        if number and not _comparable(self._reader.settings_at(number - 1), settings):
            self._since = number
        summary = record.summary
        previous = self._by_generation[-1] if number > self._since else None
        candidates = [previous] if previous else []
        if summary.best.status == Status.OK.label:
            candidates.append(BestEver(summary.best_id, number, summary.best.fitness, self._since))
        if _USES_RANKS.search(settings["fitness"]):
            # Ranks are not comparable across generations, but the engine compared these two
            # directly: a stagnation of 0 means that the newer one won.
            newer_won = record.measures.get("stagnation") == 0
            return candidates[-1 if newer_won else 0] if candidates else None

        # Selection sees jittered fitness, so the fittest newborn may not be among the living.
        fitness = _unpack_without_numpy(record.columns["members.fitness"])[-summary.births :]
        if summary.births and (not previous or max(fitness) > previous.fitness):
            statuses = _unpack_without_numpy(record.columns["clean.status"])
            candidates += [
                BestEver(summary.first_id + row, number, value, self._since)
                for row, (value, status) in enumerate(zip(fitness, statuses, strict=True))
                if status == Status.OK
            ]
        return max(candidates, key=lambda candidate: candidate.fitness, default=None)


def _unpack_without_numpy(column: Column) -> Sequence[float]:
    data = zlib.decompressobj().decompress(column.data, MAX_RECORD_BYTES)
    return memoryview(data).cast(_TYPE_CODES[column.dtype])


def _comparable(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether fitness means the same under both sets of settings."""
    shared = () if old is new else old.keys() & new.keys()
    return all(old[key] == new[key] or _SEARCH_SETTINGS.fullmatch(key) for key in shared)
