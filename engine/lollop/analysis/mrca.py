"""Tracking the most recent common ancestor (MRCA) of the living, along first parents."""

from bisect import bisect
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Ints
from lollop.selection.interface import NOBODY


class Ancestor(NamedTuple):
    id: int
    generation: int


class LivingTree:
    """Finds the MRCA without keeping the dead.

    The living stand in the order of a depth-first walk of their tree, and each knows its MRCA with
    the one before it. The MRCA of a stretch of neighbours is then the oldest of those, which has
    the lowest id. NOBODY stands first, as the parent of the founders.
    """

    def __init__(self) -> None:
        self._ids = np.array([NOBODY])  # in rising order
        self._shared = np.array([NOBODY])  # for each id, its MRCA with the one before in the walk
        self._walk = np.array([0])  # rows of `_ids`
        self._firstborn: list[Ancestor] = []  # of each generation

    def grow(self, generation: int, born: Ints, first_parents: Ints, living: Ints) -> None:
        self._firstborn += [Ancestor(first, generation) for first in born[:1].tolist()]
        ids = np.concatenate([self._ids, born])
        walk = _with_children(self._walk, ids.searchsorted(first_parents))
        # A child follows its parent or a sibling, so the MRCA of the two is the parent.
        shared = np.concatenate([self._shared, first_parents])[walk]

        self._ids = np.concatenate([[NOBODY], living])
        places = walk.argsort()[ids.searchsorted(self._ids)]
        self._walk = places.argsort()
        kept = places[self._walk]
        self._shared = np.full(len(kept), NOBODY)
        self._shared[self._walk[1:]] = np.minimum.reduceat(shared[: kept[-1] + 1], kept[:-1] + 1)

    def mrca(self) -> Ancestor | None:
        """Returns None while the living share no ancestor. A lone individual is its own MRCA."""
        oldest = int(self._shared[self._walk[2:]].min(initial=self._ids[-1]))
        if oldest == NOBODY:
            return None
        later = bisect(self._firstborn, oldest, key=lambda first: first.id)
        return Ancestor(oldest, self._firstborn[later - 1].generation)


def _with_children(walk: Ints, parents: Ints) -> Ints:
    """Adds a row for each of the `parents`, which are rows too, just after that parent."""
    while len(parents):
        # A child must wait if its parent is itself one of the new rows.
        ready = np.append(parents < len(walk), False).argmin()
        places = walk.argsort()
        walk = np.concatenate([places, places[parents[:ready]]]).argsort(kind="stable")
        parents = parents[ready:]
    return walk
