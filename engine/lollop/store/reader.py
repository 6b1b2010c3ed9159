"""Finding the records of a run file. It writes nothing, and imports no numpy."""

import bisect
import os
import stat
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from lollop.errors import DamagedFileError, ForeignFileError, InputError
from lollop.store import framing
from lollop.store.framing import Kind, Record
from lollop.store.records import (
    Change,
    GenerationMeasures,
    GenerationRecord,
    GenerationSummary,
    Header,
    Summary,
)

T = TypeVar("T")

SUMMARIES_KEPT = 256


def open_for_reading(path: Path) -> int:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a pipe must not make us wait
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise ForeignFileError(f"{path} is not a file. Name one of the files that lollop wrote.")
    return fd


class RunReader:
    """The whole generations of a run, up to a torn tail or the first damage.

    With `thorough` off only the last record's checksum is read at once. The others are checked
    when they are used.
    """

    def __init__(self, path: Path, thorough: bool = True) -> None:
        self.path = path
        self._thorough = thorough
        self._fd = open_for_reading(path)
        self.close = weakref.finalize(self, os.close, self._fd)
        self.header, self.end = framing.read_first(self._fd, path, Kind.RUN, Header)
        self._header_end = self.end
        # The generation at which each set of settings began. Of several for one, the last holds.
        self.changes: list[tuple[int, dict[str, Any]]] = [(0, self.header.settings)]
        self.damaged = False
        self.torn_bytes = 0
        self._records: list[Record] = []
        self._last: Record | None = None  # of any kind
        self._last_start = 0
        self._summaries: dict[int, Summary] = {}
        self._born: dict[int, int] = {}
        self.refresh()

    @property
    def generations(self) -> int:
        return len(self._records)

    @property
    def settings(self) -> dict[str, Any]:
        """The latest."""
        return self.changes[-1][1]

    @property
    def damage(self) -> str | None:
        if not self.damaged:
            return None
        return (
            f"{self.path} is damaged at generation {self.generations}; those before it are whole."
        )

    def replaced(self) -> bool:
        """Whether another file has taken this one's name, or what was read has been cut off."""
        try:
            status = os.fstat(self._fd)
            if not os.path.samestat(self.path.stat(), status) or status.st_size < self.end:
                return True
            return (
                self._last is not None
                and framing.record_at(self._fd, self._last_start) != self._last
            )
        except OSError:
            return False

    def refresh(self) -> None:
        """Take in what an engine has added."""
        while True:
            size = os.fstat(self._fd).st_size
            while self._take_next(size):
                pass
            self.damaged = self.end < size and not framing.is_torn(self._fd, self.end)
            # A record that was finished while we looked is no damage.
            if not self.damaged or os.fstat(self._fd).st_size == size:
                break
        self.torn_bytes = 0 if self.damaged else max(0, size - self.end)

    def _take_next(self, size: int) -> bool:
        record = framing.record_at(self._fd, self.end)
        if record is None or record.end > size or record.number != self.generations:
            return False
        if record.kind is Kind.CHANGE:
            change = framing.decode(self._fd, record, Change)
            if change is None:
                return False
            self.changes.append((record.number, change.settings))
        elif record.kind is Kind.GENERATION:
            suspect = self._thorough or framing.record_at(self._fd, record.end) is None
            if suspect and framing.checked_body(self._fd, record) is None:
                return False
            self._records.append(record)
        else:
            return False
        self._last, self._last_start, self.end = record, self.end, record.end
        return True

    def settings_at(self, generation: int) -> dict[str, Any]:
        after = bisect.bisect(self.changes, generation, key=lambda change: change[0])
        return self.changes[after - 1][1]

    def summary(self, generation: int) -> Summary:
        if summary := self._summaries.get(generation):
            return summary
        if len(self._summaries) >= SUMMARIES_KEPT:
            self._summaries = {}
        summary = self._summaries[generation] = self._decode(generation, GenerationSummary).summary
        return summary

    def measures(self, generation: int) -> dict[str, float | int | None]:
        return self._decode(generation, GenerationMeasures).measures

    def record(self, generation: int) -> GenerationRecord:
        return self._decode(generation, GenerationRecord)

    def raw_through(self, generation: int) -> Iterator[bytes]:
        """The records after the header, up to and with that generation's, as they are stored."""
        start = self._header_end
        for record in self._records[: generation + 1]:
            yield os.pread(self._fd, record.end - start, start)
            start = record.end

    def born_by(self, generation: int) -> int:
        """How many individuals had been born by the end of a generation."""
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
