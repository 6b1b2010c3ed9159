"""What breeding gives: genomes, and the mutations that made them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Ints


class Mutation(NamedTuple):
    kind: int  # an index into the world's `mutation_kinds`
    place: int  # the token at which it struck


@dataclass(frozen=True)
class Mutations:
    counts: Ints  # for each birth
    kinds: Ints  # for each mutation
    places: Ints

    @classmethod
    def of(cls, by_birth: Sequence[Sequence[Mutation]]) -> "Mutations":
        flat = np.array([each for own in by_birth for each in own], np.int64).reshape(-1, 2)
        return cls(np.array([len(own) for own in by_birth], np.int64), flat[:, 0], flat[:, 1])

    @classmethod
    def joined(cls, parts: Sequence["Mutations"]) -> "Mutations":
        columns = zip(*((e.counts, e.kinds, e.places) for e in [cls.of([]), *parts]), strict=True)
        return cls(*map(np.concatenate, columns))

    def of_birth(self, row: int) -> list[Mutation]:
        start = self.counts[:row].sum()
        own = slice(start, start + self.counts[row])
        return list(map(Mutation, self.kinds[own].tolist(), self.places[own].tolist()))

    def by_birth(self) -> list[list[Mutation]]:
        flat = map(Mutation, self.kinds.tolist(), self.places.tolist())
        return [list(islice(flat, count)) for count in self.counts.tolist()]


class Child(NamedTuple):
    genome: bytes
    mutations: Sequence[Mutation] = ()


class Brood(NamedTuple):
    genomes: list[bytes]
    mutations: Mutations

    @classmethod
    def of(cls, children: Sequence[Child]) -> "Brood":
        genomes, mutations = [each.genome for each in children], [e.mutations for e in children]
        return cls(genomes, Mutations.of(mutations))
