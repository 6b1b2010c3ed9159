"""Tracking the most recent common ancestor (MRCA) of the living, along first parents."""

from dataclasses import dataclass
from typing import NamedTuple

from lollop.numerics.arrays import Ints
from lollop.selection.interface import NOBODY


class Ancestor(NamedTuple):
    id: int
    generation: int


@dataclass(slots=True)
class _Node:
    parent: int
    generation: int
    children: int = 0
    child_id_sum: int = 0  # which, for an only child, is its id


class LivingTree:
    """Holds the living and their ancestors back to the MRCA, at a constant cost for each birth."""

    def __init__(self) -> None:
        self._nodes: dict[int, _Node] = {}
        self._roots: set[int] = set()
        self._living: set[int] = set()

    def grow(self, generation: int, born: Ints, first_parents: Ints, living: Ints) -> None:
        births = born.tolist()
        for child, parent in zip(births, first_parents.tolist(), strict=True):
            self._nodes[child] = _Node(parent, generation)
            if parent == NOBODY:
                self._roots.add(child)
            else:
                self._nodes[parent].children += 1
                self._nodes[parent].child_id_sum += child
        candidates, self._living = self._living.union(births), set(living.tolist())
        for dead in candidates - self._living:
            self._prune(dead)
        self._drop_ancestors_of_mrca()

    def mrca(self) -> Ancestor | None:
        """Returns None while the living share no ancestor. A lone individual is its own MRCA."""
        if len(self._roots) != 1:
            return None
        (root,) = self._roots
        return Ancestor(root, self._nodes[root].generation)

    def _prune(self, individual: int) -> None:
        nodes = self._nodes
        while individual in nodes and individual not in self._living:
            if nodes[individual].children:
                return
            parent = nodes.pop(individual).parent
            if parent in nodes:
                nodes[parent].children -= 1
                nodes[parent].child_id_sum -= individual
            else:
                self._roots.remove(individual)
            individual = parent

    def _drop_ancestors_of_mrca(self) -> None:
        if len(self._roots) == 1:
            root = self._roots.pop()
            while root not in self._living and self._nodes[root].children == 1:
                root = self._nodes.pop(root).child_id_sum
            self._roots.add(root)
