"""Collisions between cells, found by sweeping along x."""

import math

from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.worlds.cells.state import CellCreature, CellParams


@no_alloc_kernel
def collide(params: CellParams, creature: CellCreature) -> None:
    """Gives overlapping cells the impulse of one step of a spring that pushes them apart."""
    count, motion, by_x = creature.state[0].cells, creature.motion, creature.by_x
    diameter = 2 * params.cell_radius
    impulse = params.mechanics.stiffness * params.mechanics.time_step  # for each m of overlap
    sort_by_x(creature)
    for first in range(count):
        a = by_x[first]
        for second in range(first + 1, count):
            b = by_x[second]
            dx, dy = motion[b, 0] - motion[a, 0], motion[b, 1] - motion[a, 1]
            if not dx < diameter:
                break
            if 0 < dx * dx + dy * dy < diameter * diameter:
                push = impulse * (diameter / math.sqrt(dx * dx + dy * dy) - 1)
                motion[a, 2], motion[a, 3] = motion[a, 2] - push * dx, motion[a, 3] - push * dy
                motion[b, 2], motion[b, 3] = motion[b, 2] + push * dx, motion[b, 3] + push * dy


@inlined
def sort_by_x(creature: CellCreature) -> None:
    """An insertion sort, which is quick because the order changes little in a step."""
    motion, by_x = creature.motion, creature.by_x
    for unsorted in range(1, creature.state[0].cells):
        cell, place = by_x[unsorted], unsorted
        while place > 0 and motion[by_x[place - 1], 0] > motion[cell, 0]:
            by_x[place], place = by_x[place - 1], place - 1
        by_x[place] = cell
