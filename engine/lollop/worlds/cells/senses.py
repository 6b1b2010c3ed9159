"""What sensors receive: light along a ray that other cells block, or pressure."""

import math

from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.worlds.cells.state import SENSOR, Creature, Rules

END = -1  # of a chain
SHADOWS_A_SECTOR = 3.0  # a sector's width, in the half-widths of a shadow at the embryo


@hot_loop
def look(rules: Rules, creature: Creature) -> None:
    """Cells are chained by their direction from the light, so that a ray tests only a few."""
    facts, cells, state = creature.facts[0], creature.cells, creature.state
    first, following = creature.chains[0], creature.chains[1]
    dx, dy = state[0, 0] - facts.light_x, state[0, 1] - facts.light_y
    fitting = 4 * math.sqrt(dx * dx + dy * dy) / (SHADOWS_A_SECTOR * max(rules.shade, 1e-3))
    sectors, chains = 4, 4
    while sectors * 2 <= min(fitting, 2.0**40):
        sectors *= 2
    while chains < min(facts.cells, sectors):
        chains *= 2
    # A cell this near the light may shade more than the next sector. Those have the last chain.
    near = rules.shade * sectors * math.pi / 8
    first[: chains + 1] = END
    for index in range(facts.cells):
        if cells[index].type != SENSOR:
            dx, dy = state[index, 0] - facts.light_x, state[index, 1] - facts.light_y
            chain = (
                sector(dx, dy, sectors) & (chains - 1)
                if dx * dx + dy * dy > near * near
                else chains
            )
            following[index], first[chain] = first[chain], index
    for index in range(facts.cells):
        if cells[index].type == SENSOR and not cells[index].feels:
            dx, dy = state[index, 0] - facts.light_x, state[index, 1] - facts.light_y
            own, shaded = sector(dx, dy, sectors), False
            for chain in (
                own & (chains - 1),
                (own + 1) & (chains - 1),
                (own - 1) & (chains - 1),
                chains,
            ):
                shaded = shaded or blocks(first[chain], dx, dy, rules.shade, creature)
            fading = 1 + (dx * dx + dy * dy) / (rules.light_range * rules.light_range)
            cells[index].light = 0.0 if shaded else 1 / fading


@inlined
def sector(dx: float, dy: float, sectors: int) -> int:
    """Round a diamond from 0 to 4, which grows no faster than the angle and needs no arctangent."""
    share = dy / (abs(dx) + abs(dy) + 1e-30)
    turn = 1 + share if dx >= 0 else 3 - share
    return int(turn * 0.25 * sectors) if 0 <= turn <= 4 else 0


@inlined
def blocks(cell: int, dx: float, dy: float, shade: float, creature: Creature) -> bool:
    """Whether any of a chain lies on the ray from the light to (dx, dy) from it."""
    facts, square = creature.facts[0], dx * dx + dy * dy
    while cell != END:
        x, y = creature.state[cell, 0] - facts.light_x, creature.state[cell, 1] - facts.light_y
        aside = x * dy - y * dx
        if aside * aside < shade * shade * square and 0 < x * dx + y * dy < square:
            return True
        cell = creature.chains[1, cell]
    return False


@compiled
def squeeze(index: int, creature: Creature) -> float:
    """The mean share by which a cell's springs are shorter than at birth."""
    cell, state, total = creature.cells[index], creature.state, 0.0
    for number in range(cell.first_synapse, cell.first_synapse + cell.synapses):
        spring = creature.synapses[number]
        dx, dy = state[spring.to, 0] - state[index, 0], state[spring.to, 1] - state[index, 1]
        total += max(1 - math.sqrt(dx * dx + dy * dy) / spring.length, 0.0)
    return total / max(int(cell.synapses), 1)
