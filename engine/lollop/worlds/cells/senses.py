"""What sensors receive: light along a ray that other cells block, or pressure."""

import math

from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.worlds.cells.state import SENSOR, CellCreature, CellParams

END = -1  # of a linked list
SHADOWS_A_SECTOR = 3.0  # a sector's width, in shadow radii at the first cell


@no_alloc_kernel
def sense_light(params: CellParams, creature: CellCreature) -> None:
    """Sets each sensor's light. Cells are listed by their direction, so a ray tests only a few."""
    state, cells, motion = creature.state[0], creature.cells, creature.motion
    first, following = creature.chains[0], creature.chains[1]
    dx, dy = motion[0, 0] - state.light_x, motion[0, 1] - state.light_y
    fitting = 4 * math.sqrt(dx * dx + dy * dy) / (SHADOWS_A_SECTOR * max(params.shade, 1e-3))
    sectors, chains = 4, 4
    while sectors * 2 <= min(fitting, 2.0**40):
        sectors *= 2
    while chains < min(state.cells, sectors):
        chains *= 2
    # A cell this near the light may shade more than the next sector. It goes in the last list.
    near = params.shade * sectors * math.pi / 8
    first[: chains + 1], mask = END, chains - 1
    for index in range(state.cells):
        if cells[index].type != SENSOR:
            dx, dy = motion[index, 0] - state.light_x, motion[index, 1] - state.light_y
            chain = sector(dx, dy, sectors) & mask if dx * dx + dy * dy > near * near else chains
            following[index], first[chain] = first[chain], index
    for index in range(state.cells):
        if cells[index].type == SENSOR and not cells[index].feels_pressure:
            dx, dy = motion[index, 0] - state.light_x, motion[index, 1] - state.light_y
            home, shaded = sector(dx, dy, sectors), False
            for chain in (home & mask, (home + 1) & mask, (home - 1) & mask, chains):
                shaded = shaded or casts_shadow(first[chain], dx, dy, params.shade, creature)
            fading = 1 + (dx * dx + dy * dy) / (params.light_range * params.light_range)
            cells[index].light = 0.0 if shaded else 1 / fading
    if params.compare_gain > 0:
        compare_eyes(params.compare_gain, creature)


@inlined
def compare_eyes(gain: float, creature: CellCreature) -> None:
    """Makes each lit eye report a half, plus the gain times its share above the lit eyes' mean."""
    cells, total, lit = creature.cells[: creature.state[0].cells], 0.0, 0
    for cell in cells:
        total, lit = total + cell.light, lit + (cell.light > 0)
    for cell in cells:
        if cell.light > 0:
            cell.light = min(max(0.5 + gain * (cell.light * lit / total - 1), 0.0), 1.0)


@inlined
def sector(dx: float, dy: float, sectors: int) -> int:
    """Uses a pseudo-angle from 0 to 4, which grows no faster than the angle and needs no atan."""
    share = dy / (abs(dx) + abs(dy) + 1e-30)
    turn = 1 + share if dx >= 0 else 3 - share
    return int(turn * 0.25 * sectors) if 0 <= turn <= 4 else 0


@inlined
def casts_shadow(cell: int, dx: float, dy: float, shade: float, creature: CellCreature) -> bool:
    """Returns whether a cell in the list lies on the ray from the light to the offset (dx, dy)."""
    state, square = creature.state[0], dx * dx + dy * dy
    while cell != END:
        x, y = creature.motion[cell, 0] - state.light_x, creature.motion[cell, 1] - state.light_y
        aside = x * dy - y * dx
        if aside * aside < shade * shade * square and 0 < x * dx + y * dy < square:
            return True
        cell = creature.chains[1, cell]
    return False


@compiled
def squeeze(index: int, creature: CellCreature) -> float:
    """Returns the mean share by which a cell's springs are shorter than at birth."""
    cell, motion, total = creature.cells[index], creature.motion, 0.0
    for number in range(cell.first_synapse, cell.first_synapse + cell.synapses):
        spring = creature.synapses[number]
        dx, dy = motion[spring.to, 0] - motion[index, 0], motion[spring.to, 1] - motion[index, 1]
        total += max(1 - math.sqrt(dx * dx + dy * dy) / spring.length, 0.0)
    return total / max(int(cell.synapses), 1)
