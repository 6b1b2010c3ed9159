"""A family tree laid out for drawing, back to the most recent common ancestor or the founders."""

import heapq

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.numerics.arrays import Ints
from lollop.selection.interface import NOBODY

NO_NODE = -1


class FamilyTree:
    """Columns with a row for each node, in order of id. Branches follow first parents.

    `line` is the line of the drawing on which a node lies. Each leaf has its own, and a parent
    shares that of its child with the most leaves, so an unbranched stretch is drawn straight.
    """

    def __init__(self, ancestry: Ancestry, members: Ints) -> None:
        self.ids = _with_ancestors(ancestry, members)
        parent_ids = ancestry.parents[self.ids, 0]
        nearest = self.ids.searchsorted(parent_ids)
        self.parent = np.where(self.ids[nearest] == parent_ids, nearest, NO_NODE)
        self.generations, self.fitness = ancestry.generation[self.ids], ancestry.fitness[self.ids]
        self.newcomer = parent_ids == NOBODY
        self.child_count = np.bincount(self.parent[self.parent >= 0], minlength=len(self.ids))
        self.line, self.lines = _lay_out(self.parent.tolist())

    def node(self, individual: int) -> int | None:
        node = int(self.ids.searchsorted(individual))
        return node if node < len(self.ids) and self.ids[node] == individual else None

    def lineage(self, node: int) -> list[int]:
        """Returns the node and its ancestors in the tree."""
        nodes, parent = [], self.parent.item
        while node != NO_NODE:
            nodes.append(node)
            node = parent(node)
        return nodes

    def beside(self, node: int, direction: int) -> int | None:
        """Returns the nearest sibling or contemporary on a line above (-1) or below (1)."""
        now = self.generations[node]
        since = np.where(self.parent >= 0, self.generations[self.parent] + 1, self.generations)
        spans_now = (np.minimum(since, self.generations) <= now) & (now <= self.generations)
        siblings = (self.parent == self.parent[node]) & (self.parent >= 0)
        steps = (self.line - self.line[node]) * direction
        others = np.flatnonzero((spans_now | siblings) & (steps > 0))
        return int(others[steps[others].argmin()]) if len(others) else None


def _with_ancestors(ancestry: Ancestry, members: Ints) -> Ints:
    """Adds ancestors by replacing the youngest with its parent, until only one is left."""
    seen, first_parent = set(members.tolist()), ancestry.parents[:, 0].item
    youngest_first = sorted(-member for member in seen)
    founder_met = False
    while len(youngest_first) > (0 if founder_met else 1):
        parent = first_parent(-heapq.heappop(youngest_first))
        if parent == NOBODY:
            founder_met = True
        elif parent not in seen:
            seen.add(parent)
            heapq.heappush(youngest_first, -parent)
    return np.array(sorted(seen))


def _lay_out(parents: list[int]) -> tuple[Ints, int]:
    """Returns each node's line, and the number of lines. Parents precede their children."""
    count = len(parents)
    # The extra last entry stands for NO_NODE, the parent of all roots.
    leaves, largest_child, first_line, lines_used = ([0] * (count + 1) for _ in range(4))
    for node in reversed(range(count)):
        leaves[node] = leaves[node] or 1
        parent = parents[node]
        if not leaves[parent] or leaves[node] >= leaves[largest_child[parent]]:
            largest_child[parent] = node
        leaves[parent] += leaves[node]
    for node, parent in enumerate(parents):
        first_line[node] = first_line[parent] + lines_used[parent]
        lines_used[parent] += leaves[node]
    line = first_line[:count]
    for node in reversed(range(count)):
        if lines_used[node]:
            line[node] = line[largest_child[node]]
    return np.array(line), leaves[NO_NODE]
