"""Locating and decoding the records of a run file. This module imports no numpy."""

import bisect
import os
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from lollop.errors import DamagedFileError
from lollop.store import framing, records
from lollop.store.framing import Kind, RecordSpan
from lollop.store.records import Change, GenerationRecord, GenerationSummary, Header, Summary

T = TypeVar("T", bound=GenerationSummary)

SUMMARY_CACHE_SIZE = 256


class RunReader:
    """Reads a run's complete generations, up to an unfinished write or the first damage.

    If `check_all` is False, opening checks only the last record's checksum, and the others are
    checked when they are used.
    """

    def __init__(self, path: Path, check_all: bool = True) -> None:
        self.path = path
        self._thorough = check_all
        self._fd = framing.open_for_reading(path)
        self.close = weakref.finalize(self, os.close, self._fd)
        self.header, self.end = framing.read_first(self._fd, path, Kind.RUN, Header)
        self._header_end = self.end
        # Each set of settings with its first generation. Of several for one, the last wins.
        self.changes: list[tuple[int, dict[str, Any]]] = [(0, self.header.settings)]
        self.damaged = False
        self.torn_bytes = 0
        self._records: list[RecordSpan] = []
        self._last_record: RecordSpan | None = None  # of any kind
        self._last_start = 0
        self._summaries: dict[int, Summary] = {}
        self._born: dict[int, int] = {}
        self.refresh()

    @property
    def generations(self) -> int:
        return len(self._records)

    @property
    def settings(self) -> dict[str, Any]:
        """The latest settings, by dotted key."""
        return self.changes[-1][1]

    @property
    def damage(self) -> str | None:
        where = f"{self.path} is damaged at generation {self.generations}"
        return f"{where}; those before it are whole." if self.damaged else None

    def replaced(self) -> bool:
        """Whether another file has taken this one's name, or what was read has been cut off."""
        try:
            status = os.fstat(self._fd)
            if not os.path.samestat(self.path.stat(), status) or status.st_size < self.end:
                return True
            last = self._last_record
            return last is not None and framing.record_at(self._fd, self._last_start) != last
        except OSError:
            return False

    def refresh(self) -> None:
        """Finds the records that an engine has added."""
        while True:
            size = os.fstat(self._fd).st_size
            while self._index_next_record(size):
                pass
            self.damaged = self.end < size and not framing.is_torn(self._fd, self.end)
            # A record that was finished during this check is not damage.
            if not self.damaged or os.fstat(self._fd).st_size == size:
                break
        self.torn_bytes = 0 if self.damaged else max(0, size - self.end)

    def _index_next_record(self, size: int) -> bool:
        record = framing.record_at(self._fd, self.end)
        if record is None or record.end > size or record.number != self.generations:
            return False
        if record.kind is Kind.CHANGE:
            change = framing.decode(self._fd, record, Change)
            if change is None:
                return False
            self.changes.append((record.number, change.settings))
        elif record.kind is Kind.GENERATION:
            must_check = self._thorough or framing.record_at(self._fd, record.end) is None
            if must_check and framing.checked_body(self._fd, record) is None:
                return False
            self._records.append(record)
        else:
            return False
        self._last_record, self._last_start, self.end = record, self.end, record.end
        return True

    def settings_at(self, generation: int) -> dict[str, Any]:
        after = bisect.bisect(self.changes, generation, key=lambda change: change[0])
        return self.changes[after - 1][1]

    def summary(self, generation: int) -> Summary:
        if summary := self._summaries.get(generation):
            return summary
        if len(self._summaries) >= SUMMARY_CACHE_SIZE:
            self._summaries = {}
        summary = self._summaries[generation] = self._decode(generation, GenerationSummary).summary
        return summary

    def measures(self, generation: int) -> dict[str, float | int | None]:
        return self._decode(generation, records.GenerationMeasures).measures

    def record(self, generation: int) -> GenerationRecord:
        return self._decode(generation, GenerationRecord)

    def raw_through(self, generation: int) -> Iterator[bytes]:
        """Returns the stored bytes from the end of the header to the end of a generation."""
        start = self._header_end
        for record in self._records[: generation + 1]:
            yield os.pread(self._fd, record.end - start, start)
            start = record.end

    def born_by(self, generation: int) -> int:
        """Returns the number of individuals born by the end of a generation."""
        if generation < 0:
            return 0
        if generation not in self._born:
            summary = self.summary(generation)
            self._born[generation] = summary.first_id + summary.births
        return self._born[generation]

    def birth_generation(self, individual: int) -> int:
        return bisect.bisect(range(self.generations), individual, key=self.born_by)

    def damage_at(self, generation: int, cause: object) -> DamagedFileError:
        return DamagedFileError(f"{self.path} is damaged at generation {generation}: {cause}.")

    def _decode(self, generation: int, content_type: type[T]) -> T:
        content = framing.decode(self._fd, self._records[generation], content_type)
        if content is None:
            raise self.damage_at(generation, "its record cannot be read")
        return content
