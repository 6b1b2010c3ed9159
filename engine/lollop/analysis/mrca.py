"""The most recent common ancestor, along first parents."""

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
    child_ids: int = 0  # their sum, which for one child is its id


class LivingTree:
    """The living and their ancestors back to the MRCA, at a constant cost for each birth."""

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
                self._nodes[parent].child_ids += child
        candidates, self._living = self._living.union(births), set(living.tolist())
        for dead in candidates - self._living:
            self._prune(dead)
        self._drop_the_trunk()

    def mrca(self) -> Ancestor | None:
        """None while the living share no ancestor. One alone is its own."""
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
                nodes[parent].child_ids -= individual
            else:
                self._roots.remove(individual)
            individual = parent

    def _drop_the_trunk(self) -> None:
        if len(self._roots) == 1:
            root = self._roots.pop()
            while root not in self._living and self._nodes[root].children == 1:
                root = self._nodes.pop(root).child_ids
            self._roots.add(root)
