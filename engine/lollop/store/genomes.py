"""Storing genomes compactly: as edits of the first parent's, with a full snapshot now and then."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lollop.numerics.arrays import Ints, ragged


def offsets(counts: Ints) -> list[int]:
    """Returns where each row of a ragged column starts, and where the last one ends."""
    return [0, *np.cumsum(counts).tolist()]


@dataclass(frozen=True)
class Edits:
    """For each birth, the splices that turn its first parent's genome into its own."""

    counts: Ints  # (births,)
    splices: Ints  # (n, 3) the offset in the parent, the bytes removed and the bytes inserted
    inserted: NDArray[np.uint8]

    @classmethod
    def between(
        cls, parents: Sequence[bytes], children: Sequence[bytes], token_bytes: int
    ) -> "Edits":
        from lollop.store.splicing import find_splices  # so that readers need no numba

        return cls(*find_splices(*ragged(parents), *ragged(children), token_bytes))

    def apply(self, row: int, parent: bytes) -> bytes:
        """Returns the genome of the birth in `row`, given its first parent's."""
        first_splice, first_byte = self._offsets
        pieces, copied = [], 0
        for splice in range(first_splice[row], first_splice[row + 1]):
            offset, removed, _ = self.splices[splice].tolist()
            inserted = self.inserted[first_byte[splice] : first_byte[splice + 1]]
            pieces += [parent[copied:offset], inserted.tobytes()]
            copied = offset + removed
        return b"".join(pieces) + parent[copied:]

    @cached_property
    def _offsets(self) -> tuple[list[int], list[int]]:
        return offsets(self.counts), offsets(self.splices[:, 2])


@dataclass(frozen=True)
class Snapshot:
    """The genomes of the living. In most generations the snapshot is empty."""

    rows: Ints  # for each of the living, its genome's place among the distinct ones
    lengths: Ints
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, genomes: Sequence[bytes]) -> "Snapshot":
        distinct = sorted(set(genomes))  # relatives side by side compress well
        places = {genome: place for place, genome in enumerate(distinct)}
        rows = np.array([places[genome] for genome in genomes], np.int64)
        data, starts = ragged(distinct)
        return cls(rows, np.diff(starts), data)

    def genomes(self) -> list[bytes]:
        spans = pairwise(offsets(self.lengths))
        distinct = [self.data[start:end].tobytes() for start, end in spans]
        return [distinct[row] for row in self.rows]
