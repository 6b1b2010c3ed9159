"""The family tree of some individuals, back to their MRCA or to the founders, laid out in lines."""

import heapq

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.numerics.arrays import Ints
from lollop.selection.interface import NOBODY

NO_NODE = -1


class FamilyTree:
    """A *node* is a row of these columns, in order of id. Branches follow first parents.

    Each leaf has a *line* of its own, and a parent lies on that of its child with the most leaves.
    So an unbranched stretch is one straight line, however long.
    """

    def __init__(self, ancestry: Ancestry, members: Ints) -> None:
        self.ids = _with_ancestors(ancestry, members)
        parent_ids = ancestry.parents[self.ids, 0]
        found = self.ids.searchsorted(parent_ids)
        self.parent = np.where(self.ids[found] == parent_ids, found, NO_NODE)
        self.generations, self.fitness = ancestry.generation[self.ids], ancestry.fitness[self.ids]
        self.newcomer = parent_ids == NOBODY
        self.child_count = np.bincount(self.parent[self.parent >= 0], minlength=len(self.ids))
        self.line, self.lines = _lay_out(self.parent.tolist())

    def node(self, individual: int) -> int | None:
        node = int(self.ids.searchsorted(individual))
        return node if node < len(self.ids) and self.ids[node] == individual else None

    def lineage(self, node: int) -> list[int]:
        """The node and its ancestors in the tree."""
        nodes, parent = [], self.parent.item
        while node != NO_NODE:
            nodes.append(node)
            node = parent(node)
        return nodes

    def beside(self, node: int, direction: int) -> int | None:
        """The sibling on the next line up (-1) or down (1), or else the nearest cousin."""
        now = self.generations[node]
        since = np.where(self.parent >= 0, self.generations[self.parent] + 1, self.generations)
        spans_now = (np.minimum(since, self.generations) <= now) & (now <= self.generations)
        siblings = (self.parent == self.parent[node]) & (self.parent >= 0)
        steps = (self.line - self.line[node]) * direction
        others = np.flatnonzero((spans_now | siblings) & (steps > 0))
        return int(others[steps[others].argmin()]) if len(others) else None


def _with_ancestors(ancestry: Ancestry, members: Ints) -> Ints:
    """Replace the youngest with its parent until one is left."""
    seen, first_parent = set(members.tolist()), ancestry.parents[:, 0].item
    youngest_first = sorted(-each for each in seen)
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
    """Parents come before their children, so two passes do, with no recursion."""
    count = len(parents)
    # The extra last entry stands for NO_NODE, the parent of all roots.
    leaves, main, first, used = ([0] * (count + 1) for _ in range(4))
    for node in reversed(range(count)):
        leaves[node] = leaves[node] or 1
        parent = parents[node]
        if not leaves[parent] or leaves[node] >= leaves[main[parent]]:
            main[parent] = node
        leaves[parent] += leaves[node]
    for node, parent in enumerate(parents):
        first[node] = first[parent] + used[parent]
        used[parent] += leaves[node]
    line = first[:count]
    for node in reversed(range(count)):
        if used[node]:
            line[node] = line[main[node]]
    return np.array(line), leaves[NO_NODE]
