"""Growing a tree of blocks from a graph, and judging whether it is legal.

Here x is ahead, y left and z up, as in MuJoCo. At birth every block lies along those axes.
"""

import functools
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeAlias

from lollop.worlds.blocks.genome import BACK, JOINTS, LEFT, RIGHT, Description, Graph
from lollop.worlds.blocks.settings import Legal
from lollop.worlds.status import Status

Vector: TypeAlias = tuple[float, float, float]
Axes: TypeAlias = tuple[Vector, Vector, Vector]

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_TOUCHING = 1e-9  # m
# For each face, the child's x, y and z among its parent's, from 1; a minus reverses one.
FACE_AXES = ((1, 2, 3), (2, -1, 3), (-2, 1, 3), (3, 2, -1), (-3, 2, 1), (-1, -2, 3))


@dataclass(slots=True)
class Block:
    description: Description
    number: int  # of its description
    parent: int  # -1 for the root
    face: int  # of its parent, as it lies
    mirrored: bool
    scale: float
    lag: float  # turns
    center: Vector = (0.0, 0.0, 0.0)
    axes: Axes = (X, Y, Z)
    children: dict[int, int] = field(default_factory=dict)  # by the face that its description names
    halves: Vector = field(init=False)  # m, along its own axes

    def __post_init__(self) -> None:
        x, y, z = (side * self.scale / 200 for side in self.description.size)
        self.halves = x, y, z

    @property
    def joint_axes(self) -> str:
        return JOINTS[self.description.joint] if self.parent >= 0 and self.description.joint else ""

    @property
    def volume(self) -> float:
        return 8 * self.halves[0] * self.halves[1] * self.halves[2]

    def bounds(self) -> list[tuple[float, float]]:
        (x, y, z), (a, b, c) = self.axes, self.halves
        reaches = [abs(x[n] * a + y[n] * b + z[n] * c) for n in range(3)]
        return [(mid - reach, mid + reach) for mid, reach in zip(self.center, reaches, strict=True)]


@functools.cache
def turned(axes: Axes, face: int) -> Axes:
    x, y, z = (_times(axes[abs(n) - 1], 1.0 if n > 0 else -1.0) for n in FACE_AXES[face])
    return x, y, z


def _times(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def gap_to_parent(block: Block, parent: Block) -> float:
    """Between their centres, in m."""
    return parent.halves[abs(FACE_AXES[block.face][0]) - 1] + block.halves[0]


def grow(graph: Graph, most: int) -> list[Block]:
    """Depth first. It stops at one block more than `most`."""
    blocks: list[Block] = []

    def add(block: Block, path: tuple[int, ...]) -> None:
        index, path = len(blocks), (*path, block.number)
        blocks.append(block)
        for named, link in sorted(block.description.links.items()):
            own = graph.descriptions[link.to]
            if len(blocks) > most or path.count(link.to) >= own.repeat or (named == BACK and index):
                continue
            face = {LEFT: RIGHT, RIGHT: LEFT}.get(named, named) if block.mirrored else named
            mirrored, scale = block.mirrored != bool(link.mirror), block.scale * link.scale / 100
            child = Block(own, link.to, index, face, mirrored, scale, block.lag + link.lag / 100)
            child.axes = turned(block.axes, face)
            step = _times(child.axes[0], gap_to_parent(child, block))
            child.center = (
                block.center[0] + step[0],
                block.center[1] + step[1],
                block.center[2] + step[2],
            )
            block.children[named] = len(blocks)
            add(child, path)

    add(Block(graph.descriptions[graph.root], graph.root, -1, 0, False, 1.0, 0.0), ())
    return blocks


def legality(blocks: list[Block], legal: Legal) -> Status:
    bounds = [block.bounds() for block in blocks]
    span = max(
        max(e[1] for e in axis) - min(e[0] for e in axis) for axis in zip(*bounds, strict=True)
    )
    sides = [(2 * min(block.halves), 2 * max(block.halves)) for block in blocks]
    if len(blocks) > legal.blocks or span > legal.span or max(e[1] for e in sides) > legal.side[1]:
        return Status.TOO_LARGE
    odd = any(short < legal.side[0] or long > legal.proportion * short for short, long in sides)
    slack = legal.overlap + _TOUCHING
    overlaps = any(
        all(min(a[1], b[1]) - max(a[0], b[0]) > slack for a, b in zip(one, other, strict=True))
        for one, other in combinations(bounds, 2)
    )
    moves = any(e.joint_axes and any(n.motor for n in e.description.neurons) for e in blocks)
    return Status.NOT_VIABLE if odd or overlaps or not moves else Status.OK
