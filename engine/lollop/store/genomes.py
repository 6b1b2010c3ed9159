"""Storing genomes in little room: as edits of a parent's, and now and then in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lollop.numerics.arrays import Ints, ragged


def offsets(counts: Ints) -> list[int]:
    """Where each row of a ragged column starts, and where the last ends."""
    return [0, *np.cumsum(counts).tolist()]


@dataclass(frozen=True)
class Edits:
    """For each birth, the splices that turn its first parent's genome into its own."""

    counts: Ints  # (births,)
    splices: Ints  # (n, 3) in bytes: the offset in the parent, how many go, how many come
    inserted: NDArray[np.uint8]

    @classmethod
    def between(
        cls, parents: Sequence[bytes], children: Sequence[bytes], token_bytes: int
    ) -> "Edits":
        from lollop.store.splicing import find_splices  # readers do without numba

        return cls(*find_splices(*ragged(parents), *ragged(children), token_bytes))

    def apply(self, row: int, parent: bytes) -> bytes:
        rows, starts = self._offsets
        own = [
            (
                self.splices[n, 0],
                self.splices[n, 1],
                bytes(self.inserted[starts[n] : starts[n + 1]]),
            )
            for n in range(rows[row], rows[row + 1])
        ]
        return _spliced(parent, own)

    @cached_property
    def _offsets(self) -> tuple[list[int], list[int]]:
        return offsets(self.counts), offsets(self.splices[:, 2])


def _spliced(parent: bytes, splices: Sequence[tuple[int, int, bytes]]) -> bytes:
    pieces: list[bytes] = []
    copied = 0
    for offset, removed, data in splices:
        pieces += parent[copied:offset], data
        copied = offset + removed
    return b"".join(pieces) + parent[copied:]


@dataclass(frozen=True)
class Snapshot:
    """The genomes of the living. Most generations have an empty one."""

    rows: Ints  # for each of the living, its genome's place among the distinct ones
    lengths: Ints
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, genomes: Sequence[bytes]) -> "Snapshot":
        distinct = sorted(set(genomes))  # relatives side by side compress well
        places = {genome: place for place, genome in enumerate(distinct)}
        return cls(
            np.array([places[genome] for genome in genomes], np.int64),
            np.array([len(genome) for genome in distinct], np.int64),
            np.frombuffer(b"".join(distinct), np.uint8),
        )

    def genomes(self) -> list[bytes]:
        distinct = [self.data[a:b].tobytes() for a, b in pairwise(offsets(self.lengths))]
        return [distinct[row] for row in self.rows]
