"""The fittest creature that a run has had, though it may since have been lost. Needs no numpy."""

import re
import threading
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from lollop.store.framing import MAX_RECORD_BYTES
from lollop.store.reader import RunReader
from lollop.store.records import Column

_TYPE_CODES: dict[str, Any] = {"|i1": "b", "<f4": "f", "<f8": "d"}
# Settings that steer the search, but leave each creature's fitness as it is.
_SEARCH_SETTINGS = re.compile(
    r"seed|population|generations|stagnation_limit|freeze|(selection|mutation|breeding|founders)\..*"
)
_RANKED = re.compile(r"^[^#]*\b(rank|place)\s*\(", re.IGNORECASE | re.MULTILINE)


class BestEver(NamedTuple):
    id: int
    generation: int
    fitness: float
    since: int  # the first generation whose fitness is comparable, after a change of settings


class BestEverIndex:
    """The record as of each generation. The file is read only once, as far as it is needed."""

    def __init__(self, reader: RunReader) -> None:
        self._reader, self._since = reader, 0
        self._records: list[BestEver | None] = []
        self._reading = threading.Lock()  # the dashboard asks from several threads

    def at(self, generation: int) -> BestEver | None:
        """None while every creature has failed."""
        with self._reading:
            for number in range(len(self._records), generation + 1):
                try:
                    self._records.append(self._after(number))
                except (ValueError, KeyError, TypeError, zlib.error) as error:
                    raise self._reader.damage_at(number, error) from None
        return self._records[generation] if generation >= 0 else None

    def _after(self, number: int) -> BestEver | None:
        from lollop.worlds.status import Status  # listing the worlds would slow `lollop ls`

        record, settings = self._reader.record(number), self._reader.settings_at(number)
        if number and not _comparable(self._reader.settings_at(number - 1), settings):
            self._since = number
        summary, before = record.summary, self._records[-1] if number > self._since else None
        rivals = [before] if before else []
        if summary.best.status == Status.OK.label:
            rivals.append(BestEver(summary.best_id, number, summary.best.fitness, self._since))
        if _RANKED.search(settings["fitness"]):
            # Ranks say nothing across generations, but the engine has compared the two directly.
            return rivals[-1 if record.measures.get("stagnation") == 0 else 0] if rivals else None

        # Selection sees jittered fitness, so the fittest newborn may not be among the living.
        fitness = _values(record.columns["members.fitness"])[-summary.births :]
        if summary.births and (not before or max(fitness) > before.fitness):
            births = enumerate(zip(fitness, _values(record.columns["clean.status"]), strict=True))
            rivals += [
                BestEver(summary.first_id + row, number, own, self._since)
                for row, (own, status) in births
                if status == Status.OK
            ]
        return max(rivals, key=lambda rival: rival.fitness, default=None)


def _values(column: Column) -> Sequence[float]:
    data = zlib.decompressobj().decompress(column.data, MAX_RECORD_BYTES)
    return memoryview(data).cast(_TYPE_CODES[column.dtype])


def _comparable(old: dict[str, Any], new: dict[str, Any]) -> bool:
    shared = () if old is new else old.keys() & new.keys()
    return all(old[key] == new[key] or _SEARCH_SETTINGS.fullmatch(key) for key in shared)
