"""The outcome of breeding: the children's genomes, and the mutations that made them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Ints


class Mutation(NamedTuple):
    """One change to a child's genome."""

    kind: int  # an index into the world's `mutation_kinds`
    place: int  # the index of the token that changed


@dataclass(frozen=True)
class Mutations:
    """The mutations of many births, as flat arrays."""

    counts: Ints  # for each birth
    kinds: Ints  # for each mutation
    places: Ints

    @classmethod
    def of(cls, by_birth: Sequence[Sequence[Mutation]]) -> "Mutations":
        flat = np.array(list(chain(*by_birth)), np.int64).reshape(-1, 2)
        return cls(np.array(list(map(len, by_birth)), np.int64), flat[:, 0], flat[:, 1])

    @classmethod
    def joined(cls, parts: Sequence["Mutations"]) -> "Mutations":
        arrays = [(part.counts, part.kinds, part.places) for part in [cls.of([]), *parts]]
        return cls(*map(np.concatenate, zip(*arrays, strict=True)))

    def of_birth(self, row: int) -> list[Mutation]:
        start = self.counts[:row].sum()
        span = slice(start, start + self.counts[row])
        return list(map(Mutation, self.kinds[span].tolist(), self.places[span].tolist()))

    def by_birth(self) -> list[list[Mutation]]:
        flat = map(Mutation, self.kinds.tolist(), self.places.tolist())
        return [list(islice(flat, count)) for count in self.counts.tolist()]


class Child(NamedTuple):
    """A new genome, and the mutations that made it."""

    genome: bytes
    mutations: Sequence[Mutation] = ()


class Brood(NamedTuple):
    """The children that `World.breed` returns."""

    genomes: list[bytes]
    mutations: Mutations

    @classmethod
    def of(cls, children: Sequence[Child]) -> "Brood":
        """Returns the brood of these children, in order."""
        mutations = Mutations.of([child.mutations for child in children])
        return cls([child.genome for child in children], mutations)
