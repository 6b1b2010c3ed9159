"""A run's ancestry in the forms that phylogeny tools read. Branches follow first parents."""

from collections.abc import Iterator

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.analysis.tables import Columns
from lollop.numerics.arrays import Bools, Floats
from lollop.selection.interface import NOBODY
from lollop.store.history import History

NEWICK_CHUNK = 10_000  # pieces


class Phylogeny:
    """Of everyone ever born; or, if `pruned`, of the living and all their ancestors."""

    def __init__(self, history: History, pruned: bool) -> None:
        self._history, self._ancestry = history, Ancestry.of(history.reader)
        last = history.last_generation()
        self._deaths: Floats = np.full(self._ancestry.count, np.inf)
        for generation in history:
            self._deaths[generation.member_ids] = generation.number + generation.members.alive
        living = history.generation(last).living
        self._deaths[living] = np.inf
        self._kept: Bools = np.full(self._ancestry.count, not pruned)
        while len(living := living[~self._kept[living]]):
            self._kept[living] = True
            parents = np.unique(self._ancestry.parents[living, 0])
            living = parents[parents != NOBODY]

    def alife(self) -> Iterator[Columns]:
        """The ALife data standard's table. Time is in generations."""
        for generation in self._history:
            kept = self._kept[generation.born]
            ids, parents = generation.born[kept], generation.parents[kept]
            lists = [
                "[NONE]" if parent == NOBODY else f"[{parent}]" for parent in parents[:, 0].tolist()
            ]
            yield {
                "id": ids,
                "ancestor_list": np.array(lists, object),
                "origin_time": np.full(len(ids), generation.number),
                "destruction_time": self._deaths[ids],
                "second_parent": np.where(parents[:, 1] == NOBODY, np.nan, parents[:, 1]),
                "fitness": self._ancestry.fitness[ids],
            } | dict(
                zip(
                    self._history.reader.header.traits, generation.clean.traits[kept].T, strict=True
                )
            )

    def newick(self) -> Iterator[bytes]:
        """One tree, whose labels are ids. Several founders hang from a root without a label."""
        ids, born = np.flatnonzero(self._kept), self._ancestry.generation
        parents = self._ancestry.parents[ids, 0]
        order = np.argsort(parents, kind="stable")
        children = ids[order]
        starts = parents[order].searchsorted(np.arange(NOBODY, self._ancestry.count + 1))
        pieces: list[str] = []
        stack: list[int | str] = [";\n", int(ids[0]) if starts[1] == 1 else NOBODY]
        while stack:
            if isinstance(node := stack.pop(), str):
                pieces.append(node)
                continue
            parent = self._ancestry.parents[node, 0]
            since = born[parent] if parent != NOBODY else 0
            stack.append("" if node == NOBODY else f"{node}:{born[node] - since}")
            if own := children[starts[node + 1] : starts[node + 2]].tolist():
                stack += [
                    ")",
                    *[each for child in reversed(own) for each in (child, ",")][:-1],
                    "(",
                ]
            if len(pieces) > NEWICK_CHUNK:
                yield "".join(pieces).encode()
                pieces.clear()
        yield "".join(pieces).encode()
